"""Write the joint distribution of a DAG as a product of conditionals.

Some node has several parents, and at least two have an ancestor that is not a parent.
"""

from typing import Annotated

from autograder.authoring import Ask, Draft, Factorisation, Rng, between, check_options, require
from autograder.pgm import random_dag
from autograder.pgm.ancestry import ancestors


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(5, 12, "Nodes in the graph")] = 6,
    extra_edges: Annotated[int, between(0, 4, "Edges beyond those that connect the graph")] = 2,
) -> Draft:
    check_options(extra_edges <= nodes - 3, f"{nodes} nodes allow {nodes - 3} extra_edges at most.")
    graph = random_dag(rng, nodes, edges=nodes - 1 + extra_edges)
    above = {node: ancestors(graph, node) for node in graph.nodes}
    deep = [node for node in graph.nodes if len(above[node]) > len(graph.parents[node])]
    colliders = [node for node in graph.nodes if len(graph.parents[node]) > 1]
    require(len(deep) > 1, "two nodes have an ancestor that is not a parent")
    require(colliders, "some node has several parents")

    key = tuple((node, tuple(graph.parents[node])) for node in graph.nodes)
    roots = [node for node, parents in key if not parents]
    per_arrow = [(child, (parent,)) for parent, child in graph.edges]
    mistakes = {
        "ancestors-for-parents": tuple(above.items()),
        "root-omitted": tuple(factor for factor in key if factor[1]),
        "arrows-reversed": tuple(graph.children.items()),
        "one-factor-per-arrow": (*[(root, ()) for root in roots], *per_arrow),
    }
    return Draft(
        Ask("factors", Factorisation(key, graph.nodes), mistakes),
        given={"nodes": graph.nodes, "edges": graph.edges},
        work=nodes + len(graph.edges),
        graph=graph,
        above=above,
        roots=roots,
        deep=deep[0],
        collider=colliders[0],
    )
