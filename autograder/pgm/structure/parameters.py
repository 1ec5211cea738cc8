"""The size of a discrete network. `states` gives each node's number of states."""

from collections.abc import Mapping
from math import prod

from autograder.pgm.graphs import DAG


def table_rows(graph: DAG, states: Mapping[str, int]) -> dict[str, int]:
    """The configurations of each node's parents."""
    return {node: prod(states[parent] for parent in graph.parents[node]) for node in graph.nodes}


def table_sizes(graph: DAG, states: Mapping[str, int], free: bool = True) -> dict[str, int]:
    """The free parameters of each node's table, or else all its entries.

    Each row sums to one, which fixes its last entry.
    """
    fixed = 1 if free else 0
    return {node: rows * (states[node] - fixed) for node, rows in table_rows(graph, states).items()}


def free_parameters(graph: DAG, states: Mapping[str, int]) -> int:
    return sum(table_sizes(graph, states).values())
