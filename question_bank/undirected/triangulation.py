"""Decide which graphs are triangulated, and give any minimal set of chords for another.

The graphs to decide have equally many edges, and one seems to be made of triangles but is not
triangulated. The last graph has a cycle that one chord cannot mend.
"""

from itertools import product
from typing import Annotated

from autograder.authoring import Ask, Draft, EdgeSet, Rng, YesNo, between, mixed_truths
from autograder.pgm import UndirectedGraph
from autograder.pgm import triangulation as chordal
from autograder.pgm.cliques import missing_edges
from autograder.pgm.random_undirected import Piece, glued_graph, random_graph_where


def draw(
    rng: Rng,
    *,
    graphs: Annotated[int, between(2, 3, "Graphs to decide")] = 3,
    nodes: Annotated[int, between(6, 7, "Nodes in each graph to decide")] = 7,
    chords: Annotated[int, between(2, 4, "Chords that the last graph needs")] = 3,
) -> Draft:
    truths = mixed_truths(rng.steady(), graphs)
    trap = rng.choice([n for n, holds in enumerate(truths) if not holds])
    shown, parts = [], []
    for n, holds in enumerate(truths):
        wanted = chordal.is_triangulated if holds else deceives if n == trap else needs_chords
        graph = random_graph_where(rng, nodes, 2 * nodes - 3, wanted)
        mistakes = {"chord-overlooked": False} if holds else {}
        if deceives(graph):
            mistakes["triangles-taken-as-enough"] = True
        parts.append(Ask("decide", YesNo(holds), mistakes, number=n + 1, own=graph))
        shown.append(graph)

    pieces = [Piece(5, cycle=True), *[Piece(4, cycle=True)] * (chords - 2), Piece(3)]
    graph = glued_graph(rng, rng.shuffled(pieces))
    cycles = chordal.chordless_cycles(graph)
    key, *others = chordal.minimal_triangulations(graph)
    candidates = [missing_edges(graph, cycle) for cycle in cycles]
    wrong = {
        "one-chord-per-cycle": list(product(*candidates)),
        "not-minimal": tuple(chord for own in candidates for chord in own),
    }
    return Draft(
        *parts,
        Ask("chords", EdgeSet(key, graph.nodes, alternatives=tuple(others)), wrong),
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


def needs_chords(graph: UndirectedGraph) -> bool:
    return not chordal.is_triangulated(graph)


def deceives(graph: UndirectedGraph) -> bool:
    return chordal.made_of_triangles(graph) and needs_chords(graph)
