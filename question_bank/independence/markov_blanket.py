"""Find a node's Markov blanket in a directed or an undirected graph.

In a directed graph the node has a parent, a child, a co-parent that is not its neighbour, and a
sibling outside the blanket.
"""

from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    NodeSet,
    Rng,
    between,
    check_options,
    described,
    require,
)
from autograder.pgm import Graph, UndirectedGraph, random_dag
from autograder.pgm.equivalence import skeleton
from autograder.pgm.random_models import NAMES
from autograder.pgm.separators import markov_blanket, siblings


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(7, 12, "Nodes in the graph")] = 9,
    size: Annotated[int, between(3, 6, "Nodes in the blanket")] = 4,
    directed: Annotated[bool, described("Whether the graph is directed")] = True,
) -> Draft:
    check_options(nodes >= size + 4, f"a size of {size} needs at least {size + 4} nodes.")
    x, sibling, parent, child, partner, *spare = rng.shuffled(NAMES[:nodes])
    planted = [(parent, x), (x, child), (parent, sibling), (partner, child if directed else x)]
    for node in spare[: size - 3]:
        planted.append(rng.choice([(node, x), (x, node), *[(node, child)] * directed]))
    dag = random_dag(rng, nodes, edges=nodes + 1, max_parents=size, planted=planted)
    graph: Graph = dag if directed else UndirectedGraph(dag.nodes, skeleton(dag))
    key, near = markov_blanket(graph, x), graph.neighbours[x]
    require(len(key) == size, "the blanket has the size asked for")
    second = {node for neighbour in near for node in graph.neighbours[neighbour]} - {x}
    believed = {"second-neighbours-added": {*near, *second}, "node-itself-included": {*key, x}}
    if directed:
        believed |= {"co-parents-omitted": {*near}, "siblings-added": {*key, *siblings(dag, x)}}
    wrong = {name: tuple(sorted(members)) for name, members in believed.items()}
    require(len(set(wrong.values())) == len(wrong), "each method gives its own set")
    return Draft(
        Ask("blanket", NodeSet(key, graph.nodes), wrong),
        given={"nodes": graph.nodes, "edges": graph.edges, "directed": directed, "x": x},
        work=size,
        graph=graph,
        x=x,
        key=key,
    )
