"""Compute the probability of a cause before and after its rival is seen.

Two independent causes each make one effect more likely. Seeing the effect raises the probability of
a cause, and then seeing its rival lowers it again, but never all the way to the prior.
"""

from fractions import Fraction
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    Probability,
    Rng,
    between,
    described,
    models,
    paper,
    prefer,
    require,
)
from autograder.pgm import DAG, BayesianNetwork, Variable, separated
from autograder.pgm.by_hand.enumeration import (
    agreeing,
    count_assignments,
    enumerate_terms,
    hidden_ancestors,
    mass,
    minutes_to_multiply,
    parents_first,
    smallest_gap,
    variables_of,
)
from autograder.pgm.by_hand.sampling import random_states
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.structure.equivalence import v_structures


def draw(
    rng: Rng,
    *,
    indirect: Annotated[bool, described("Observe a child of the effect, not the effect")] = False,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    model: models.Bayesian = None,
) -> Draft:
    if model:
        network = parents_first(model.bayesian)
        cause, rival, effect, sign = rivals(rng, network.graph, indirect)
        query, seen, evidence = (random_states(rng, network, [n]) for n in (cause, rival, sign))
    else:
        network, (cause, rival, effect, sign) = planted(rng, indirect)
        query, seen, evidence = {cause: "1"}, {rival: "1"}, {sign: "1"}
    free = [cause, rival, *hidden_ancestors(network.graph, [cause, rival, sign])]
    require(count_assignments(network.states, free) <= 18, "the sum has at most 18 terms")

    terms = enumerate_terms(network, free, evidence)
    total, joint, prior = mass(terms, {}), mass(terms, query), network.p(query)
    require(mass(terms, query | seen) and joint < total, "the evidence leaves the causes open")
    before, after = joint / total, mass(terms, query | seen) / mass(terms, seen)
    decimals = paper.decimals(model, decimals, total, before, after)
    drop = before - max(prior, after)
    require(drop >= Fraction(2, 10**decimals), "a rival explains some evidence away")
    much = min(before - after, after - prior) >= Fraction(1, 30)
    require(model or much, "the rival explains much away")
    wrong = {"not-normalised": joint, "reversed": joint / prior}
    gap = smallest_gap(before, *wrong.values())
    require(model or gap >= Fraction(1, 40), "the methods differ")
    first, last = Probability(total, decimals), Probability(after, decimals)
    are_independent = separated(network.graph, [cause], [rival], [])
    unmoved = paper.failing(model, last, [before, prior]) if are_independent else []
    wrong_after = {"causes-still-independent": unmoved}
    single = {"sum-omitted": paper.failing(model, first, sorted({t.value for t in terms} - {0}))}
    asked = {"query": query, "evidence": evidence, "rival": seen}
    return Draft(
        Ask("evidence", first, single, minutes=2 + minutes_to_multiply(terms)),
        Ask("before", Probability(before, decimals), wrong, follows=f"({joint}) / a", minutes=1),
        Ask("after", last, wrong_after, minutes=1.5),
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
        are_independent=are_independent,
        decimals=decimals,
    )


def rivals(rng: Rng, graph: DAG, indirect: bool) -> list[str]:
    """Two causes, their effect, and the node that is observed."""
    found = [(one, other, child) for one, child, other in v_structures(graph)]
    require(found, "some node has two parents with no edge between them")
    *causes, effect = rng.choice(found)
    below = graph.children[effect] if indirect else [effect]
    prefer(below, "the effect has a child")
    return [*rng.shuffled(causes), effect, rng.choice(below or [effect])]


def planted(rng: Rng, indirect: bool) -> tuple[BayesianNetwork, list[str]]:
    """A network, with the nodes that `rivals` would give."""
    cause, rival, effect, report = rng.sample(NAMES[:6], 4)
    causes = sorted([cause, rival])
    neither, (*alone, both) = rng.integer(1, 2), sorted(rng.sample(range(3, 10), 3))
    variables = [binary(name, [], [rng.integer(1, 6)]) for name in causes]
    variables.append(binary(effect, causes, [neither, *rng.shuffled(alone), both]))
    if indirect:
        variables.append(binary(report, [effect], [rng.integer(1, 2), rng.integer(7, 9)]))
    return BayesianNetwork(variables), [cause, rival, effect, report if indirect else effect]


def binary(name: str, parents: list[str], tenths: list[int]) -> Variable:
    return Variable(name, "01", parents, [[Fraction(10 - t, 10), Fraction(t, 10)] for t in tenths])
