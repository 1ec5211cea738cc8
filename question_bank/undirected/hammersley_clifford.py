"""Find the graph of a positive distribution, and decide which factorisations it must have.

One stated independence removes no edge. The proposed factors all have three variables, so they do
not show the graph, and one proposal covers every edge but splits a triangle.
"""

from itertools import combinations
from typing import Annotated

from autograder.authoring import Ask, Draft, EdgeSet, Rng, YesNo, between, mixed_truths, require
from autograder.pgm import UndirectedGraph
from autograder.pgm.cliques import common_neighbours, maximal_cliques, missing_edges, uncovered
from autograder.pgm.random_undirected import random_cover, random_graph_where


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(6, 7, "Variables")] = 6,
    forms: Annotated[int, between(2, 4, "Factorisations to decide")] = 3,
) -> Draft:
    graph = random_graph_where(rng, nodes, nodes + 1, tips)
    cliques, absent = maximal_cliques(graph), missing_edges(graph, graph.nodes)
    tip = rng.choice(tips(graph))
    x, y = sorted(graph.neighbours[tip])
    rest = [node for node in graph.nodes if node not in (x, y, tip)]

    truths = mixed_truths(rng.steady(), forms)
    trap = rng.choice([n for n, holds in enumerate(truths) if not holds])
    proposals, parts = [], []
    for n, holds in enumerate(truths):
        lost = () if holds else rng.choice([c for c in cliques if len(c) == 3 or n != trap])
        needed = [c for c in (*cliques, *graph.edges, *combinations(lost, 1)) if c != lost]
        scopes = random_cover(rng, graph.nodes, needed, nodes - 2, lost)
        require(not uncovered(needed, scopes), "the factors hold all the other cliques")
        joined = {pair for scope in scopes for pair in combinations(scope, 2)}
        require(len(joined.intersection(absent)) > 1, "the factors do not show the graph")
        mistakes = {"scopes-taken-for-cliques": False} if holds else {}
        if not holds and not uncovered(graph.edges, scopes):
            mistakes["only-edges-checked"] = True
        parts.append(Ask("form", YesNo(holds), mistakes, scopes=scopes, lost=lost))
        proposals.append((scopes, lost))
    require(len({tuple(scopes) for scopes, _ in proposals}) == forms, "the proposals differ")
    wrong = {
        "independences-as-edges": tuple(absent),
        "any-independence-counted": tuple(edge for edge in graph.edges if edge != (x, y)),
    }
    return Draft(
        Ask("graph", EdgeSet(graph.edges, graph.nodes), wrong),
        *parts,
        given={
            "nodes": graph.nodes,
            "independent_given_the_rest": absent,
            "also_independent": {"x": [x], "y": [y], "observed": rest},
            "forms": [scopes for scopes, _ in proposals],
        },
        work=nodes * (nodes - 1) // 2 + forms * len(cliques),
        graph=graph,
        maximal=cliques,
        absent=absent,
        extra=(x, y, rest, tip),
        proposals=proposals,
        missing_edges=missing_edges,
        uncovered=uncovered,
    )


def tips(graph: UndirectedGraph) -> list[str]:
    """Nodes that could be the only reason for an edge, as a child is for its parents' marriage."""
    pairs = {node: around for node, around in graph.neighbours.items() if len(around) == 2}
    return [
        node
        for node, pair in pairs.items()
        if not missing_edges(graph, pair) and common_neighbours(graph, pair) == (node,)
    ]
