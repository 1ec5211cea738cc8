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
    require,
)
from autograder.pgm import UndirectedGraph, paths_between, random_dag
from autograder.pgm.ancestry import generations
from autograder.pgm.orderings import DirectedGraph, topological_steps
from autograder.pgm.random_models import NAMES

Change = Literal["either", "added", "reversed"]


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(6, 10, "Nodes in the graph")] = 7,
    cycle_length: Annotated[int, between(4, 6, "Nodes on the cycle")] = 4,
    change: Annotated[Change, described("What happens to the arrow that closes it")] = "either",
) -> Draft:
    check_options(cycle_length < nodes, "cycle_length must be less than nodes.")
    reverse = rng.steady().coin() if change == "either" else change == "reversed"
    *cycle, spare = rng.sample(NAMES[:nodes], cycle_length + 1)
    first, last, skipped = cycle[0], cycle[-1], rng.integer(1, cycle_length - 2)
    way = rng.choice([1, -1])
    detour = [(cycle[skipped + side], spare)[::way] for side in (-1, 1)]
    planted = [*pairwise(cycle), *detour, *[(first, last)] * reverse]
    graph = random_dag(rng, nodes, nodes + 1 + reverse, planted=[(a, b) for a, b in planted])
    require(reverse or last not in graph.children[first], "the added arrow is new")
    roots = [node for node in graph.nodes if not graph.parents[node]]
    layers = [roots, *generations(graph.children, roots)]
    depth = {node: number for number, layer in enumerate(layers) for node in layer}
    early = [(parent, child) for parent, child in graph.edges if depth[parent] > depth[child]]
    require(early, "a breadth-first search meets a child before its parent")
    paths = [path for path in paths_between(graph, [first], [last]) if len(path.nodes) > 2]
    route, *others = [path for path in paths if path.is_directed]
    require(not others, "there is one cycle")
    steps = topological_steps(graph, graph.nodes)
    order = tuple(steps)
    require(order != graph.nodes, "the alphabet is not an answer")

    edges = tuple(sorted({*graph.edges, (last, first)} - {(first, last)}))
    wrong_order = {"one-parent-enough": tuple(chain(*layers)), "arrows-reversed": order[::-1]}
    loops = [path.nodes[::way] for path in paths if path is not route for way in (1, -1)]
    wrong_cycle = {"directions-ignored": loops, "arrows-reversed": route.nodes[::-1]}
    changed = {"change": "reversed" if reverse else "added", "new_edge": (last, first)}
    return Draft(
        Ask("order", NodeOrder(order, graph.nodes, before=graph.edges), wrong_order),
        Ask("cycle", NodeCycle(route.nodes, graph.nodes, edges), wrong_cycle),
        given={"nodes": graph.nodes, "edges": graph.edges, **changed},
        work=nodes + len(graph.edges) + cycle_length,
        graph=graph,
        changed=DirectedGraph(graph.nodes, edges),
        frame=UndirectedGraph(graph.nodes, sorted(map(sorted, edges))),
        reverse=reverse,
        first=first,
        last=last,
        steps=steps,
        route=route,
        early=early[0],
    )
