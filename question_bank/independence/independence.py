"""Decide by d-separation whether a DAG guarantees each of several conditional independences.

Every statement has the same number of paths to check, and its two sides are never adjacent.
"""

from typing import Annotated

from autograder.authoring import (
    Draft,
    Rng,
    between,
    check_options,
    conventions,
    models,
    pick_statements,
    prefer,
    require,
    statement_draft,
)
from autograder.authoring.parts.statements import model_statements
from autograder.pgm import fallacies, random_dag
from autograder.pgm.drawing.model_graphs import sparse_dag_of
from autograder.pgm.paths import ends_with_paths

# What catches a forgotten descendant also catches a student who follows only arrows.
TRAPS = {
    True: [fallacies.collider_as_chain],
    False: [fallacies.descendant_forgotten, fallacies.shortest_path_only],
}


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(6, 12, "Nodes in the graph")] = 7,
    statements: Annotated[int, between(2, 6, "Statements to decide")] = 4,
    paths: Annotated[int, between(2, 3, "Paths to check for each statement")] = 2,
    set_size: Annotated[int, between(1, 2, "Nodes on the right of each statement")] = 1,
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
    model: models.Directed = None,
) -> Draft:
    fewest = 3 + paths + set_size
    check_options(nodes >= fewest, f"these paths and set_size need at least {fewest} nodes.")
    if model:
        graph, methods = sparse_dag_of(rng, model), fallacies.D_SEPARATION
        chosen = model_statements(
            rng,
            graph,
            count=statements,
            observed=range(3),
            y_size=set_size,
            fallacies=methods.values(),
        )
        draft = statement_draft(graph, chosen, methods)
        prefer(paths < draft.work / statements < 3 * paths, "the work is about the same for all")
        return draft
    graph = random_dag(rng, nodes, edges=nodes + paths - 2)
    require(
        any(len(graph.parents[node]) > 1 and graph.children[node] for node in graph.nodes),
        "a collider has a descendant",
    )
    ends = ends_with_paths(graph, [paths], range(paths + 1, 3 * paths), set_size)
    chosen = pick_statements(rng, graph, ends, count=statements, observed=(1, 2), traps=TRAPS)
    failures = {
        tuple(fallacies.fails(f, s) for s in chosen) for f in fallacies.D_SEPARATION.values()
    }
    # One false statement has to catch three methods at once; two can tell them apart.
    if sum(not statement.holds for statement in chosen) > 1:
        require(
            len(failures) == len(fallacies.D_SEPARATION), "the wrong methods give different answers"
        )
    return statement_draft(graph, chosen, fallacies.D_SEPARATION)
