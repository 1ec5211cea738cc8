"""Decide which DAGs are Markov equivalent to a given one, and which edges data could orient.

Equivalent or not, the graphs have about as many arrows reversed. The given graph has a shielded
collider that an equivalent one lacks, and a compelled edge outside its v-structures.
"""

from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    EdgeSet,
    Rng,
    YesNo,
    between,
    mixed_truths,
    models,
    prefer,
    require,
)
from autograder.pgm import DAG, random_dag
from autograder.pgm.drawing.excerpts import cut_down
from autograder.pgm.drawing.model_graphs import sparse_dag_of
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.structure import equivalence as markov
from autograder.pgm.structure.equivalence import colliders, equivalent, skeleton, v_structures


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(6, 8, "Nodes in each graph")] = 7,
    graphs: Annotated[int, between(2, 5, "Graphs to compare with the given one")] = 3,
    model: models.Directed = None,
) -> Draft:
    graph = (
        sparse_dag_of(rng, cut_down(rng, model, nodes, most=8))
        if model
        else planted_dag(rng, nodes)
    )
    compelled, obvious = markov.compelled_edges(graph), markov.arrows_of(v_structures(graph))
    prefer(len(obvious) < len(compelled) <= 4, "some edges follow, and many stay open")
    twins = markov.equivalence_class(graph)[1:]
    fickle = [t for t in colliders(graph) if any(t not in colliders(twin) for twin in twins)]
    prefer(fickle, "an equivalent graph lacks a shielded collider")
    others = (from_what_there_is if model else compared)(rng, graph, twins, graphs)
    require(len({other.edges for other in others}) == graphs, "the graphs differ")

    parts = [comparison(graph, other, number) for number, other in enumerate(others, start=1)]
    caught = {name for part in parts for name in part.mistakes}
    prefer(len(caught) == len({part.answer for part in parts}), "each verdict catches a method")
    wrong = {
        "shielded-collider-counted": tuple(markov.compelled_edges(graph, colliders(graph))),
        "forced-arrows-missed": obvious,
        "skeleton-only": (),
    }
    answer = EdgeSet(
        tuple(sorted(compelled)), graph.nodes, directed=True, candidates=len(graph.edges)
    )
    return Draft(
        *parts,
        Ask("edges", answer, wrong, minutes=len(graph.edges) / 3, shielded=[*fickle, None][0]),
        given={"nodes": graph.nodes, "edges": graph.edges, "graphs": [o.edges for o in others]},
        work=sum(len(each.edges) for each in (graph, *others)),
        graph=graph,
        others=others,
        compelled=compelled,
        v_structures=v_structures,
        skeleton=skeleton,
    )


def planted_dag(rng: Rng, nodes: int) -> DAG:
    a, b, c, rival, collider, child = rng.sample(NAMES[:nodes], 6)
    planted = [(a, b), (a, c), (b, c), (rng.choice([a, b, c]), collider), (rival, collider)]
    return random_dag(rng, nodes, edges=nodes + 1, planted=[*planted, (collider, child)])


def compared(rng: Rng, graph: DAG, twins: list[DAG], graphs: int) -> list[DAG]:
    others: list[DAG] = []
    for holds in mixed_truths(rng.steady(), graphs):
        twin = rng.choice(twins)
        second = sum(not equivalent(graph, other) for other in others) == 1
        others.append(twin if holds else thinned(rng, twin) if second else spoilt(rng, graph, twin))
    return others


def from_what_there_is(rng: Rng, graph: DAG, twins: list[DAG], graphs: int) -> list[DAG]:
    """A model may have too few twins, or none. Then more of the graphs are not equivalent."""
    require(len(graph.edges) > 1, "the graph has two edges")
    prefer(twins, "some other graph is equivalent")
    base, unused = rng.choice([graph, *twins]), rng.shuffled(twins)
    turned = [markov.with_reversed(base, [edge]) for edge in base.edges]
    rivals = rng.shuffled(thinner(base))
    rivals += rng.shuffled([other for other in turned if other and not equivalent(graph, other)])
    pools = [unused if holds else rivals for holds in mixed_truths(rng.steady(), graphs)]
    return [(pool or rivals).pop() for pool in pools if pool or rivals]


def thinner(graph: DAG) -> list[DAG]:
    return [DAG(graph.nodes, [e for e in graph.edges if e != edge]) for edge in graph.edges]


def spoilt(rng: Rng, graph: DAG, twin: DAG) -> DAG:
    """As many arrows reversed as in the twin, but with other v-structures."""
    reversals = len(set(graph.edges) - set(twin.edges))
    tries = (markov.with_reversed(graph, rng.sample(graph.edges, reversals)) for _ in range(20))
    other = next((other for other in tries if other and not equivalent(graph, other)), graph)
    require(other is not graph, "reversing arrows changes the v-structures")
    return other


def thinned(rng: Rng, twin: DAG) -> DAG:
    """One edge fewer, with the same v-structures."""
    alike = [
        g
        for g in thinner(twin)
        if v_structures(g) == v_structures(twin) and all(g.neighbours.values())
    ]
    require(alike, "an edge can go without changing the v-structures")
    return rng.choice(alike)


def comparison(graph: DAG, other: DAG, number: int) -> Ask:
    holds = equivalent(graph, other)
    lost = [triple for triple in colliders(graph) if triple not in colliders(other)]
    wrong = {"shielded-collider-counted": False} if holds and lost else {}
    if not holds and skeleton(graph) == skeleton(other):
        wrong = {"skeleton-only": True}
    minutes, shielded = len(graph.edges) / 6 + (1.5 if number == 1 else 0), [*lost, None][0]
    return Ask(
        "graph", YesNo(holds), wrong, minutes=minutes, number=number, other=other, shielded=shielded
    )
