"""Rebuild a network in another variable order, and count the parameters that it then needs.

One path joins any two nodes of the original, and the new order costs a fixed number of edges.
"""

from itertools import combinations
from typing import Annotated

from autograder.authoring import (
    Ask,
    Count,
    Draft,
    EdgeSet,
    Rng,
    TableSizes,
    between,
    check_options,
    conventions,
    models,
    prefer,
    require,
)
from autograder.pgm import DAG, UndirectedGraph, open_path, random_dag
from autograder.pgm.drawing.excerpts import cut_down
from autograder.pgm.drawing.model_graphs import dag_of, state_counts
from autograder.pgm.structure.orderings import minimal_imap, oriented
from autograder.pgm.structure.parameters import table_rows, table_sizes


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(5, 7, "Nodes in the graph")] = 5,
    added: Annotated[int, between(1, 3, "Edges that the new order adds")] = 2,
    max_states: Annotated[int, between(3, 5, "Most states that a variable has")] = 3,
    parameters: conventions.Parameters = "free",
    open_paths: conventions.OpenPaths = "open",
    model: models.Directed = None,
) -> Draft:
    check_options(added <= nodes - 3, f"added = {added} needs at least {added + 3} nodes.")
    if model:
        graph = dag_of(cut_down(rng, model, nodes, most=6))
        prefer(len(graph.nodes) >= nodes, "there are as many nodes as asked")
    else:
        graph = random_dag(rng, nodes, edges=nodes - 1, max_parents=2)
    order = rng.shuffled(graph.nodes)
    new, flipped = minimal_imap(graph, order), oriented(graph, order)
    extra = [edge for edge in new.edges if edge not in flipped.edges]
    require(extra, "some order needs more edges than the graph has")
    prefer(len(extra) == added, "the order adds the right number of edges")
    as_chains = minimal_imap(UndirectedGraph(graph.nodes, graph.edges), order)
    wrong = {
        "arrows-only-flipped": flipped,
        "all-predecessors-kept": DAG(graph.nodes, combinations(order, 2)),
        "collider-as-chain": as_chains,
    }
    states = state_counts(rng, model, graph.nodes, max_states)
    free = parameters == "free"
    sizes, before = table_sizes(new, states, free), sum(table_sizes(graph, states, free).values())
    costs = {name: sum(table_sizes(dag, states, free).values()) for name, dag in wrong.items()}
    prefer(len({sum(sizes.values()), *costs.values()}) == 4, "each method has its own count")
    require(sum(sizes.values()) > before, "the new network is larger")

    tests = {}
    for position, node in enumerate(order):
        for other in order[:position]:
            rest = sorted({*order[:position]} - {other})
            tests[other, node] = node, other, rest, open_path(graph, [other], [node], rest)
    wrong_edges = {name: dag.edges for name, dag in wrong.items()}
    given = {"nodes": graph.nodes, "edges": graph.edges, "states": states, "order": order}
    kept = tuple(edge for edge in new.edges if edge not in extra)
    answer = EdgeSet(new.edges, graph.nodes, directed=True, candidates=len(tests), shown=kept)
    size = Count(sum(sizes.values()), TableSizes(dict(states), free))
    return Draft(
        Ask("edges", answer, wrong_edges, minutes=1 + len(tests) / 2),
        Ask("size", size, costs, follows="a", minutes=0.4 * len(order)),
        given={**given, "parameters": parameters},
        work=len(tests) + len(order) + len(new.edges),
        graph=graph,
        new=new,
        order=order,
        extra=extra,
        tests=tests,
        misjudged=min({*new.edges} ^ {*as_chains.edges}, default=None),
        states=states,
        rows=table_rows(new, states),
        sizes=sizes,
        before=before,
    )
