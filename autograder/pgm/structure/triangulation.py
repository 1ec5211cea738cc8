"""Chordless cycles, and the chords that remove them.

A graph is triangulated, or chordal, when every cycle of four or more nodes has a chord. Cycles and
triangulations can be exponentially many, so listing them is for small graphs.
"""

from collections.abc import Iterable, Iterator

from autograder.pgm.graphs import Edge, Nodes, UndirectedGraph
from autograder.pgm.paths import Path
from autograder.pgm.structure.cliques import common_neighbours, missing_edges

Chords = tuple[Edge, ...]


def with_edges(graph: UndirectedGraph, edges: Iterable[Edge]) -> UndirectedGraph:
    return UndirectedGraph(graph.nodes, sorted([*graph.edges, *edges]))


def perfect_elimination(graph: UndirectedGraph) -> dict[str, Nodes]:
    """Nodes that go one by one, each with its remaining neighbours, which are all joined.

    It takes every node exactly when the graph is triangulated.
    """
    removed: dict[str, Nodes] = {}
    while True:
        for node in [node for node in graph.nodes if node not in removed]:
            around = tuple(sorted([n for n in graph.neighbours[node] if n not in removed]))
            if not missing_edges(graph, around):
                removed[node] = around
                break
        else:
            return removed


def is_triangulated(graph: UndirectedGraph) -> bool:
    return len(perfect_elimination(graph)) == len(graph.nodes)


def _chordless_cycles(graph: UndirectedGraph) -> Iterator[Nodes]:
    # A draw searches dozens of graphs, and networkx is several times slower on ones this small.
    routes: list[Nodes] = [(min(edge), max(edge)) for edge in graph.edges]
    while routes:
        route = routes.pop()
        for node in graph.neighbours[route[-1]]:
            around = graph.neighbours[node]
            if node <= route[0] or node in route or any(n in around for n in route[1:-1]):
                continue
            if route[0] not in around:
                routes.append((*route, node))
            elif len(route) > 2 and route[1] < node:
                yield (*route, node)


def chordless_cycles(graph: UndirectedGraph) -> list[Nodes]:
    """Those of four or more nodes, each once, with its nodes in order round the cycle."""
    return sorted(_chordless_cycles(graph))


def round_trip(graph: UndirectedGraph, cycle: Nodes) -> Path:
    """The cycle as a path that ends where it starts."""
    return Path(graph, (*cycle, cycle[0]))


def chorded_squares(graph: UndirectedGraph) -> list[Nodes]:
    """Cycles of four nodes in which a chord joins the first to the third."""
    squares: list[Nodes] = []
    for one, other in sorted(graph.edges):
        if len(sides := common_neighbours(graph, (one, other))) > 1:
            squares.append((one, sides[0], other, sides[1]))
    return squares


def made_of_triangles(graph: UndirectedGraph) -> bool:
    """Whether each edge on a cycle is in a triangle. That is not enough, as a wheel shows."""
    return all(
        common_neighbours(graph, (node, cycle[n - 1]))
        for cycle in _chordless_cycles(graph)
        for n, node in enumerate(cycle)
    )


def minimal_triangulations(graph: UndirectedGraph) -> list[Chords]:
    """Every set of chords that triangulates the graph, and from which none can be left out."""
    found: list[Chords] = []
    level: set[Chords] = {()}
    while level:
        larger: set[Chords] = set()
        for chords in sorted(level):
            if any(set(smaller).issubset(chords) for smaller in found):
                continue
            if cycle := next(_chordless_cycles(filled := with_edges(graph, chords)), None):
                # Any triangulation that has these chords also has one of this cycle.
                larger.update(tuple(sorted([*chords, c])) for c in missing_edges(filled, cycle))
            else:
                found.append(chords)
        level = larger
    return found
