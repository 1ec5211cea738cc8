"""Write the joint distribution of a DAG as a product of conditionals.

Some node has several parents, and at least two have an ancestor that is not a parent. On a model,
a second part asks for the marginal of an ancestral set.
"""

from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    Factorisation,
    Rng,
    between,
    check_options,
    models,
    prefer,
    require,
)
from autograder.pgm import random_dag
from autograder.pgm.drawing.model_graphs import dag_of
from autograder.pgm.structure.ancestry import ancestors
from autograder.pgm.structure.orderings import topological_steps


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(5, 12, "Nodes in the graph")] = 6,
    extra_edges: Annotated[int, between(0, 4, "Edges beyond those that connect the graph")] = 2,
    model: models.Directed = None,
) -> Draft:
    check_options(extra_edges <= nodes - 3, f"{nodes} nodes allow {nodes - 3} extra_edges at most.")
    graph = dag_of(model) if model else random_dag(rng, nodes, edges=nodes - 1 + extra_edges)
    require(graph.edges and len(graph.nodes) > 2, "the graph has three nodes and an edge")
    prefer(len(graph.nodes) >= nodes, "there are as many nodes as asked")
    above = {node: ancestors(graph, node) for node in graph.nodes}
    deep = [node for node in graph.nodes if len(above[node]) > len(graph.parents[node])]
    colliders = [node for node in graph.nodes if len(graph.parents[node]) > 1]
    prefer(len(deep) > 1, "two nodes have an ancestor that is not a parent")
    prefer(colliders, "some node has several parents")

    key = tuple((node, tuple(graph.parents[node])) for node in graph.nodes)
    roots = [node for node, parents in key if not parents]
    per_arrow = [(child, (parent,)) for parent, child in graph.edges]
    mistakes = {
        "ancestors-for-parents": tuple(above.items()),
        "root-omitted": tuple(factor for factor in key if factor[1]),
        "arrows-reversed": tuple(graph.children.items()),
        "one-factor-per-arrow": (*[(root, ()) for root in roots], *per_arrow),
    }
    minutes = 0.5 + len(graph.nodes) / 4
    parts = [Ask("factors", Factorisation(key, graph.nodes), mistakes, minutes=minutes)]
    given, kept = {"nodes": graph.nodes, "edges": graph.edges}, []
    if model:
        # Its product is the same for everyone, so each student also gets a marginal of their own.
        order = list(topological_steps(graph, rng.shuffled(graph.nodes)))
        kept = order[: max(2, len(order) - rng.integer(1, 3))]
        given["marginal_of"] = tuple(sorted(kept))
        marginal = tuple(factor for factor in key if factor[0] in kept)
        parts.append(Ask("marginal", Factorisation(marginal, graph.nodes), minutes=minutes))
    return Draft(
        *parts,
        given=given,
        work=len(graph.nodes) + len(graph.edges),
        graph=graph,
        above=above,
        roots=roots,
        deep=[*deep, None][0],
        collider=colliders[0] if colliders else graph.edges[0][1],
        kept=kept,
    )
