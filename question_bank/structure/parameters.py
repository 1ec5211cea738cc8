"""Count the free parameters of a network, of the full joint table and of the empty graph.

The numbers of states are mixed, and some node has two parents.
"""

from math import prod
from typing import Annotated

from autograder.authoring import Ask, Count, Draft, Rng, between, require
from autograder.pgm import random_dag
from autograder.pgm.parameters import free_parameters, table_rows


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(4, 10, "Nodes in the graph")] = 5,
    max_states: Annotated[int, between(3, 9, "Most states that a variable has")] = 5,
    max_parents: Annotated[int, between(2, 4, "Most parents that a node has")] = 2,
) -> Draft:
    graph = random_dag(rng, nodes, edges=nodes, max_parents=max_parents)
    states = {node: rng.integer(2, max_states) for node in graph.nodes}
    require(len(set(states.values())) > 1, "the numbers of states are mixed")
    rows = table_rows(graph, states)
    parent_states = {node: [states[parent] for parent in graph.parents[node]] for node in states}
    added = {node: sum(parent_states[node]) or 1 for node in states}

    free = free_parameters(graph, states)
    entries, all_states = prod(states.values()), sum(states.values())
    mistakes = {
        "entries-counted": sum(rows[node] * states[node] for node in states),
        "parent-states-added": sum(added[node] * (states[node] - 1) for node in states),
    }
    require(len({free, *mistakes.values()}) == 3, "each method has its own count")
    require(free < entries - 1, "the network is smaller than the full table")
    wrong_table = {
        "minus-one-forgotten": entries,
        "one-less-each": prod(count - 1 for count in states.values()),
    }
    return Draft(
        Ask("network", Count(free), mistakes),
        Ask("table", Count(entries - 1), wrong_table),
        Ask("empty", Count(all_states - nodes), {"entries-counted": all_states}),
        given={"nodes": graph.nodes, "edges": graph.edges, "states": states},
        work=len(graph.nodes) + len(graph.edges),
        graph=graph,
        states=states,
        less_one=[count - 1 for count in states.values()],
        per_node=[rows[node] * (states[node] - 1) for node in states],
        parent_states=parent_states,
        rows=rows,
        added=added,
        entries=entries,
    )
