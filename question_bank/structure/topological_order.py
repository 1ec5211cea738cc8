"""Give a topological order of a DAG, and a directed cycle once an arrow is added or reversed.

The picture is not drawn in layers, and a loop of the cycle's length runs against an arrow.
"""

from itertools import chain, pairwise
from typing import Annotated, Literal

from autograder.authoring import (
    Ask,
    Draft,
    NodeCycle,
    NodeOrder,
    Rng,
    between,
    check_options,
    described,
    models,
    prefer,
    require,
)
from autograder.pgm import DAG, UndirectedGraph, paths_between, random_dag
from autograder.pgm.drawing.model_graphs import sparse_dag_of
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.structure.ancestry import generations
from autograder.pgm.structure.orderings import DirectedGraph, topological_steps

Change = Literal["either", "added", "reversed"]


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(6, 10, "Nodes in the graph")] = 7,
    cycle_length: Annotated[int, between(4, 6, "Nodes on the cycle")] = 4,
    change: Annotated[Change, described("What happens to the arrow that closes it")] = "either",
    model: models.Directed = None,
) -> Draft:
    check_options(cycle_length < nodes, "cycle_length must be less than nodes.")
    reverse = rng.steady().coin() if change == "either" else change == "reversed"
    if model:
        graph = sparse_dag_of(rng, model)
        first, last = picked(rng, graph, reverse, may_differ=change == "either")
        reverse = last in graph.children[first]
    else:
        graph, first, last = planted_cycle(rng, nodes, cycle_length, reverse)
    roots = [node for node in graph.nodes if not graph.parents[node]]
    layers = [roots, *generations(graph.children, roots)]
    depth = {node: number for number, layer in enumerate(layers) for node in layer}
    early = [(parent, child) for parent, child in graph.edges if depth[parent] > depth[child]]
    prefer(early, "a breadth-first search meets a child before its parent")
    paths = [path for path in paths_between(graph, [first], [last]) if len(path.nodes) > 2]
    route, *others = [path for path in paths if path.is_directed]
    prefer(not others, "there is one cycle")
    prefer(len(route.nodes) == cycle_length, "the cycle is as long as asked")
    steps = topological_steps(graph, graph.nodes)
    order = tuple(steps)
    prefer(order != graph.nodes, "the alphabet is not an answer")

    edges = tuple(sorted({*graph.edges, (last, first)} - {(first, last)}))
    wrong_order = {
        "one-parent-enough": tuple(chain(*layers)) if early else [],
        "arrows-reversed": order[::-1],
    }
    loops = [path.nodes[::way] for path in paths if not path.is_directed for way in (1, -1)]
    wrong_cycle = {"directions-ignored": loops, "arrows-reversed": route.nodes[::-1]}
    changed = {"change": "reversed" if reverse else "added", "new_edge": (last, first)}
    ordered = NodeOrder(order, graph.nodes, before=graph.edges)
    return Draft(
        Ask("order", ordered, wrong_order, minutes=0.5 + len(order) / 5),
        Ask("cycle", NodeCycle(route.nodes, graph.nodes, edges), wrong_cycle, minutes=1.5),
        given={"nodes": graph.nodes, "edges": graph.edges, **changed},
        work=len(graph.nodes) + len(graph.edges) + len(route.nodes),
        graph=graph,
        changed=DirectedGraph(graph.nodes, edges),
        frame=UndirectedGraph(graph.nodes, sorted(map(sorted, edges))),
        reverse=reverse,
        first=first,
        last=last,
        steps=steps,
        route=route,
        is_only_way=not others,
        early=[*early, None][0],
    )


def picked(rng: Rng, graph: DAG, reverse: bool, may_differ: bool) -> tuple[str, str]:
    """The ends of a directed path with an inner node. To be reversed, an arrow has to join them."""
    far = sorted({(a, c) for a, b in graph.edges for c in graph.descendants(b)})
    require(far, "the graph has a directed path through three nodes")
    fitting = [ends for ends in far if (ends in graph.edges) == reverse]
    require(fitting or may_differ, "an arrow can be changed in that way to close a cycle")
    return rng.choice(fitting or far)


def planted_cycle(rng: Rng, nodes: int, cycle_length: int, reverse: bool) -> tuple[DAG, str, str]:
    *cycle, spare = rng.sample(NAMES[:nodes], cycle_length + 1)
    first, last, skipped = cycle[0], cycle[-1], rng.integer(1, cycle_length - 2)
    way = rng.choice([1, -1])
    detour = [(cycle[skipped + side], spare)[::way] for side in (-1, 1)]
    planted = [*pairwise(cycle), *detour, *[(first, last)] * reverse]
    graph = random_dag(rng, nodes, nodes + 1 + reverse, planted=[(a, b) for a, b in planted])
    require(reverse or last not in graph.children[first], "the added arrow is new")
    return graph, first, last
