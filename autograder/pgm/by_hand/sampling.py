"""Passes through a Bayesian network that give each node a state, parents first."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import ceil, floor

from autograder.pgm.networks import Assignment, BayesianNetwork
from autograder.rng import Rng

Row = list[tuple[str, Fraction]]
"""A variable's states, each with its probability."""


def table_row(network: BayesianNetwork, name: str, assignment: Assignment) -> Row:
    """The distribution of a variable, at the states that the assignment gives its parents."""
    return [(s, network.entry(name, {**assignment, name: s})) for s in network.states[name]]


def inverse_cdf(row: Row, uniform: Fraction) -> str:
    """The first state at which the running total exceeds a number from [0, 1)."""
    totals = accumulate(probability for _, probability in row)
    return next(state for (state, _), total in zip(row, totals, strict=True) if uniform < total)


def forward_pass(
    network: BayesianNetwork, pick: Callable[[str, Row], str], fixed: Assignment | None = None
) -> dict[str, str]:
    """Each node that is not fixed takes the state that `pick` chooses from its row."""
    assignment = dict(fixed or {})
    for name in network.graph.topological_order:
        if name not in assignment:
            assignment[name] = pick(name, table_row(network, name, assignment))
    return {name: assignment[name] for name in network.graph.nodes}


def ancestral_sample(
    network: BayesianNetwork, uniforms: Mapping[str, Fraction], fixed: Assignment | None = None
) -> dict[str, str]:
    return forward_pass(network, lambda name, row: inverse_cdf(row, uniforms[name]), fixed)


def greedy_assignment(network: BayesianNetwork, fixed: Assignment | None = None) -> dict[str, str]:
    """Each node takes the largest entry of its row. Ties go to earlier states."""
    return forward_pass(network, lambda _, row: max(row, key=lambda pair: pair[1])[0], fixed)


def other_rows(network: BayesianNetwork, name: str, assignment: Assignment) -> Sequence[Row]:
    """The rows of a variable's table that the assignment does not select."""
    settings = network.assignments(network.graph.parents[name])
    return [table_row(network, name, s) for s in settings if not s.items() <= assignment.items()]


def random_states(rng: Rng, network: BayesianNetwork, names: Iterable[str]) -> dict[str, str]:
    """A state for each of the variables, all equally likely whatever the tables say."""
    return {name: rng.choice(network.states[name]) for name in names}


def possible_states(
    rng: Rng, network: BayesianNetwork, fixed: Assignment | None = None
) -> dict[str, str]:
    """Each node that is not fixed takes any state that its row does not rule out."""
    return forward_pass(network, lambda _, row: rng.choice([s for s, p in row if p]), fixed)


def varied_uniforms(rng: Rng, network: BayesianNetwork) -> dict[str, Fraction]:
    """Hundredths that select rare states as often as common ones, where hundredths can."""
    uniforms = {}

    def pick(name: str, row: Row) -> str:
        totals = accumulate([100 * probability for _, probability in row], initial=Fraction(0))
        spans = [range(floor(low) + 1, ceil(high)) for low, high in pairwise(totals)]
        uniforms[name] = Fraction(rng.choice(rng.choice([span for span in spans if span])), 100)
        return inverse_cdf(row, uniforms[name])

    forward_pass(network, pick)
    return {name: uniforms[name] for name in network.graph.nodes}
