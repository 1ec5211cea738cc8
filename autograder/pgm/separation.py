"""Separation and d-separation in time linear in the size of the graph.

A breadth-first search moves along edges and remembers whether it entered each node along an arrow.
It passes a collider that is in the ancestral set of the observed nodes, and any other node that is
unobserved (Koller and Friedman, algorithm 3.1). A shortest such walk repeats no node, so what it
finds is an open path.
"""

from collections.abc import Collection

from autograder.pgm.graphs import DAG, Graph, reachable
from autograder.pgm.paths import Path, check_disjoint

_Arrival = tuple[str, bool, "_Arrival | None"]
"""A node, whether it was entered along an arrow, and the arrival before."""


def open_path(
    graph: Graph, x: Collection[str], y: Collection[str], observed: Collection[str] = ()
) -> Path | None:
    """A shortest open path from `x` to `y`, or None if `observed` separates them."""
    end, route = _search(graph, x, y, observed), []
    while end is not None:
        node, _, end = end
        route.append(node)
    return Path(graph, route[::-1]) if route else None


def separated(
    graph: Graph, x: Collection[str], y: Collection[str], observed: Collection[str] = ()
) -> bool:
    """Whether the graph guarantees that `x` is independent of `y` given `observed`."""
    return _search(graph, x, y, observed) is None


def _search(
    graph: Graph, x: Collection[str], y: Collection[str], observed: Collection[str]
) -> _Arrival | None:
    check_disjoint(graph, x, y, observed)
    observed, y, directed = set(observed), set(y), graph.directed
    parents = graph.parents if isinstance(graph, DAG) else {}
    opened = reachable(observed, parents) if directed and observed else observed
    frontier: list[_Arrival] = [(start, False, None) for start in sorted(x)]
    entered: tuple[set[str], set[str]] = set(x), set()
    for arrival in frontier:
        node, along_arrow, _ = arrival
        down = node not in observed
        up = node in opened if along_arrow else down
        if not (up or down):
            continue
        own_parents: Collection[str] = parents.get(node, ())
        if len(own_parents) > 8:
            own_parents = set(own_parents)
        for neighbour in graph.neighbours[node]:
            to_parent = neighbour in own_parents
            onward = directed and not to_parent
            if (up if to_parent else down) and neighbour not in entered[onward]:
                if neighbour in y:
                    return neighbour, onward, arrival
                entered[onward].add(neighbour)
                frontier.append((neighbour, onward, arrival))
    return None
