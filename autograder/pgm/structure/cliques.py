"""Complete sets, maximal cliques, and the factorisations that they guarantee."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

from autograder.pgm.graphs import Edge, Graph, Nodes, UndirectedGraph


def missing_edges(graph: Graph, nodes: Iterable[str]) -> list[Edge]:
    """The pairs of these nodes that no edge joins, in alphabetical order."""
    return [(a, b) for a, b in combinations(sorted(nodes), 2) if b not in graph.neighbours[a]]


def common_neighbours(graph: Graph, nodes: Collection[str]) -> Nodes:
    return tuple([n for n in graph.nodes if all(n in graph.neighbours[m] for m in nodes)])


def maximal_cliques(graph: UndirectedGraph) -> list[Nodes]:
    """In alphabetical order."""
    import networkx as nx  # Slow to load, and most commands never need it.

    network: nx.Graph[str] = nx.Graph()
    network.add_nodes_from(graph.nodes)
    network.add_edges_from(graph.edges)
    return sorted(tuple(sorted(clique)) for clique in nx.find_cliques(network))


def complete_sets(graph: UndirectedGraph, size: int) -> list[Nodes]:
    """Every set of this many nodes that are all joined, maximal or not."""
    return [s for s in combinations(sorted(graph.nodes), size) if not missing_edges(graph, s)]


def uncovered(sets: Iterable[Nodes], scopes: Sequence[Collection[str]]) -> list[Nodes]:
    """The sets that lie within none of the scopes.

    By Hammersley and Clifford, all positive distributions with a graph are products of factors
    over the scopes exactly when none of its maximal cliques is uncovered.
    """
    return [nodes for nodes in sets if not any(set(nodes).issubset(s) for s in scopes)]
