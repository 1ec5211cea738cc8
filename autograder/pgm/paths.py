"""Paths, and why each is open or blocked.

A path visits no node twice and may run against the arrows. At each inner node it makes a serial
(-> N ->), diverging (<- N ->) or converging (-> N <-) connection. A converging node, or collider,
blocks the path unless it or one of its descendants is observed. Any other node blocks the path
when it is observed. An undirected graph has no colliders, so the same rule gives its separation.

Paths can be exponentially many: this module explains small graphs, and `separation` decides large
ones. Listing gives up with an `InputError` after `MOST_ROUTES` steps.
"""

from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, pairwise
from typing import Literal

from autograder.errors import InputError
from autograder.pgm.graphs import DAG, Graph, Nodes
from autograder.rng import Rng

Connection = Literal["serial", "diverging", "converging", "undirected"]

MOST_ROUTES = 20_000


@dataclass(frozen=True, slots=True)
class Step:
    """What one inner node does to a path."""

    node: str
    connection: Connection
    observed: bool
    observed_descendants: Nodes
    """Given for colliders only."""
    blocks: bool


class Path:
    __slots__ = ("colliders", "graph", "nodes", "noncolliders")

    def __init__(self, graph: Graph, nodes: Sequence[str]) -> None:
        self.graph = graph
        self.nodes: Nodes = tuple(nodes)
        self.colliders: dict[str, frozenset[str]] = {}
        """Each collider, with the nodes that open it when observed."""
        if isinstance(graph, DAG):
            for before, node, after in zip(nodes, nodes[1:], nodes[2:], strict=False):
                if graph.is_collider(before, node, after):
                    self.colliders[node] = frozenset((node, *graph.descendants(node)))
        self.noncolliders = frozenset(nodes[1:-1]).difference(self.colliders)

    def __str__(self) -> str:
        steps = zip(self.arrows, self.nodes[1:], strict=True)
        return self.nodes[0] + "".join(f" {arrow} {node}" for arrow, node in steps)

    def __repr__(self) -> str:
        return f"<Path {self}>"

    @property
    def arrows(self) -> list[str]:
        """`->`, `<-` or `-` for each edge."""
        if not isinstance(self.graph, DAG):
            return ["-"] * (len(self.nodes) - 1)
        parents = self.graph.parents
        return ["->" if one in parents[other] else "<-" for one, other in pairwise(self.nodes)]

    @property
    def is_directed(self) -> bool:
        """Whether all arrows point the same way."""
        return not self.colliders and set(self.arrows) in ({"->"}, {"<-"})

    def is_open(self, observed: Collection[str]) -> bool:
        for openers in self.colliders.values():
            if openers.isdisjoint(observed):
                return False
        return self.noncolliders.isdisjoint(observed)

    def steps(self, observed: Collection[str]) -> list[Step]:
        """The verdict of each inner node."""
        steps = []
        for node, arrows in zip(self.nodes[1:-1], pairwise(self.arrows), strict=True):
            openers = self.colliders.get(node, frozenset())
            below = tuple(other for other in sorted(observed) if other in openers and other != node)
            blocks = openers.isdisjoint(observed) if openers else node in observed
            steps.append(Step(node, _CONNECTIONS[arrows], node in observed, below, blocks))
        return steps


_CONNECTIONS: dict[tuple[str, str], Connection] = {
    ("->", "->"): "serial",
    ("<-", "<-"): "serial",
    ("<-", "->"): "diverging",
    ("->", "<-"): "converging",
    ("-", "-"): "undirected",
}


@dataclass(frozen=True, slots=True)
class Statement:
    """The claim that `observed` separates `x` from `y`, with the paths that settle it."""

    x: Nodes
    y: Nodes
    observed: Nodes
    paths: Sequence[Path]

    @classmethod
    def about(
        cls, graph: Graph, x: Collection[str], y: Collection[str], observed: Collection[str] = ()
    ) -> "Statement":
        check_disjoint(graph, x, y, observed)
        paths = paths_between(graph, x, y)
        return cls(tuple(sorted(x)), tuple(sorted(y)), tuple(sorted(observed)), paths)

    def as_data(self) -> dict[str, Nodes]:
        """The claim alone, without the paths that would settle it."""
        return {"x": self.x, "y": self.y, "observed": self.observed}

    @property
    def open_paths(self) -> list[Path]:
        return [path for path in self.paths if path.is_open(self.observed)]

    @property
    def inner_nodes(self) -> int:
        """How many there are to check, over all the paths."""
        return sum(len(path.nodes) - 2 for path in self.paths)

    @property
    def holds(self) -> bool:
        return not self.open_paths


def check_disjoint(graph: Graph, *groups: Collection[str]) -> None:
    seen: set[str] = set()
    for group in groups:
        graph.check_nodes(group)
        if shared := seen.intersection(group):
            raise InputError(f"{min(shared)!r} has two roles in one statement; give it one.")
        seen.update(group)


def _routes_from(graph: Graph, start: str, stops: Container[str] = ()) -> dict[str, list[Nodes]]:
    """For each node, the paths to it from `start` that do not go past any of the `stops`."""
    neighbours = graph.neighbours
    routes_to: dict[str, list[Nodes]] = {node: [] for node in graph.nodes}
    routes: list[Nodes] = [(start,)]
    for route in islice(routes, MOST_ROUTES):
        for node in neighbours[route[-1]]:
            if node not in route:
                routes_to[node].append(longer := (*route, node))
                if node not in stops:
                    routes.append(longer)
    if len(routes) > MOST_ROUTES:
        raise InputError(
            f"More than {MOST_ROUTES} paths start at {start!r}, which is too many to list. "
            "Use a smaller part of the graph."
        )
    return routes_to


def paths_between(graph: Graph, x: Collection[str], y: Collection[str]) -> list[Path]:
    """All paths from `x` to `y` that touch those sets only at their ends, shortest first.

    The others need no check: an open one contains an open path of this sort.
    """
    check_disjoint(graph, x, y)
    ends = {*x, *y}
    found = [_routes_from(graph, start, ends) for start in x]
    return _shortest_first(graph, [r for routes_to in found for node in y for r in routes_to[node]])


def random_route(rng: Rng, graph: Graph, length: int, tries: int = 12) -> list[str]:
    """The nodes of a path with this many, or of the longest that some random walks find."""
    longest: list[str] = []
    for _ in range(tries):
        route, onward = list[str](), list(graph.nodes)
        while onward and len(route) < length:
            route.append(rng.choice(onward))
            onward = [node for node in graph.neighbours[route[-1]] if node not in route]
        if len(longest := max(longest, route, key=len)) == length:
            break
    return longest


@dataclass(eq=False, slots=True)
class Ends:
    """Two sides of a statement. Most that are found are never used, so paths are made late."""

    graph: Graph
    x: Nodes
    y: Nodes
    routes: list[Nodes]
    _paths: list[Path] | None = None

    @property
    def paths(self) -> list[Path]:
        if self._paths is None:
            self._paths = _shortest_first(self.graph, self.routes)
        return self._paths


def ends_with_paths(
    graph: Graph, paths: Container[int], inner_nodes: Container[int], y_size: int = 1
) -> list[Ends]:
    """Each node `x` and set `y` with no edge between them and this much to check.

    `paths` holds the allowed numbers of paths, `inner_nodes` those of their inner nodes in all.
    """
    found = []
    for x in graph.nodes:
        far = [n for n in graph.nodes if n not in graph.neighbours[x] and n != x]
        if y_size == 1 and not (far := [node for node in far if node > x]):
            continue
        routes_to = _routes_from(graph, x)
        for y in combinations(far, y_size):
            routes = routes_to[y[0]]
            if y_size > 1:
                routes = [r for node in y for r in routes_to[node] if set(y).isdisjoint(r[:-1])]
            if len(routes) in paths and sum(map(len, routes)) - 2 * len(routes) in inner_nodes:
                found.append(Ends(graph, (x,), y, routes))
    return found


def _shortest_first(graph: Graph, routes: Sequence[Nodes]) -> list[Path]:
    return [Path(graph, route) for route in sorted(routes, key=lambda route: (len(route), route))]
