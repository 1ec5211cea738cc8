"""Decide which graphs have an exact counterpart of the other type, and name an obstacle.

All graphs have equally many edges. Those with a counterpart have a shielded collider or a chord;
the others have exactly one obstacle. The last part does not say which graph it means.
"""

from typing import Annotated

from autograder.authoring import Ask, Draft, NodeSet, Rng, YesNo, between, mixed_truths
from autograder.pgm import DAG, Graph, UndirectedGraph
from autograder.pgm import triangulation as chordal
from autograder.pgm.equivalence import colliders, v_structures
from autograder.pgm.graphs import Nodes
from autograder.pgm.random_undirected import random_graph_where, random_orientation


def draw(
    rng: Rng,
    *,
    graphs: Annotated[int, between(2, 4, "Graphs to decide, about half of them directed")] = 4,
    nodes: Annotated[int, between(6, 8, "Nodes in each graph")] = 6,
) -> Draft:
    truths, first = mixed_truths(rng.steady(), graphs), rng.coin()
    types = rng.shuffled([n % 2 == first for n in range(graphs)])
    shown = [example(rng, nodes, *plan) for plan in zip(types, truths, strict=True)]
    parts = [
        Ask(
            "decide",
            YesNo(holds),
            {"chord-overlooked": False} if holds else {"every-graph-converts": True},
            number=number,
            own=graph,
        )
        for number, (graph, holds) in enumerate(zip(shown, truths, strict=True), start=1)
    ]
    stuck = truths.index(False)
    (obstacle,) = obstacles(shown[stuck])
    listed = [{"directed": g.directed, "edges": g.edges} for g in shown]
    return Draft(
        *parts,
        Ask("obstacle", NodeSet(obstacle, shown[0].nodes)),
        given={"nodes": shown[0].nodes, "graphs": listed},
        work=sum(len(graph.edges) for graph in shown),
        shown=shown,
        stuck=stuck,
        obstacles=obstacles,
        colliders=colliders,
        chordal=chordal,
    )


def obstacles(graph: Graph) -> list[Nodes]:
    """Two unmarried parents around their child, or the nodes round a chordless cycle."""
    if isinstance(graph, DAG):
        return [*v_structures(graph)]
    return chordal.chordless_cycles(UndirectedGraph(graph.nodes, graph.edges))


def example(rng: Rng, nodes: int, directed: bool, converts: bool) -> Graph:
    # Every DAG has a triangulated skeleton, so only its arrows tell.
    cycles = 0 if directed or converts else 1
    skeleton = random_graph_where(
        rng,
        nodes,
        nodes + 2,
        lambda g: len(obstacles(g)) == cycles and (cycles or chordal.chorded_squares(g)),
    )
    if not directed:
        return skeleton
    tries = (random_orientation(rng, skeleton, moved=0 if converts else 2) for _ in range(30))
    graph = next((g for g in tries if len(obstacles(g)) == (0 if converts else 1)), None)
    return graph or example(rng, nodes, directed, converts)
