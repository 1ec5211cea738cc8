"""Decide which graphs have a perfect map of the other type, and say what prevents one.

All graphs have equally many edges. Those with a perfect map have a shielded collider or a chord.
The others have exactly one v-structure or chordless cycle. The last part has a graph of its own,
so it tells nothing about the others.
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
from autograder.pgm import DAG, Graph, Path, UndirectedGraph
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
    plans = [*zip(types, truths, strict=True), (rng.coin(), False)]
    base = connected_part(rng, model, 8, nodes).graph if model else None
    require(not base or len(base.nodes) > 3, "four nodes are connected, as a chordless cycle needs")
    drawn = [example(rng, base or nodes, *plan) for plan in plans]
    if base:
        if places := [n for n, (_, holds) in enumerate(plans) if holds != bool(reasons(base))]:
            drawn[rng.choice(places)] = base
        different = {(g.directed, *sorted(g.edges)) for g in drawn}
        require(len(different) == len(drawn), "the graphs differ")
    *shown, last = drawn
    parts = [
        Ask(
            "decide",
            YesNo(holds),
            mistakes(graph, holds),
            minutes=2.5 if number == 1 else 1.5,
            number=number,
            own=graph,
        )
        for number, (graph, holds) in enumerate(zip(shown, truths, strict=True), start=1)
    ]
    reason, *others = reasons(last)
    as_small = tuple(other for other in others if len(other) == len(reason))
    *listed, listed_last = [{"directed": g.directed, "edges": g.edges} for g in drawn]
    return Draft(
        *parts,
        Ask("reason", NodeSet(reason, last.nodes, as_small, has_to=Exactly()), minutes=1.5),
        given={"nodes": last.nodes, "graphs": listed, "last_graph": listed_last},
        work=sum(len(graph.edges) for graph in drawn),
        shown=shown,
        graph=last,
        as_small=as_small,
        reasons=reasons,
        path_through=path_through,
        other_type=other_type,
        colliders=colliders,
        chordal=chordal,
    )


def reasons(graph: Graph) -> list[Nodes]:
    """Unmarried parents around their child, or chordless cycles, smallest first."""
    if isinstance(graph, DAG):
        return [*v_structures(graph)]
    assert isinstance(graph, UndirectedGraph)
    return sorted(chordal.chordless_cycles(graph), key=len)


def path_through(graph: Graph, reason: Nodes) -> Path:
    if isinstance(graph, UndirectedGraph):
        return chordal.round_trip(graph, reason)
    return Path(graph, reason)


def other_type(graph: Graph) -> str:
    return "undirected" if graph.directed else "directed"


def mistakes(graph: Graph, converts: bool) -> dict[str, bool]:
    if not converts:
        return {"every-graph-converts": True}
    if isinstance(graph, DAG):
        return {"chord-overlooked": False} if colliders(graph) else {}
    assert isinstance(graph, UndirectedGraph)
    return {"chord-overlooked": False} if chordal.chorded_squares(graph) else {}


def example(rng: Rng, like: Graph | int, directed: bool, converts: bool) -> Graph:
    """Near to a graph, or else with this many nodes."""
    # Every DAG has a triangulated skeleton, so only its arrows tell.
    cycles = 0 if directed or converts else 1

    def wanted(g: UndirectedGraph) -> object:
        return len(reasons(g)) == cycles and (cycles or chordal.chorded_squares(g))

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
            if len(reasons(graph)) == (0 if converts else 1):
                return graph
    raise RedrawError("some graph has each type and each answer")
