"""Compute the probability of a cause before and after its rival is seen.

Two independent causes each make one effect more likely. Seeing the effect raises the probability of
a cause, and then seeing its rival lowers it again, but never all the way to the prior.
"""

from fractions import Fraction
from typing import Annotated

from autograder.authoring import Ask, Draft, Probability, Rng, between, described, require
from autograder.pgm import BayesianNetwork, Variable
from autograder.pgm.enumeration import agreeing, enumerate_terms, mass, smallest_gap, variables_of
from autograder.pgm.random_models import NAMES


def draw(
    rng: Rng,
    *,
    indirect: Annotated[bool, described("Observe a child of the effect, not the effect")] = False,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
) -> Draft:
    cause, rival, effect, report = rng.sample(NAMES[:6], 4)
    causes = sorted([cause, rival])
    neither, (*alone, both) = rng.integer(1, 2), sorted(rng.sample(range(3, 10), 3))
    variables = [binary(name, [], [rng.integer(1, 6)]) for name in causes]
    variables.append(binary(effect, causes, [neither, *rng.shuffled(alone), both]))
    if indirect:
        variables.append(binary(report, [effect], [rng.integer(1, 2), rng.integer(7, 9)]))
    network = BayesianNetwork(variables)
    query, seen, evidence = {cause: "1"}, {rival: "1"}, {report if indirect else effect: "1"}
    free = [cause, rival, effect] if indirect else [cause, rival]

    terms = enumerate_terms(network, free, evidence)
    total, joint, prior = mass(terms, {}), mass(terms, query), network.entry(cause, query)
    before, after = joint / total, mass(terms, query | seen) / mass(terms, seen)
    require(min(before - after, after - prior) >= Fraction(1, 30), "the rival explains much away")
    wrong = {"not-normalised": joint, "reversed": joint / prior}
    require(smallest_gap(before, *wrong.values()) >= Fraction(1, 40), "the methods differ")
    wrong_after = {"causes-still-independent": [before, prior]}
    single = {"sum-omitted": sorted({term.value for term in terms})}
    asked = {"query": query, "evidence": evidence, "rival": seen}
    return Draft(
        Ask("evidence", Probability(total, decimals), single),
        Ask("before", Probability(before, decimals), wrong, follows=f"({joint}) / a"),
        Ask("after", Probability(after, decimals), wrong_after),
        given={"variables": variables_of(network), **asked},
        work=sum(len(term.entries) for term in terms),
        network=network,
        query=query,
        evidence=evidence,
        seen=seen,
        effect=effect,
        free=free,
        terms=terms,
        agreeing=agreeing,
        total=total,
        prior=prior,
        before=before,
        after=after,
    )


def binary(name: str, parents: list[str], tenths: list[int]) -> Variable:
    return Variable(name, "01", parents, [[Fraction(10 - t, 10), Fraction(t, 10)] for t in tenths])
