"""The question that factorial and coupled HMMs share: a filtering step, sizes and independences."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from typing import Any

from autograder.answers import Count, Matrix, Probability
from autograder.authoring.draft import Ask, Draft, require
from autograder.authoring.parts.structure_parts import Claim, independence_parts
from autograder.pgm import DAG, BayesianNetwork
from autograder.pgm.by_hand.enumeration import smallest_gap, variables_of
from autograder.pgm.families.temporal import transition_parameters
from autograder.pgm.families.two_chains import FilteringStep, multiplied
from autograder.rng import Rng

COUNTS = ("parameters", "flat")
"""The parts about a larger model."""
MISCOUNTS = ("entries-counted", "free-parameters-counted", "states-added")


def two_chain_draft(
    rng: Rng,
    network: BayesianNetwork,
    *,
    graph: DAG,
    claims: Sequence[Claim],
    statements: int,
    sizes: Sequence[int],
    parameters: str,
    decimals: int,
    **context: Any,
) -> Draft:
    """On a `network` of two slices, and with `claims` about a `graph` of more.

    Parameters are counted for chains with `sizes` states.
    """
    parents = network.graph.parents
    chains = [node[0] for node in network.graph.nodes if not parents[node]]
    outputs = [node for node in network.graph.nodes if node[0] not in chains]
    first, second = ({n: str(rng.below(2)) for n in outputs if n[1] == t} for t in "12")
    new = [f"{chain}2" for chain in chains]

    step = FilteringStep.of(network, chains, first, second)
    predicted = [network.p(pair, first) for pair in network.assignments(new)]
    require(min(predicted) >= Fraction(1, 50), "rounding keeps two digits")
    posterior = network.p({new[0]: "1"}, first | second)
    wrong = {
        "chains-taken-as-independent": multiplied(predicted),
        "transition-omitted": step.belief,
    }
    wrong_posterior = step.wrong_updates(wrong)
    gap = smallest_gap(posterior, *wrong_posterior.values())
    require(gap >= Fraction(1, 200), "no rounding confuses two methods")
    coupled = len(parents[new[0]]) > 1
    if coupled:
        # Either way, the second stream's new output tells nothing about the first stream.
        wrong_posterior["cross-links-ignored"] = wrong_posterior["chains-taken-as-independent"]

    free, flat = parameters == "free", prod(sizes)
    own, whole = (transition_parameters(s, coupled=coupled, free=free) for s in (sizes, [flat]))
    slip = "entries-counted" if free else "free-parameters-counted"
    wrong_own = {slip: transition_parameters(sizes, coupled=coupled, free=not free)}
    if coupled:
        wrong_own["cross-links-ignored"] = transition_parameters(sizes, free=free)
    wrong_whole = {
        slip: transition_parameters([flat], free=not free),
        "states-added": transition_parameters([sum(sizes)], free=free),
    }
    structure = independence_parts(rng, graph, claims, statements)
    given = {"variables": variables_of(network), "evidence": first | second, "sizes": sizes}
    return Draft(
        Ask("predict", Matrix.of(predicted, decimals, positive=True), wrong, minutes=12),
        Ask(
            "update",
            Probability(posterior, decimals),
            wrong_posterior,
            follows=step.update_formula("a"),
            minutes=3 + len(second),
        ),
        Ask("parameters", Count(own), wrong_own, minutes=2),
        Ask("flat", Count(whole), wrong_whole, minutes=1.5),
        *structure.asks,
        given={**given, "parameters": parameters, **structure.given},
        work=28 + 4 * len(first) + structure.work,
        verdicts=structure.verdicts,
        graph=graph,
        network=network,
        chains=chains,
        first=first,
        second=second,
        step=step,
        predicted=predicted,
        sizes=sizes,
        flat=flat,
        own=own,
        whole=whole,
        **context,
    )
