"""Moralise a DAG, and decide independences in the moral graph of the smallest ancestral set.

Some node has three unmarried parents. If any statement is false, one is false only because of a
marriage. If any is true, one is true only because pruning takes a marriage away.
"""

from itertools import combinations
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    EdgeSet,
    Rng,
    between,
    models,
    pick_statements,
    require,
    statement_draft,
)
from autograder.authoring.parts.statements import model_statements
from autograder.pgm import open_path, random_dag
from autograder.pgm.drawing.excerpts import part_where
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.paths import ends_with_paths
from autograder.pgm.structure import moralisation as moral
from autograder.pgm.structure.cliques import missing_edges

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
    model: models.Directed = None,
) -> Draft:
    if model:
        graph = part_where(rng, model, lambda m: len(m.graph.edges) <= len(m.graph.nodes) + 3).dag
        unmarried = moral.unmarried_parents(graph)
        child = max(unmarried, key=lambda node: len(unmarried[node]), default="")
    else:
        child, *parents = rng.sample(NAMES[:nodes], 4)
        graph = random_dag(rng, nodes, edges=nodes, planted=[(parent, child) for parent in parents])
    added, couples = moral.marriages(graph), missing_edges(graph, graph.parents.get(child, ()))
    siblings = {pair for own in graph.children.values() for pair in missing_edges(graph, own)}
    if model:
        chosen = model_statements(
            rng, graph, count=statements, observed=(0, 1, 2), y_size=1, fallacies=MISTAKES.values()
        )
    else:
        require(len(couples) == 3 and len(added) in (4, 5), "a second child has unmarried parents")
        require(siblings.difference(added), "two children of a node stay apart")
        ends = ends_with_paths(graph, (1, 2), range(2, 7))
        chosen = pick_statements(rng, graph, ends, count=statements, observed=(1, 2), traps=TRAPS)
    married = [tuple(sorted(siblings)), tuple(sorted(siblings.union(added)))]
    wrong = {
        "some-parents-unmarried": [
            tuple(edge for edge in added if edge not in left)
            for count in range(1, min(3, len(couples)))
            for left in combinations(couples, count)
        ],
        "children-married": married if siblings.difference(added) else [],
        "no-marriages": (),
    }
    verdicts = statement_draft(graph, chosen, MISTAKES)
    pruned = [moral.pruned(graph, statement) for statement in chosen]
    return Draft(
        Ask("marriages", EdgeSet(added, graph.nodes), wrong, minutes=2.5, statement=None),
        *verdicts.parts,
        given=verdicts.given,
        work=len(added) + len(graph.nodes) + sum(len(part.nodes) for part in pruned),
        graph=graph,
        chosen=chosen,
        child=child,
        siblings=sorted(siblings.difference(added)),
        moral=moral,
        open_path=open_path,
    )
