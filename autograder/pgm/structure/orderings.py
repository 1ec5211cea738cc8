"""Orders of a graph's nodes, and the graph that the chain rule gives for an order."""

from collections.abc import Sequence
from itertools import combinations

from autograder.errors import InputError
from autograder.pgm.graphs import DAG, Graph, Nodes
from autograder.pgm.separation import separated


class DirectedGraph(Graph):
    """Unlike a DAG, it may have cycles."""

    directed = True


def topological_steps(graph: DAG, preference: Sequence[str]) -> dict[str, Nodes]:
    """A topological order: each node, with all those that were ready when it was taken.

    Of the nodes that are ready, the first in `preference` is taken.
    """
    _check_order(graph, preference)
    steps: dict[str, Nodes] = {}
    while ready := tuple(
        node
        for node in preference
        if node not in steps and all(parent in steps for parent in graph.parents[node])
    ):
        steps[ready[0]] = ready
    return steps


def oriented(graph: Graph, order: Sequence[str]) -> DAG:
    """The same edges, each pointing from the earlier node to the later."""
    _check_order(graph, order)
    pairs = [(a, b) for a, b in combinations(order, 2) if b in graph.neighbours[a]]
    return DAG(graph.nodes, sorted(pairs))


def minimal_imap(graph: Graph, order: Sequence[str]) -> DAG:
    """The DAG in this order with the fewest edges that claims only independences of `graph`.

    Separation has the intersection property, so each predecessor can be tested by itself: it is a
    parent unless the other predecessors separate it from the node.
    """
    _check_order(graph, order)
    edges = [
        (earlier, node)
        for position, node in enumerate(order)
        for earlier in order[:position]
        if earlier in graph.neighbours[node]
        or not separated(graph, [earlier], [node], {*order[:position]} - {earlier})
    ]
    return DAG(graph.nodes, sorted(edges))


def _check_order(graph: Graph, order: Sequence[str]) -> None:
    if sorted(order) != sorted(graph.nodes):
        raise InputError(f"An order lists each of {', '.join(graph.nodes)} once.")
