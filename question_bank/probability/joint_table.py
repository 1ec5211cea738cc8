"""Compute marginals and conditionals from a joint table, by the sum and product rules.

Entries are in hundredths. Any variable may be the one that is asked about, so the sums run along
rows for some students and along columns for others.
"""

from fractions import Fraction
from typing import Annotated

from autograder.authoring import Ask, Draft, Probability, Rng, between, check_options, require
from autograder.pgm.by_hand.enumeration import smallest_gap
from autograder.pgm.by_hand.joint_tables import random_table


def draw(
    rng: Rng,
    *,
    variables: Annotated[int, between(2, 3, "Variables in the table")] = 3,
    states: Annotated[int, between(2, 4, "States of each variable")] = 2,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
) -> Draft:
    check_options(states**variables <= 27, "three variables can have at most 3 states each.")
    names = "ABC"[:variables]
    joint = random_table(rng, dict.fromkeys(names, states))
    y, x, *third = [{name: rng.choice(joint.states[name])} for name in rng.shuffled(names)]
    both = dict(sorted((x | y).items()))
    ((fixed, state),) = y.items()

    across = sorted({joint.p({name: state}) for name in names if name != fixed})
    wrong_total = {"wrong-axis": across, "sum-omitted": sorted(set(joint.entries(y)))}
    require(set(across).isdisjoint(joint.entries(y)), "each method has its own total")
    wrong_both = {"marginals-multiplied": [joint.p(x) * joint.p(y)]}
    if third:
        wrong_both["sum-omitted"] = sorted(set(joint.entries(both)))

    def marginal(event: dict[str, str], wrong: dict[str, list[Fraction]], reading: float) -> Ask:
        answer, minutes = Probability(joint.p(event), decimals), len(joint.entries(event)) / 4
        return Ask("marginal", answer, wrong, minutes=reading + minutes, event=event)

    parts = [marginal(y, wrong_total, reading=1), marginal(both, wrong_both, reading=0.5)]
    ratios = [joint.conditional(x, y), *[joint.conditional(z, both) for z in third]]
    for ratio, follows in zip(ratios, ["b / a", f"({ratios[-1].joint}) / b"], strict=False):
        prior, key = joint.p(ratio.query), ratio.value
        wrong = {
            "not-normalised": ratio.joint,
            "reversed": ratio.joint / prior,
            "ignored-evidence": prior,
        }
        apart = smallest_gap(key, *wrong.values())
        require(apart >= Fraction(1, 50), "no rounding confuses two methods")
        require(key != Fraction(1, 2), "the answer is not a half")
        answer = Probability(key, decimals)
        parts.append(Ask("conditional", answer, wrong, follows=follows, minutes=1, ratio=ratio))

    asked = [(y, {}), (both, {}), *[(ratio.query, ratio.given) for ratio in ratios]]
    queries = [{"query": query, "evidence": evidence} for query, evidence in asked]
    return Draft(
        *parts,
        given={"states": joint.states, "values": joint.values, "queries": queries},
        work=len(joint.entries(y)) + len(joint.entries(both)) + len(ratios),
        joint=joint,
        x=x,
        y=y,
        both=both,
        ratios=ratios,
    )
