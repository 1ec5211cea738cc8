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
    models,
    prefer,
    require,
)
from autograder.pgm import DAG, Graph, UndirectedGraph, random_dag
from autograder.pgm.drawing.model_graphs import dag_of, undirected_of
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.structure.equivalence import skeleton
from autograder.pgm.structure.separators import markov_blanket, siblings


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(7, 12, "Nodes in the graph")] = 9,
    size: Annotated[int, between(3, 6, "Nodes in the blanket")] = 4,
    directed: Annotated[bool, described("Whether the graph is directed")] = True,
    model: models.AnyGraph = None,
) -> Draft:
    check_options(nodes >= size + 4, f"a size of {size} needs at least {size + 4} nodes.")
    if model:
        directed = directed and model.graph.directed
        graph: Graph = dag_of(model) if directed else undirected_of(model)
        x = rng.choice(graph.nodes)
    else:
        graph, x = planted_blanket(rng, nodes, size, directed)
    key, near = markov_blanket(graph, x), graph.neighbours[x]
    require(key, "some node has a neighbour")
    # Few nodes of a model would meet every wish, and all students would be asked about those.
    leeway = 0 if not model else 1 if len(graph.nodes) >= size + 4 else size
    prefer(abs(len(key) - size) <= leeway, "the blanket has the size asked for")
    second = {node for neighbour in near for node in graph.neighbours[neighbour]} - {x}
    believed = {"second-neighbours-added": {*near, *second}, "node-itself-included": {*key, x}}
    if isinstance(graph, DAG):
        prefer(len(key) > len(near), "there is a co-parent")
        believed |= {"co-parents-omitted": {*near}, "siblings-added": {*key, *siblings(graph, x)}}
    wrong = {name: tuple(sorted(members)) for name, members in believed.items()}
    if model:
        wrong = {name: members for name, members in wrong.items() if members != key}
    else:
        require(len(set(wrong.values())) == len(wrong), "each method gives its own set")
    candidates = tuple(node for node in graph.nodes if node != x)
    answer = NodeSet(key, graph.nodes, candidates=candidates)
    return Draft(
        Ask("blanket", answer, wrong, minutes=2 if directed else 1),
        given={"nodes": graph.nodes, "edges": graph.edges, "directed": directed, "x": x},
        work=size,
        graph=graph,
        x=x,
        key=key,
        directed=directed,
    )


def planted_blanket(rng: Rng, nodes: int, size: int, directed: bool) -> tuple[Graph, str]:
    x, sibling, parent, child, partner, *spare = rng.shuffled(NAMES[:nodes])
    planted = [(parent, x), (x, child), (parent, sibling), (partner, child if directed else x)]
    for node in spare[: size - 3]:
        planted.append(rng.choice([(node, x), (x, node), *[(node, child)] * directed]))
    dag = random_dag(rng, nodes, edges=nodes + 1, max_parents=size, planted=planted)
    return dag if directed else UndirectedGraph(dag.nodes, skeleton(dag)), x
