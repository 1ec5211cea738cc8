"""Apply Bayes' rule to a diagnostic test that is described in words.

The condition is uncommon and the test is good, so the posterior is far from the test's accuracy.
The text gives the rate of correct negatives, from which the false positives have to be found.
"""

from fractions import Fraction
from typing import Annotated, Literal

from autograder.authoring import Ask, Draft, Probability, Rng, between, described, require
from autograder.pgm.by_hand.enumeration import smallest_gap
from autograder.pgm.by_hand.joint_diagnosis import DiagnosticTest

STORIES = {
    "disease": ("person", "has the disease"),
    "factory": ("casting", "is cracked"),
    "wells": ("well", "is polluted"),
}
MINUTES = {"evidence": 2.5, "posterior": 1, "retest": 2.5}


def draw(
    rng: Rng,
    *,
    tests: Annotated[int, between(1, 2, "Positive results, one after the other")] = 2,
    story: Annotated[Literal["any", "disease", "factory", "wells"], described("Setting")] = "any",
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
) -> Draft:
    ranges = {"prevalence": (2, 20), "sensitivity": (70, 99), "specificity": (70, 97)}
    percent = {name: rng.integer(*limits) for name, limits in ranges.items()}
    test = DiagnosticTest(*[Fraction(value, 100) for value in percent.values()])
    require(test.sensitivity != test.specificity, "the two rates can be told apart")
    false_rate = 1 - test.specificity
    even, flipped = test._replace(prevalence=Fraction(1, 2)), test._replace(specificity=false_rate)

    def ask(wording: str, key: Fraction, wrong: dict[str, list[Fraction]], n: int = 0) -> Ask:
        values = [key, *[value for listed in wrong.values() for value in listed]]
        apart = smallest_gap(*values)
        require(apart >= Fraction(1, 250), "no rounding confuses two methods")
        hit, alarm = f"({test.sensitivity})", f"({false_rate})"
        follows = ["", f"({test.joint()}) / a", f"b * {hit} / (b * {hit} + (1 - b) * {alarm})"]
        answer = Probability(key, decimals)
        return Ask(
            wording, answer, wrong, follows=follows[n], minutes=MINUTES[wording], positives=n
        )

    wrong = {
        "base-rate-ignored": [even.evidence(), test.sensitivity + false_rate],
        "complement-missed": [flipped.evidence()],
        "sum-omitted": [test.joint()],
    }
    parts = [ask("evidence", test.evidence(), wrong)]
    for n, wording in enumerate(["posterior", "retest"][:tests], start=1):
        wrong = {
            "reversed": [test.likelihood(n)],
            "base-rate-ignored": [even.posterior(n)],
            "complement-missed": [flipped.posterior(n)],
            "ignored-evidence": [test.posterior(n - 1)],
            "not-normalised": [test.joint(n)],
        }
        parts.append(ask(wording, test.posterior(n), wrong, n))
    require(test.likelihood() - test.posterior() >= Fraction(1, 10), "the base rate matters")
    setting = rng.choice(sorted(STORIES)) if story == "any" else story
    return Draft(
        *parts,
        given={**test._asdict(), "positive_results": tests},
        work=2 + 4 * tests,
        test=test,
        false_rate=false_rate,
        percent=percent,
        setting=setting,
        subject=STORIES[setting][0],
        condition=STORIES[setting][1],
    )
