"""Write a function that gives the moral graph of a DAG."""

from typing import Annotated

from autograder.authoring import Draft, EdgeSet, Rng, Trial, described, function_draft
from autograder.pgm import random_dag
from autograder.pgm.drawing.random_models import NAMES

SOLUTION = '''
def moralise(nodes, edges):
    """Return the edges of the moral graph, as a list of pairs in any order.

    nodes is a list of names; edges is a list of (parent, child) pairs.
    """
    from itertools import combinations

    moral = list(edges)
    for node in nodes:
        parents = [a for a, b in edges if b == node]
        moral += combinations(parents, 2)
    return sorted({tuple(sorted(edge)) for edge in moral})
'''
SLIPS = {
    "no-marriages": ("combinations(parents, 2)", "[]"),
    "some-parents-unmarried": ("combinations(parents, 2)", "zip(parents, parents[1:])"),
    "children-married": (
        "[a for a, b in edges if b == node]",
        "[b for a, b in edges if a == node]",
    ),
    "edges-dropped": ("list(edges)", "[]"),
}
# Nodes, edges, and the parents that one node has at least.
HIDDEN = [(3, 2, 2), (3, 2, 1), (4, 3, 3), (4, 4, 2), (5, 4, 2), (5, 5, 3)]
HIDDEN += [(6, 6, 2), (6, 6, 4), (7, 7, 3), (7, 8, 2), (8, 8, 3), (8, 9, 2)]


def draw(
    rng: Rng, *, libraries: Annotated[bool, described("Allow libraries that do the work")] = False
) -> Draft:
    hidden = [trial(rng, *size) for size in HIDDEN]
    examples = [trial(rng, *size) for size in (HIDDEN[4], HIDDEN[3], HIDDEN[5])]
    ruled_out = None if libraries else ["networkx.algorithms.moral"]
    return function_draft(SOLUTION, SLIPS, examples=examples, hidden=hidden, ruled_out=ruled_out)


def trial(rng: Rng, nodes: int, edges: int, parents: int) -> Trial:
    child, *others = rng.sample(NAMES[:nodes], parents + 1)
    graph = random_dag(rng, nodes, edges, 4, planted=[(parent, child) for parent in others])
    moral = graph.moral_graph()
    arguments = {"nodes": graph.nodes, "edges": graph.edges}
    return Trial(EdgeSet(moral.edges, graph.nodes), arguments, graph=graph, moral=moral)
