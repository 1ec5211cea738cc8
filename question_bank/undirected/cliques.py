"""List the maximal cliques of an undirected graph, and give the separator of two of them.

The graph has a chordless cycle, and maximal cliques of several sizes. The two cliques are named by
a node each, so the second part does not show the answer to the first.
"""

from itertools import combinations
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    NodeSet,
    Rng,
    SetOfSets,
    between,
    check_options,
    conventions,
    models,
    paper,
    prefer,
    require,
)
from autograder.pgm import separated
from autograder.pgm.drawing.random_undirected import Piece, glued_graph
from autograder.pgm.structure.cliques import common_neighbours, complete_sets, maximal_cliques
from autograder.pgm.structure.triangulation import chordless_cycles


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(6, 11, "Nodes in the graph")] = 8,
    largest: Annotated[int, between(3, 4, "Nodes in the largest clique")] = 4,
    cliques: conventions.Cliques = "maximal",
    model: models.Undirected = None,
) -> Draft:
    if model:
        graph = model.undirected
        require(graph.edges, "the graph has an edge")
    else:
        check_options(
            nodes >= largest + 3, f"a clique of {largest} needs {largest + 3} nodes here."
        )
        small = [rng.choice([Piece(3), Piece(2, 1)]) for _ in range(nodes - largest - 3)]
        pieces = [Piece(4, cycle=True), Piece(largest), Piece(3), *small]
        graph = glued_graph(rng, rng.shuffled(pieces))
    maximal, cycle = maximal_cliques(graph), min(chordless_cycles(graph), key=len, default=())
    largest = max(map(len, maximal))
    off_cycle = [clique for clique in maximal if not set(clique) <= set(cycle)]
    prefer(len(off_cycle) < len(maximal), "an edge of the cycle is a maximal clique")

    around = {node: [clique for clique in maximal if node in clique] for node in graph.nodes}
    tops = {n: [c for c in own if len(c) == max(map(len, own))] for n, own in around.items()}
    named = {n: top[0] for n, top in tops.items() if len(top) == 1 and (model or len(top[0]) > 2)}
    # What the two cliques share also separates them in the graph, so the word has one meaning.
    pairs = [
        (x, y, shared)
        for x, y in combinations(named, 2)
        if (shared := common_neighbours(graph, (x, y)))
        and y not in graph.neighbours[x]
        and set(shared) == set(named[x]) & set(named[y])
        and separated(graph, set(named[x]) - set(shared), set(named[y]) - set(shared), shared)
    ]
    prefer(pairs, "two cliques that a node names overlap")
    x, y, separator = rng.choice(pairs) if pairs else (None, None, ())

    complete = [c for size in range(2, largest + 1) for c in complete_sets(graph, size)]
    triangles = [clique for clique in complete if len(clique) == 3]
    mistakes = {
        "not-maximal": [tuple(complete)] * (largest > 2),
        "chordless-cycle": [(*off_cycle, cycle), (*maximal, cycle)] if cycle else [],
        "pairs-omitted": [],
    }
    mistakes["not-maximal"] += [(*complete, *[(node,) for node in graph.nodes])]
    if largest > 3:
        mistakes["not-maximal"] += [(*maximal, *triangles)]
    if largest > 2 and any(len(clique) == 2 for clique in maximal):
        mistakes["pairs-omitted"] += [tuple(clique for clique in maximal if len(clique) > 2)]
    answer = SetOfSets(tuple(maximal), graph.nodes)
    wrong = {name: paper.failing(model, answer, values) for name, values in mistakes.items()}
    parts = [Ask("cliques", answer, wrong, minutes=1 + len(graph.edges) / 4)]
    if x and y:
        union = tuple(sorted({*named[x], *named[y]}))
        overlap = NodeSet(separator, graph.nodes, candidates=union)
        parts.append(Ask("separator", overlap, {"union-for-intersection": union}, minutes=1))
    return Draft(
        *parts,
        given={"nodes": graph.nodes, "edges": graph.edges, "cliques": cliques, "x": x, "y": y},
        work=len(graph.edges) + len(maximal),
        graph=graph,
        maximal=maximal,
        largest=largest,
        cycle=cycle,
        x=x,
        y=y,
        named=named,
        separator=separator,
    )
