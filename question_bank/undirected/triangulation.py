"""Decide which graphs are triangulated, and give any minimal set of chords for another.

The graphs to decide have equally many edges. If any is not triangulated, one seems to be made of
triangles. The last graph has a cycle that one chord cannot mend.
"""

from collections.abc import Callable
from itertools import product
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    EdgeSet,
    Rng,
    Triangulates,
    YesNo,
    between,
    mixed_truths,
    models,
    require,
)
from autograder.pgm import UndirectedGraph
from autograder.pgm.drawing.excerpts import connected_part
from autograder.pgm.drawing.random_undirected import (
    Piece,
    glued_graph,
    nearby_graph,
    random_graph_where,
)
from autograder.pgm.structure import triangulation as chordal
from autograder.pgm.structure.cliques import missing_edges


def draw(
    rng: Rng,
    *,
    graphs: Annotated[int, between(2, 3, "Graphs to decide")] = 3,
    nodes: Annotated[int, between(6, 7, "Nodes in each graph to decide")] = 7,
    chords: Annotated[int, between(2, 4, "Chords that the last graph needs")] = 3,
    model: models.Undirected = None,
) -> Draft:
    base = connected_part(rng, model, 8, nodes).undirected if model else None
    require(not base or len(base.nodes) > 3, "four nodes are connected, as a chordless cycle needs")
    truths = mixed_truths(rng.steady(), graphs)
    false = [n for n, holds in enumerate(truths) if not holds]
    trap = rng.choice(false) if false else None
    shown, parts = list[UndirectedGraph](), []
    for n, holds in enumerate(truths):
        wanted = chordal.is_triangulated if holds else deceives if n == trap else needs_chords
        if base:
            graph = variant(rng, base, has_chord if holds else needs_chords, shown)
        else:
            graph = random_graph_where(rng, nodes, 2 * nodes - 3, wanted)
        mistakes = {"chord-overlooked": False} if holds else {}
        if deceives(graph):
            mistakes["triangles-taken-as-enough"] = True
        minutes = 1.5 if n else 2
        parts.append(
            Ask("decide", YesNo(holds), mistakes, minutes=minutes, number=n + 1, own=graph)
        )
        shown.append(graph)

    if base:
        graph = base if needs_few_chords(base) else variant(rng, base, needs_few_chords, shown)
    else:
        pieces = [Piece(5, cycle=True), *[Piece(4, cycle=True)] * (chords - 2), Piece(3)]
        graph = glued_graph(rng, rng.shuffled(pieces))
    cycles = chordal.chordless_cycles(graph)
    key, *others = chordal.minimal_triangulations(graph)
    candidates = [missing_edges(graph, cycle) for cycle in cycles]
    every = tuple(dict.fromkeys(chord for own in candidates for chord in own))
    wrong: dict[str, object] = {}
    if len(every) == sum(map(len, candidates)) and max(map(len, cycles)) == 5:
        wrong["one-chord-per-cycle"] = list(product(*candidates))
    if chordal.is_triangulated(chordal.with_edges(graph, every)):
        wrong["not-minimal"] = every
    triangulates = Triangulates(tuple(graph.edges))
    answer = EdgeSet(key, graph.nodes, alternatives=tuple(others), has_to=triangulates)
    return Draft(
        *parts,
        Ask("chords", answer, wrong, minutes=1 + len(key)),
        given={
            "graphs": [{"nodes": g.nodes, "edges": g.edges} for g in shown],
            "nodes": graph.nodes,
            "edges": graph.edges,
        },
        work=sum(len(g.edges) for g in (*shown, graph)),
        shown=shown,
        graph=graph,
        cycles=cycles,
        candidates=candidates,
        key=key,
        ways=1 + len(others),
        chordal=chordal,
    )


def variant(
    rng: Rng,
    base: UndirectedGraph,
    wanted: Callable[[UndirectedGraph], bool],
    shown: list[UndirectedGraph],
) -> UndirectedGraph:
    taken = [graph.edges for graph in shown]
    graph = nearby_graph(rng, base, lambda g: g.edges not in taken and wanted(g))
    require(graph, "changing a few edges gives each sort of graph")
    assert graph
    return graph


def has_chord(graph: UndirectedGraph) -> bool:
    return bool(chordal.chorded_squares(graph)) and chordal.is_triangulated(graph)


def needs_few_chords(graph: UndirectedGraph) -> bool:
    """Few enough for every right answer to be listed."""
    cycles = chordal.chordless_cycles(graph)
    return 0 < len({chord for cycle in cycles for chord in missing_edges(graph, cycle)}) <= 9


def needs_chords(graph: UndirectedGraph) -> bool:
    return not chordal.is_triangulated(graph)


def deceives(graph: UndirectedGraph) -> bool:
    return chordal.made_of_triangles(graph) and needs_chords(graph)
