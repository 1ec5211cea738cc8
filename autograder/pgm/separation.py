"""Separation and d-separation in time linear in the size of the graph.

A breadth-first search moves along edges and remembers whether it entered each node along an arrow.
It passes a collider that is in the ancestral set of the observed nodes, and any other node that is
unobserved (Koller and Friedman, algorithm 3.1). A shortest such walk repeats no node, so what it
finds is an open path.
"""

from collections import deque
from collections.abc import Collection

from autograder.pgm.graphs import DAG, Graph
from autograder.pgm.paths import Path, check_disjoint

_Arrival = tuple[str, bool]


def open_path(
    graph: Graph, x: Collection[str], y: Collection[str], observed: Collection[str] = ()
) -> Path | None:
    """A shortest open path from `x` to `y`, or None if `observed` separates them."""
    check_disjoint(graph, x, y, observed)
    observed, y = set(observed), set(y)
    parents = graph.parents if isinstance(graph, DAG) else dict.fromkeys(graph.nodes, ())
    opened = set(graph.ancestral_set(observed)) if isinstance(graph, DAG) else set()
    came_from: dict[_Arrival, _Arrival | None] = {(start, False): None for start in sorted(x)}
    frontier = deque(came_from)
    while frontier:
        node, along_arrow = arrival = frontier.popleft()
        if node in y:
            return Path(graph, _route_to(arrival, came_from))
        for neighbour in graph.neighbours[node]:
            to_parent = neighbour in parents[node]
            passes = node in opened if along_arrow and to_parent else node not in observed
            onward = (neighbour, graph.directed and not to_parent)
            if passes and onward not in came_from:
                came_from[onward] = arrival
                frontier.append(onward)
    return None


def separated(
    graph: Graph, x: Collection[str], y: Collection[str], observed: Collection[str] = ()
) -> bool:
    """Whether the graph guarantees that `x` is independent of `y` given `observed`."""
    return open_path(graph, x, y, observed) is None


def _route_to(end: _Arrival | None, came_from: dict[_Arrival, _Arrival | None]) -> list[str]:
    route = []
    while end is not None:
        route.append(end[0])
        end = came_from[end]
    return route[::-1]
