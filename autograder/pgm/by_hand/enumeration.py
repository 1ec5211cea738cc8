"""Inference as it is done by hand: one product of table entries for each assignment."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from math import prod
from typing import Any, NamedTuple

from autograder.pgm.graphs import DAG
from autograder.pgm.networks import Assignment, BayesianNetwork
from autograder.pgm.separation import separated

MINUTES_PER_ENTRY = 0.25
"""To look an entry up in a table and multiply by it, by hand."""


class Term(NamedTuple):
    assignment: dict[str, str]
    entries: list[Fraction]
    value: Fraction


def term(
    network: BayesianNetwork, assignment: Assignment, tables: Sequence[str] | None = None
) -> Term:
    """The product of an entry from each of the tables: by default, those of all assigned nodes."""
    if tables is None:
        tables = [name for name in network.variables if name in assignment]
    entries = [network.entry(name, assignment) for name in tables]
    # Reducing the fraction once is several times quicker than reducing it at each factor.
    value = Fraction(prod([e.numerator for e in entries]), prod([e.denominator for e in entries]))
    return Term(dict(assignment), entries, value)


def enumerate_terms(
    network: BayesianNetwork, free: Sequence[str], evidence: Assignment
) -> list[Term]:
    """A term for each assignment to `free`. With the evidence, they must be an ancestral set."""
    return [term(network, {**rest, **evidence}) for rest in network.assignments(free)]


def minutes_to_multiply(terms: Iterable[Term]) -> float:
    return MINUTES_PER_ENTRY * sum(len(t.entries) for t in terms)


def agreeing(terms: Iterable[Term], event: Assignment) -> list[Fraction]:
    """The values of the terms in which the event holds."""
    return [t.value for t in terms if event.items() <= t.assignment.items()]


def mass(terms: Iterable[Term], event: Assignment) -> Fraction:
    return sum(agreeing(terms, event), Fraction(0))


def multiplied_marginals(network: BayesianNetwork, event: Assignment) -> Fraction:
    """The probability that the event would have if its variables were independent."""
    return prod([network.p({name: state}) for name, state in event.items()], start=Fraction(1))


def hidden_ancestors(graph: DAG, nodes: Sequence[str]) -> list[str]:
    """What a probability of these nodes has to sum out."""
    return [node for node in graph.ancestral_set(nodes) if node not in nodes]


def count_assignments(states: Mapping[str, Sequence[str]], names: Iterable[str]) -> int:
    return prod([len(states[name]) for name in names])


def sole_best(weights: Mapping[str, Fraction]) -> str | None:
    """The state with the most weight, or None if there is a tie."""
    most = max(weights.values())
    best, *tied = [state for state, weight in weights.items() if weight == most]
    return None if tied else best


def diagnostic_queries(
    graph: DAG, observed: int, summed: int | None, targets: Sequence[str] = ()
) -> list[tuple[str, list[str], list[str]]]:
    """Each choice of a target and observed nodes, with the `summed` nodes that it leaves hidden.

    Every observation matters, and at least one is a descendant of the target.
    """
    queries = []
    for target in targets or graph.nodes:
        for seen in combinations([node for node in graph.nodes if node != target], observed):
            hidden = hidden_ancestors(graph, [target, *seen])
            if (
                summed in (None, len(hidden))
                and any(node in seen for node in graph.descendants(target))
                and not any(separated(graph, [target], [n], set(seen) - {n}) for n in seen)
            ):
                queries.append((target, list(seen), hidden))
    return queries


def smallest_gap(*values: Fraction) -> Fraction:
    """The distance between the two values that are nearest to each other."""
    return min(high - low for low, high in pairwise(sorted(values)))


def parents_first(network: BayesianNetwork) -> BayesianNetwork:
    """The same network, with no variable listed before a parent."""
    place = {name: n for n, name in enumerate(network.variables)}
    if all(place[parent] < place[child] for parent, child in network.graph.edges):
        return network
    return BayesianNetwork([network.variables[name] for name in network.graph.topological_order])


def variables_of(network: BayesianNetwork) -> list[dict[str, Any]]:
    """The network as plain data, parents first."""
    return [
        {"name": v.name, "states": v.states, "parents": v.parents, "rows": v.rows}
        for v in network.variables.values()
    ]


def tableless_variables(
    graph: DAG, states: Mapping[str, int], names: Mapping[str, Sequence[str]] | None = None
) -> list[dict[str, object]]:
    """A network whose tables are unknown or beside the point, as plain data, parents first."""
    named = names or {node: [str(s) for s in range(states[node])] for node in graph.nodes}
    return [
        {"name": n, "states": list(named[n]), "parents": graph.parents[n]}
        for n in graph.topological_order
    ]
