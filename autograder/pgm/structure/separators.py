"""Sets of nodes that separate: minimal separators and Markov blankets."""

from collections.abc import Callable, Sequence
from itertools import combinations

from autograder.pgm.graphs import DAG, Graph, Nodes
from autograder.pgm.paths import Path


def minimal_sets(nodes: Sequence[str], suffices: Callable[[Nodes], bool]) -> list[Nodes]:
    """Each subset that suffices while no part of it does, smallest first. It tries them all."""
    found: list[Nodes] = []
    for size in range(len(nodes) + 1):
        for subset in combinations(nodes, size):
            if not any(map(set(subset).issuperset, found)) and suffices(subset):
                found.append(subset)
    return found


def inner_nodes(paths: Sequence[Path]) -> list[str]:
    return sorted({node for path in paths for node in path.nodes[1:-1]})


def minimal_blockers(paths: Sequence[Path]) -> list[Nodes]:
    """The minimal sets that block all these paths. A node off the paths can only open one."""
    return minimal_sets(inner_nodes(paths), lambda seen: not any(p.is_open(seen) for p in paths))


def minimal_cuts(paths: Sequence[Path]) -> list[Nodes]:
    """The minimal sets with a node on each of these paths, whatever the arrows."""
    inner = [set(path.nodes[1:-1]) for path in paths]
    return minimal_sets(inner_nodes(paths), lambda cut: not any(s.isdisjoint(cut) for s in inner))


def co_parents(graph: DAG, node: str) -> Nodes:
    """The other parents of the node's children."""
    return tuple(sorted({p for c in graph.children[node] for p in graph.parents[c]} - {node}))


def siblings(graph: DAG, node: str) -> Nodes:
    """The other children of the node's parents."""
    return tuple(sorted({c for p in graph.parents[node] for c in graph.children[p]} - {node}))


def markov_blanket(graph: Graph, node: str) -> Nodes:
    """The smallest set that separates the node from all the rest."""
    graph.check_nodes([node])
    others = co_parents(graph, node) if isinstance(graph, DAG) else ()
    return tuple(sorted({*graph.neighbours[node], *others}))
