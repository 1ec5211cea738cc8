"""Junction trees over named cliques.

The junction trees of a connected triangulated graph are the heaviest spanning trees of its maximal
cliques, where a link weighs as many nodes as its two cliques share.
"""

from collections.abc import Mapping
from itertools import combinations

from autograder.pgm.graphs import Edge, Nodes, UndirectedGraph

Tree = tuple[Edge, ...]


def separators(cliques: Mapping[str, Nodes]) -> dict[Edge, Nodes]:
    """The nodes that two cliques share, for each two that share any."""
    return {
        (one, other): shared
        for one, other in combinations(cliques, 2)
        if (shared := tuple([node for node in cliques[one] if node in cliques[other]]))
    }


def clique_trees(cliques: Mapping[str, Nodes]) -> list[Tree]:
    """Every spanning tree that links only cliques that overlap. For a few cliques only."""
    names = list(cliques)
    return [
        links
        for links in combinations(separators(cliques), len(names) - 1)
        if len(UndirectedGraph(names, links).component(names[:1])) == len(names)
    ]


def has_running_intersection(cliques: Mapping[str, Nodes], tree: Tree) -> bool:
    """Whether the cliques that hold any one node are a connected piece of the tree."""
    # A node in k cliques is in at most k - 1 separators, and in that many if they are connected.
    shared = sum(len(set(cliques[one]).intersection(cliques[other])) for one, other in tree)
    return shared == sum(map(len, cliques.values())) - len(set().union(*cliques.values()))
