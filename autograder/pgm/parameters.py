"""The size of a discrete network. `states` gives each node's number of states."""

from collections.abc import Mapping
from math import prod

from autograder.pgm.graphs import DAG


def table_rows(graph: DAG, states: Mapping[str, int]) -> dict[str, int]:
    """The configurations of each node's parents."""
    return {node: prod(states[parent] for parent in graph.parents[node]) for node in graph.nodes}


def free_parameters(graph: DAG, states: Mapping[str, int]) -> int:
    """Each row of each table sums to one, which fixes its last entry."""
    return sum(rows * (states[node] - 1) for node, rows in table_rows(graph, states).items())
