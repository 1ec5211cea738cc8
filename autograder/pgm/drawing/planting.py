"""Structure to plant in a random DAG, where chance would seldom supply it."""

from collections.abc import Collection, Sequence
from itertools import combinations, pairwise

from autograder.pgm.drawing.random_models import NAMES, random_dag
from autograder.pgm.graphs import DAG, Edge
from autograder.rng import Rng


def meeting(route: list[str], collider: str) -> list[Edge]:
    """Arrows along the route, from both of its ends to the collider."""
    position = route.index(collider)
    return [*pairwise(route[: position + 1]), *pairwise(route[: position - 1 : -1])]


def passing(rng: Rng, route: list[str]) -> list[Edge]:
    """Arrows along the route that make no collider. The last one points at its end."""
    source = rng.below(len(route) - 1)
    return [*pairwise(route[source::-1]), *pairwise(route[source:])]


def winding(rng: Rng, route: list[str]) -> list[Edge]:
    """Arrows that make each inner node serial, diverging or converging with equal chance."""
    inner = route[1:-1]
    turns = rng.sample(inner, (2 * len(inner) + rng.below(3)) // 3)
    forward, edges = rng.coin(), []
    for one, other in pairwise(route):
        forward ^= one in turns
        edges.append((one, other) if forward else (other, one))
    return edges


def crossed_routes(rng: Rng, nodes: int, open_routes: int) -> tuple[DAG, str, str]:
    """A DAG and two of its nodes, joined by some routes without a collider and by one with.

    A further path branches off the first route. The nodes left over hang off these.
    """
    x, y, collider, parent, branch, *spare = rng.shuffled(NAMES[:nodes])
    inner = [[spare.pop()] for _ in range(open_routes)]
    inner[0].append(spare.pop())
    if spare and rng.coin():
        rng.choice(inner).append(spare.pop())
    planted = [edge for route in inner for edge in passing(rng, [x, *route, y])]
    planted += [(x, collider), (rng.choice([y, parent]), collider), (parent, y)]
    planted += [(branch, rng.choice(inner[0])), (branch, rng.choice([x, y]))]
    graph = random_dag(rng, nodes, nodes + open_routes, open_routes + 3, planted)
    return graph, min(x, y), max(x, y)


def dag_without(rng: Rng, nodes: Sequence[str], gaps: Collection[Edge]) -> DAG:
    """A DAG with an edge between every two nodes but for these pairs."""
    pairs = combinations(rng.shuffled(nodes), 2)
    return DAG(nodes, sorted(p for p in pairs if p not in gaps and p[::-1] not in gaps))
