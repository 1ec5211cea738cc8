"""Link the cliques of a triangulated graph into any junction tree.

Some trees of overlapping cliques are not junction trees. The part `probability` is asked only if
you list it. It is about a calibrated tree of its own, since separator tables would show the tree.
"""

from fractions import Fraction
from math import comb, prod
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    EdgeSet,
    JoinsCliques,
    Probability,
    Rng,
    between,
    models,
    prefer,
    require,
)
from autograder.pgm import Model, UndirectedGraph
from autograder.pgm.drawing.excerpts import connected_part, part_where
from autograder.pgm.drawing.random_undirected import (
    Piece,
    glued_graph,
    random_calibrated_chain,
    randomly_triangulated,
)
from autograder.pgm.structure.cliques import maximal_cliques
from autograder.pgm.structure.junction_trees import (
    clique_trees,
    has_running_intersection,
    separators,
)

OPTIONAL_PARTS = ("probability",)
OTHER_OPTIONS = ("separator-not-divided", "separator-multiplied")


def draw(
    rng: Rng,
    *,
    size: Annotated[int, between(4, 6, "Cliques to link")] = 5,
    chain: Annotated[int, between(2, 3, "Cliques in the tree of the part probability")] = 3,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    model: models.Undirected = None,
) -> Draft:
    if model:
        model = connected_part(rng, model, len(model.graph.nodes))
        filled = Model(randomly_triangulated(rng, model.undirected))
        graph = part_where(rng, filled, has_few_trees).undirected
        chords = [(a, b) for a, b in graph.edges if b not in model.graph.neighbours[a]]
    else:
        further = [
            rng.choice([Piece(3), Piece(3), Piece(3, 1), Piece(2, 1)]) for _ in range(size - 2)
        ]
        graph, chords = glued_graph(rng, [Piece(3), *rng.shuffled([Piece(3), *further])]), []
    numbered = {str(n): c for n, c in enumerate(rng.shuffled(maximal_cliques(graph)), start=1)}
    shared = separators(numbered)
    require(len(numbered) > 2, "the triangulated graph has three maximal cliques")
    prefer(len(numbered) == size < len(shared) <= size + 2, "there are a few links to spare")
    trees = clique_trees(numbered)
    right = [tree for tree in trees if has_running_intersection(numbered, tree)]
    prefer(len(right) <= 3, "a guess is unlikely to be a junction tree")
    wrong_tree = {
        "running-intersection-ignored": [tree for tree in trees if tree not in right],
        "all-overlaps-linked": tuple(shared),
    }

    taken = graph.nodes if model else ()
    names = next(n for n in ("RSTU", "WXYZ", "KLMN", "EFGH", "ABCD") if {*n}.isdisjoint(taken))
    names = names[-chain - 1 :]
    tables = random_calibrated_chain(rng, names)
    world = {name: rng.choice("01") for name in names}
    entries = [tables[scope][int("".join(world[n] for n in scope), 2)] for scope in tables]
    above, below = prod(entries[:chain]), prod(entries[chain:])
    value = Fraction(above, below)
    wrong = {"separator-not-divided": above, "separator-multiplied": above * below}
    require(value >= Fraction(1, 25), "rounding keeps two digits")
    require(above * (1 - below) >= Fraction(1, 200), "no rounding confuses two methods")
    factors = [{"scope": s, "values": values} for s, values in tables.items()]
    joins = JoinsCliques(numbered)
    answer = EdgeSet(right[0], tuple(numbered), alternatives=tuple(right[1:]), has_to=joins)
    return Draft(
        Ask("tree", answer, wrong_tree, minutes=2 + len(shared) / 3),
        Ask("probability", Probability(value, decimals), wrong, minutes=1 + len(entries) / 3),
        given={
            "nodes": graph.nodes,
            "edges": graph.edges,
            "cliques": numbered,
            "states": dict.fromkeys(names, ("0", "1")),
            "clique_potentials": factors[:chain],
            "separator_potentials": factors[chain:],
            "assignment": world,
        },
        work=len(shared) + len(numbered) - 1 + len(entries),
        graph=graph,
        chords=chords,
        numbered=numbered,
        size=len(numbered),
        shared=shared,
        tree=UndirectedGraph(numbered, right[0]),
        ways=len(right),
        names=list(names),
        marginals=tables,
        world=world,
        entries=entries,
        value=value,
    )


def has_few_trees(model: Model) -> bool:
    """Few enough for every right answer to be listed."""
    cliques = {str(n): clique for n, clique in enumerate(maximal_cliques(model.undirected))}
    return len(cliques) <= 6 and comb(len(separators(cliques)), len(cliques) - 1) <= 500
