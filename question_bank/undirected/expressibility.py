"""Decide which graphs have a perfect map of the other type, and say what prevents one.

All graphs have equally many edges. Those with a perfect map have a shielded collider or a chord.
The others have exactly one v-structure or chordless cycle. The last part does not say which graph
it means.
"""

from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    Exactly,
    NodeSet,
    Rng,
    YesNo,
    between,
    mixed_truths,
    models,
    require,
)
from autograder.authoring.draft import RedrawError
from autograder.pgm import DAG, Graph, UndirectedGraph
from autograder.pgm.drawing.excerpts import connected_part
from autograder.pgm.drawing.random_undirected import (
    nearby_graph,
    random_graph_where,
    random_orientation,
)
from autograder.pgm.graphs import Nodes
from autograder.pgm.structure import triangulation as chordal
from autograder.pgm.structure.equivalence import colliders, v_structures

MOST_SKELETONS = 50


def draw(
    rng: Rng,
    *,
    graphs: Annotated[int, between(2, 4, "Graphs to decide, about half of them directed")] = 4,
    nodes: Annotated[int, between(6, 8, "Nodes in each graph")] = 6,
    model: models.AnyGraph = None,
) -> Draft:
    truths, first = mixed_truths(rng.steady(), graphs), rng.coin()
    types = rng.shuffled([n % 2 == first for n in range(graphs)])
    base = connected_part(rng, model, 8, nodes).graph if model else None
    require(not base or len(base.nodes) > 3, "four nodes are connected, as a chordless cycle needs")
    shown = [example(rng, base or nodes, *plan) for plan in zip(types, truths, strict=True)]
    if base:
        shown[rng.choice([n for n in range(graphs) if truths[n] != bool(obstacles(base))])] = base
        require(len({(g.directed, *sorted(g.edges)) for g in shown}) == graphs, "the graphs differ")
    parts = [
        Ask(
            "decide",
            YesNo(holds),
            mistakes(graph, holds),
            number=number,
            own=graph,
        )
        for number, (graph, holds) in enumerate(zip(shown, truths, strict=True), start=1)
    ]
    stuck = truths.index(False)
    obstacle, *others = obstacles(shown[stuck])
    as_small = tuple(other for other in others if len(other) == len(obstacle))
    listed = [{"directed": g.directed, "edges": g.edges} for g in shown]
    return Draft(
        *parts,
        Ask("obstacle", NodeSet(obstacle, shown[0].nodes, as_small, has_to=Exactly())),
        given={"nodes": shown[0].nodes, "graphs": listed},
        work=sum(len(graph.edges) for graph in shown),
        shown=shown,
        stuck=stuck,
        as_small=as_small,
        obstacles=obstacles,
        colliders=colliders,
        chordal=chordal,
    )


def obstacles(graph: Graph) -> list[Nodes]:
    """Unmarried parents around their child, or chordless cycles, smallest first."""
    if isinstance(graph, DAG):
        return [*v_structures(graph)]
    return sorted(chordal.chordless_cycles(UndirectedGraph(graph.nodes, graph.edges)), key=len)


def mistakes(graph: Graph, converts: bool) -> dict[str, bool]:
    if not converts:
        return {"every-graph-converts": True}
    if isinstance(graph, DAG):
        return {"chord-overlooked": False} if colliders(graph) else {}
    squares = chordal.chorded_squares(UndirectedGraph(graph.nodes, graph.edges))
    return {"chord-overlooked": False} if squares else {}


def example(rng: Rng, like: Graph | int, directed: bool, converts: bool) -> Graph:
    """Near to a graph, or else with this many nodes."""
    # Every DAG has a triangulated skeleton, so only its arrows tell.
    cycles = 0 if directed or converts else 1

    def wanted(g: UndirectedGraph) -> object:
        return len(obstacles(g)) == cycles and (cycles or chordal.chorded_squares(g))

    for _ in range(MOST_SKELETONS):
        if isinstance(like, int):
            skeleton = random_graph_where(rng, like, like + 2, wanted)
        elif near := nearby_graph(rng, like, wanted):
            skeleton = near
        else:
            break
        if not directed:
            return skeleton
        for _ in range(30):
            graph = random_orientation(rng, skeleton, moved=0 if converts else 2)
            if len(obstacles(graph)) == (0 if converts else 1):
                return graph
    raise RedrawError("some graph has each type and each answer")
