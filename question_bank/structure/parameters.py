"""Count the parameters of a network, of the full joint table and of the empty graph.

The numbers of states are mixed, and some node has two parents. On a model, a fourth part gives one
variable more states.
"""

from math import prod
from typing import Annotated

from autograder.authoring import (
    Ask,
    Count,
    Draft,
    Rng,
    between,
    conventions,
    models,
    prefer,
)
from autograder.pgm import random_dag
from autograder.pgm.drawing.model_graphs import dag_of, state_counts
from autograder.pgm.structure.parameters import table_rows, table_sizes

OTHER_OPTIONS = ["free-parameters-counted"]


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(4, 10, "Nodes in the graph")] = 5,
    max_states: Annotated[int, between(3, 9, "Most states that a variable has")] = 5,
    max_parents: Annotated[int, between(2, 4, "Most parents that a node has")] = 2,
    parameters: conventions.Parameters = "free",
    model: models.Directed = None,
) -> Draft:
    graph = dag_of(model) if model else random_dag(rng, nodes, edges=nodes, max_parents=max_parents)
    states = state_counts(rng, model, graph.nodes, max_states)
    prefer(len(graph.nodes) >= nodes, "there are as many nodes as asked")
    prefer(len(set(states.values())) > 1, "the numbers of states are mixed")
    rows = table_rows(graph, states)
    parent_states = {node: [states[parent] for parent in graph.parents[node]] for node in states}
    added = {node: sum(parent_states[node]) or 1 for node in states}

    free = parameters == "free"
    in_row = {node: count - free for node, count in states.items()}
    per_node = list(table_sizes(graph, states, free).values())
    other = "entries-counted" if free else "free-parameters-counted"
    mistakes = {
        other: sum(table_sizes(graph, states, not free).values()),
        "parent-states-added": sum(added[node] * in_row[node] for node in states),
    }
    size, entries, all_states = sum(per_node), prod(states.values()), sum(states.values())
    prefer(len({size, *mistakes.values()}) == 3, "each method has its own count")
    prefer(size < entries - free, "the network is smaller than the full table")
    less_one = [count - 1 for count in states.values()]
    given = {"nodes": graph.nodes, "edges": graph.edges, "states": states}
    # A model's own counts are the same for everyone, so each student also gets a change to them.
    node = rng.choice(graph.nodes) if model else None
    changed = {node: states[node] + rng.integer(1, 3)} if node else {}
    given |= {"changed_states": changed} if changed else {}
    after = table_sizes(graph, states | changed, free)
    if free:
        wrong_table = {"minus-one-forgotten": entries, "one-less-each": prod(less_one)}
    else:
        wrong_table = {other: entries - 1}
    wrong_empty = {other: all_states if free else sum(less_one)}
    return Draft(
        Ask("network", Count(size), mistakes, minutes=1 + 0.4 * len(states)),
        Ask("table", Count(entries - free), wrong_table, minutes=len(states) / 5),
        Ask("empty", Count(sum(in_row.values())), wrong_empty, minutes=len(states) / 10),
        *[Ask("changed", Count(sum(after.values())), minutes=1.5)] * bool(changed),
        given=given if free else {**given, "parameters": parameters},
        work=len(graph.nodes) + len(graph.edges),
        graph=graph,
        states=states,
        free=free,
        in_row=in_row,
        less_one=less_one,
        per_node=per_node,
        parent_states=parent_states,
        rows=rows,
        added=added,
        entries=entries,
        changed=changed,
        after=after,
    )
