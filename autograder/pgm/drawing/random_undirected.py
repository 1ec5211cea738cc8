"""Random graphs with chosen cliques and cycles."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from typing import NamedTuple

from autograder.errors import InputError
from autograder.pgm.drawing.random_models import NAMES, random_graph
from autograder.pgm.graphs import DAG, Edge, Graph, Nodes, UndirectedGraph
from autograder.pgm.structure.cliques import complete_sets, missing_edges, uncovered
from autograder.pgm.structure.orderings import oriented
from autograder.pgm.structure.triangulation import chordless_cycles, perfect_elimination, with_edges
from autograder.rng import Rng


class Piece(NamedTuple):
    """A complete set or a chordless cycle, of which `shared` nodes are in the graph already."""

    size: int
    shared: int = 2
    cycle: bool = False


def glued_graph(rng: Rng, pieces: Iterable[Piece]) -> UndirectedGraph:
    """An edge, with each piece in turn glued to a complete set. That closes no other cycle."""
    listed = list(pieces)
    names = rng.shuffled(NAMES[: 2 + sum(piece.size - piece.shared for piece in listed)])
    nodes = names[:2]
    edges: set[Edge] = {(min(nodes), max(nodes))}
    for size, shared, cycle in listed:
        site = rng.choice(complete_sets(UndirectedGraph(nodes, sorted(edges)), shared))
        new = names[len(nodes) : len(nodes) + size - shared]
        pairs = pairwise([*site, *new, site[0]]) if cycle else combinations([*site, *new], 2)
        edges.update((min(pair), max(pair)) for pair in pairs)
        nodes += new
    return UndirectedGraph(sorted(nodes), sorted(edges))


def random_graph_where(
    rng: Rng, nodes: int, edges: int, wanted: Callable[[UndirectedGraph], object]
) -> UndirectedGraph:
    """A connected graph with a property that is not rare."""
    for _ in range(5000):
        if wanted(graph := random_graph(rng, nodes, edges)):
            return graph
    raise InputError(f"Found no such graph with {nodes} nodes and {edges} edges.")


def nearby_graph(
    rng: Rng, graph: Graph, wanted: Callable[[UndirectedGraph], object]
) -> UndirectedGraph | None:
    """A connected graph with the property: this one without arrows, with a few pairs changed."""
    nodes, pairs = graph.nodes, list(combinations(sorted(graph.nodes), 2))
    joined = {(min(edge), max(edge)) for edge in graph.edges}
    for attempt in range(150):
        changed = rng.sample(pairs, min(rng.integer(1, 3 + attempt // 30), len(pairs)))
        near = UndirectedGraph(nodes, sorted(joined.symmetric_difference(changed)))
        if near.component(nodes[:1]) == nodes and wanted(near):
            return near
    return None


def randomly_triangulated(rng: Rng, graph: UndirectedGraph) -> UndirectedGraph:
    """With a chord added to a shortest chordless cycle, until there is none."""
    while cycles := chordless_cycles(graph):
        shortest = min(cycles, key=len)
        graph = with_edges(graph, [rng.choice(missing_edges(graph, shortest))])
    return graph


def random_orientation(rng: Rng, graph: UndirectedGraph, moved: int = 0) -> DAG:
    """Arrows for a triangulated graph that leave no parents unmarried, unless nodes are `moved`."""
    order = list(perfect_elimination(UndirectedGraph(rng.shuffled(graph.nodes), graph.edges)))
    if len(order) < len(graph.nodes):
        raise InputError("The graph is not triangulated.")
    for node in rng.sample(order, moved):
        order.remove(node)
        order.insert(rng.integer(0, len(order)), node)
    return oriented(graph, order[::-1])


def random_cover(rng: Rng, nodes: Nodes, sets: list[Nodes], count: int, lost: Nodes) -> list[Nodes]:
    """So many triples of nodes, chosen greedily to hold the sets. None holds all of `lost`."""
    triples = rng.shuffled(
        [t for t in combinations(nodes, 3) if not lost or uncovered([lost], [t])]
    )
    scopes: list[Nodes] = []
    for _ in range(count):
        scopes.append(best := min(triples, key=lambda triple: len(uncovered(sets, [triple]))))
        triples.remove(best)
        sets = uncovered(sets, [best])
    return sorted(scopes)


def widened_cover(rng: Rng, nodes: Nodes, cliques: list[Nodes], lost: Nodes) -> list[Nodes]:
    """Sets that hold all the cliques but `lost`, and all its smaller parts. Most gain a node."""
    parts = combinations(lost, len(lost) - 1) if lost else ()
    scopes: list[Nodes] = []
    for needed in rng.shuffled([*[clique for clique in cliques if clique != lost], *parts]):
        wider = [tuple(sorted({*needed, node})) for node in nodes]
        wider = [s for s in wider if len(s) < len(nodes) and (not lost or uncovered([lost], [s]))]
        if uncovered([needed], scopes):
            scope = rng.choice(wider or [needed])
            scopes = [*uncovered(scopes, [scope]), scope]
    return sorted(scopes)


def random_calibrated_chain(rng: Rng, names: Sequence[str]) -> dict[Nodes, list[Fraction]]:
    """Marginals of a binary chain, in twentieths: those of its links, then of its inner nodes."""
    zero = {name: 2 * rng.choice((3, 4, 6, 7)) for name in names}
    counts: dict[Nodes, list[int]] = {}
    for one, other in pairwise(names):
        a, b = zero[one], zero[other]
        both = rng.choice([n for n in range(max(a + b - 20, 0) + 1, min(a, b)) if 20 * n != a * b])
        counts[one, other] = [both, a - both, b - both, 20 - a - b + both]
    counts.update({(name,): [zero[name], 20 - zero[name]] for name in names[1:-1]})
    return {scope: [Fraction(n, 20) for n in own] for scope, own in counts.items()}
