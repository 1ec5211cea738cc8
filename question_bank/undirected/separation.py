"""Decide whether observed nodes separate two nodes, or sets, of an undirected graph.

The two sides are never adjacent, and the observed nodes always block at least one path.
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
    statement_draft,
)
from autograder.authoring.parts.statements import model_statements
from autograder.pgm import fallacies, random_graph
from autograder.pgm.drawing.excerpts import sparse_excerpt
from autograder.pgm.drawing.model_graphs import FEW_LOOPS, undirected_of
from autograder.pgm.paths import ends_with_paths

MISTAKES = {
    "observed-opens-path": fallacies.observed_opens_path,
    "one-path-checked": fallacies.shortest_path_only,
}
TRAPS = {True: [fallacies.observed_opens_path], False: [fallacies.shortest_path_only]}


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(6, 12, "Nodes in the graph")] = 8,
    statements: Annotated[int, between(2, 6, "Statements to decide")] = 4,
    observed: Annotated[int, between(2, 3, "Observed nodes in each statement")] = 2,
    set_size: Annotated[int, between(1, 2, "Nodes on the right of each statement")] = 1,
    open_paths: conventions.OpenPaths = "open",
    model: models.Undirected = None,
) -> Draft:
    check_options(nodes >= statements + 2, f"{statements} statements need {statements + 2} nodes.")
    fewest = observed + set_size + 3
    check_options(nodes >= fewest, f"these observed and set_size need at least {fewest} nodes.")
    if model:
        graph = undirected_of(sparse_excerpt(rng, model, FEW_LOOPS))
        sizes = range(1, observed + 1)
        chosen = model_statements(
            rng,
            graph,
            count=statements,
            observed=sizes,
            y_size=set_size,
            fallacies=MISTAKES.values(),
        )
        return statement_draft(graph, chosen, MISTAKES)
    cycles = 3 if nodes > 7 else 2
    graph = random_graph(rng, nodes, edges=nodes - 1 + cycles)
    ends = ends_with_paths(graph, (cycles, cycles + 1), range(2 * cycles, 4 * cycles + 1), set_size)
    chosen = pick_statements(rng, graph, ends, count=statements, observed=[observed], traps=TRAPS)
    return statement_draft(graph, chosen, MISTAKES)
