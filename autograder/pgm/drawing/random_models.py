"""Random graphs and tables.

Names are dealt at random, and nodes and edges are listed alphabetically, so neither tells anything
about the structure.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise
from math import prod

from autograder.errors import InputError
from autograder.pgm.graphs import DAG, Edge, UndirectedGraph
from autograder.pgm.networks import BayesianNetwork, Variable
from autograder.rng import Rng

NAMES = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # I and O look like digits.


def random_graph(rng: Rng, nodes: int, edges: int) -> UndirectedGraph:
    """A connected undirected graph."""
    pairs = _connected_edges(rng, nodes, edges, max_parents=nodes)
    return UndirectedGraph(NAMES[:nodes], sorted((min(pair), max(pair)) for pair in pairs))


def random_dag(
    rng: Rng, nodes: int, edges: int, max_parents: int = 3, planted: Sequence[Edge] = ()
) -> DAG:
    """A connected DAG. It has the `planted` edges, whose nodes are among `NAMES[:nodes]`."""
    return DAG(NAMES[:nodes], sorted(_connected_edges(rng, nodes, edges, max_parents, planted)))


def _connected_edges(
    rng: Rng, nodes: int, edges: int, max_parents: int, planted: Sequence[Edge] = ()
) -> list[Edge]:
    if not 1 <= nodes <= len(NAMES):
        raise InputError(f"A random graph has 1 to {len(NAMES)} nodes, not {nodes}.")
    most = sum(min(earlier, max_parents) for earlier in range(nodes))
    if not nodes - 1 <= edges <= most:
        raise InputError(
            f"A connected graph on {nodes} nodes has {nodes - 1} to {most} edges here."
        )
    for _ in range(1000):
        order = _random_order(rng, NAMES[:nodes], planted)
        pairs = [pair for pair in combinations(order, 2) if pair not in planted]
        chosen = _spanning([*planted, *rng.shuffled(pairs)], order, edges, max_parents)
        if len(chosen) == edges and chosen[: len(planted)] == list(planted):
            return chosen
    raise InputError(f"Found no graph with {edges} edges and at most {max_parents} parents a node.")


def _random_order(rng: Rng, nodes: Sequence[str], planted: Sequence[Edge]) -> list[str]:
    """An order in which the planted edges point forward."""
    waiting, order = rng.shuffled(nodes), list[str]()
    while planted:
        held_back = {child for _, child in planted}
        if not (ready := [node for node in waiting if node not in held_back]):
            raise InputError("The planted edges have a cycle.")
        order.append(ready[0])
        waiting.remove(ready[0])
        planted = [edge for edge in planted if edge[0] != ready[0]]
    return order + waiting


def _spanning(pairs: list[Edge], nodes: list[str], edges: int, max_parents: int) -> list[Edge]:
    """Kruskal's algorithm, but the first few pairs that close a cycle stay.

    It falls short when the limit on parents shuts a node out.
    """
    component = {node: [node] for node in nodes}
    parents = dict.fromkeys(nodes, 0)
    chosen: list[Edge] = []
    spare = edges - (len(nodes) - 1)
    for parent, child in pairs:
        one, other = component[parent], component[child]
        if parents[child] == max_parents or (one is other and not spare):
            continue
        if one is other:
            spare -= 1
        else:
            one += other
            for node in other:
                component[node] = one
        parents[child] += 1
        chosen.append((parent, child))
        if len(chosen) == edges:
            break
    return chosen


def random_network(
    rng: Rng, graph: DAG, states: int | Mapping[str, int] = 2, steps: int = 10
) -> BayesianNetwork:
    """Tables in multiples of `1 / steps`, with no zero and, where possible, no two rows alike."""
    counts = dict.fromkeys(graph.nodes, states) if isinstance(states, int) else states
    variables = []
    for node in graph.topological_order:
        rows = _distributions(counts[node], steps)
        needed = prod(counts[parent] for parent in graph.parents[node])
        table = rng.sample(rows * -(-needed // len(rows)), needed)
        names = [str(state) for state in range(counts[node])]
        variables.append(Variable(node, names, graph.parents[node], table))
    return BayesianNetwork(variables)


@cache
def _distributions(states: int, steps: int) -> list[list[Fraction]]:
    return [
        [Fraction(high - low, steps) for low, high in pairwise((0, *cuts, steps))]
        for cuts in combinations(range(1, steps), states - 1)
    ]
