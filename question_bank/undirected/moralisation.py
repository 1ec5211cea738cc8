"""Moralise a DAG, and decide independences in the moral graph of the smallest ancestral set.

Some node has three unmarried parents. One statement needs a marriage, and one holds only because
pruning takes a marriage away.
"""

from itertools import combinations
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    EdgeSet,
    Rng,
    between,
    pick_statements,
    require,
    statement_draft,
)
from autograder.pgm import moralisation as moral
from autograder.pgm import open_path, random_dag
from autograder.pgm.cliques import missing_edges
from autograder.pgm.paths import ends_with_paths
from autograder.pgm.random_models import NAMES

MISTAKES = {
    "moralised-before-pruning": moral.moralised_before_pruning,
    "no-marriages": moral.no_marriages,
}
TRAPS = {True: [moral.moralised_before_pruning], False: [moral.no_marriages]}


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(7, 10, "Nodes in the graph")] = 7,
    statements: Annotated[int, between(2, 4, "Statements to decide")] = 3,
) -> Draft:
    child, *parents = rng.sample(NAMES[:nodes], 4)
    graph = random_dag(rng, nodes, edges=nodes, planted=[(parent, child) for parent in parents])
    added, couples = moral.marriages(graph), missing_edges(graph, parents)
    require(len(couples) == 3 and len(added) in (4, 5), "a second child has unmarried parents")
    siblings = {pair for own in graph.children.values() for pair in missing_edges(graph, own)}
    require(siblings.difference(added), "two children of a node stay apart")
    ends = ends_with_paths(graph, (1, 2), range(2, 7))
    chosen = pick_statements(rng, graph, ends, count=statements, observed=(1, 2), traps=TRAPS)
    wrong = {
        "some-parents-unmarried": [
            tuple(edge for edge in added if edge not in left)
            for count in (1, 2)
            for left in combinations(couples, count)
        ],
        "children-married": [tuple(sorted(siblings)), tuple(sorted(siblings.union(added)))],
        "no-marriages": (),
    }
    verdicts = statement_draft(graph, chosen, MISTAKES)
    pruned = [moral.pruned(graph, statement) for statement in chosen]
    return Draft(
        Ask("marriages", EdgeSet(added, graph.nodes), wrong, statement=None),
        *verdicts.parts,
        given=verdicts.given,
        work=len(added) + nodes + sum(len(part.nodes) for part in pruned),
        graph=graph,
        chosen=chosen,
        child=child,
        siblings=sorted(siblings.difference(added)),
        moral=moral,
        open_path=open_path,
    )
