"""The question that factorial and coupled HMMs share: a filtering step, sizes and independences."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from typing import Any

from autograder.answers import Count, Matrix, Probability
from autograder.authoring.draft import Ask, Draft, require
from autograder.authoring.parts.structure_parts import IndependenceParts
from autograder.pgm import BayesianNetwork
from autograder.pgm.by_hand.enumeration import smallest_gap, variables_of
from autograder.pgm.families.temporal import transition_parameters
from autograder.pgm.families.two_chains import FilteringStep, multiplied
from autograder.rng import Rng


def two_chain_draft(
    rng: Rng,
    network: BayesianNetwork,
    structure: IndependenceParts,
    *,
    sizes: Sequence[int],
    parameters: str,
    decimals: int,
    **context: Any,
) -> Draft:
    """On a `network` of two slices. Parameters are counted for chains with `sizes` states."""
    graph = network.graph
    chains = [node[0] for node in graph.nodes if not graph.parents[node]]
    outputs = [node for node in graph.nodes if node[0] not in chains]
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

    free, coupled, flat = parameters == "free", len(graph.parents[new[0]]) > 1, prod(sizes)
    own, whole = (transition_parameters(s, coupled=coupled, free=free) for s in (sizes, [flat]))
    slip = "entries-counted" if free else "free-parameters-counted"
    wrong_own = {slip: transition_parameters(sizes, coupled=coupled, free=not free)}
    if coupled:
        wrong_own["cross-links-ignored"] = transition_parameters(sizes, free=free)
    wrong_whole = {
        slip: transition_parameters([flat], free=not free),
        "states-added": transition_parameters([sum(sizes)], free=free),
    }
    given = {"variables": variables_of(network), "evidence": first | second, "sizes": sizes}
    return Draft(
        Ask("predict", Matrix.of(predicted, decimals, positive=True), wrong),
        Ask(
            "update",
            Probability(posterior, decimals),
            wrong_posterior,
            follows=step.update_formula("a"),
        ),
        Ask("own", Count(own), wrong_own),
        Ask("flat", Count(whole), wrong_whole),
        *structure.asks,
        given={**given, "parameters": parameters, **structure.given},
        work=28 + 4 * len(first) + structure.work,
        verdicts=structure.verdicts,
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
