"""Find the graph of a positive distribution, and decide which factorisations it must have.

One stated independence removes no edge. The proposed factors all have three variables, so they do
not show the graph. If any proposal is false, one covers every edge but splits a triangle.
"""

from itertools import combinations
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
from autograder.pgm import UndirectedGraph
from autograder.pgm.drawing.excerpts import connected_part
from autograder.pgm.drawing.random_undirected import random_cover, random_graph_where, widened_cover
from autograder.pgm.structure.cliques import (
    common_neighbours,
    maximal_cliques,
    missing_edges,
    uncovered,
)


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(6, 7, "Variables")] = 6,
    forms: Annotated[int, between(2, 4, "Factorisations to decide")] = 3,
    model: models.Undirected = None,
) -> Draft:
    if model:
        graph = connected_part(rng, model, nodes).undirected
    else:
        graph = random_graph_where(rng, nodes, nodes + 1, tips)
    cliques, absent = maximal_cliques(graph), missing_edges(graph, graph.nodes)
    require(absent, "some two connected nodes are not joined by an edge")
    wrong = {"independences-as-edges": tuple(absent)}
    stated: dict[str, object] = {"independent_given_the_rest": absent}
    extra = None
    if tips(graph):
        tip = rng.choice(tips(graph))
        x, y = sorted(graph.neighbours[tip])
        rest = [node for node in graph.nodes if node not in (x, y, tip)]
        wrong["any-independence-counted"] = tuple(e for e in graph.edges if {*e} != {x, y})
        stated["also_independent"] = {"x": [x], "y": [y], "observed": rest}
        extra = x, y, rest, tip

    truths = mixed_truths(rng.steady(), forms)
    false = [n for n, holds in enumerate(truths) if not holds]
    trap = rng.choice(false) if false else None
    proposals, parts, large = [], [], [clique for clique in cliques if len(clique) == 3]
    for n, holds in enumerate(truths):
        lost = () if holds else rng.choice((large or cliques) if n == trap else cliques)
        needed = [c for c in (*cliques, *graph.edges, *combinations(lost, 1)) if c != lost]
        if model:
            scopes = widened_cover(rng, graph.nodes, cliques, lost)
        else:
            scopes = random_cover(rng, graph.nodes, needed, nodes - 2, lost)
        require(not uncovered(needed, scopes), "the factors hold all the other cliques")
        joined = {pair for scope in scopes for pair in combinations(scope, 2)}
        prefer(len(joined.intersection(absent)) > 1, "the factors do not show the graph")
        mistakes = {"scopes-taken-for-cliques": False} if holds and joined & {*absent} else {}
        if not holds and not uncovered(graph.edges, scopes):
            mistakes["only-edges-checked"] = True
        parts.append(Ask("form", YesNo(holds), mistakes, minutes=1.5, scopes=scopes, lost=lost))
        proposals.append((scopes, lost))
    prefer(len({tuple(scopes) for scopes, _ in proposals}) == forms, "the proposals differ")
    return Draft(
        Ask("graph", EdgeSet(graph.edges, graph.nodes), wrong, minutes=1 + len(graph.nodes) / 2),
        *parts,
        given={"nodes": graph.nodes, **stated, "forms": [scopes for scopes, _ in proposals]},
        work=len(graph.edges) + len(absent) + forms * len(cliques),
        graph=graph,
        maximal=cliques,
        absent=absent,
        extra=extra,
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
