"""Paths, and why each is open or blocked.

A path visits no node twice and may run against the arrows. At each inner node it makes a serial
(-> N ->), diverging (<- N ->) or converging (-> N <-) connection. A converging node, or collider,
blocks the path unless it or one of its descendants is observed. Any other node blocks the path
when it is observed. An undirected graph has no colliders, so the same rule gives its separation.

Paths can be exponentially many: this module explains small graphs, and `separation` decides large
ones. Listing gives up with an `InputError` after `MOST_ROUTES` steps.
"""

from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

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
        return not any(path.is_open(self.observed) for path in self.paths)


def check_disjoint(graph: Graph, *groups: Collection[str]) -> None:
    seen: set[str] = set()
    for group in groups:
        graph.check_nodes(group)
        if shared := seen.intersection(group):
            raise InputError(f"{min(shared)!r} has two roles in one statement; give it one.")
        seen.update(group)


def _routes_from(graph: Graph, start: str, stops: Container[str] = ()) -> Iterator[Nodes]:
    """The nodes of every path that begins at `start` and does not go past any of the `stops`."""
    unfinished: list[Nodes] = [(start,)]
    for _ in range(MOST_ROUTES):
        route = unfinished.pop()
        yield route
        if len(route) == 1 or route[-1] not in stops:
            for node in graph.neighbours[route[-1]]:
                if node not in route:
                    unfinished.append((*route, node))
        if not unfinished:
            return
    raise InputError(
        f"More than {MOST_ROUTES} paths start at {start!r}, which is too many to list. "
        "Use a smaller part of the graph."
    )


def paths_between(graph: Graph, x: Collection[str], y: Collection[str]) -> list[Path]:
    """All paths from `x` to `y` that touch those sets only at their ends, shortest first.

    The others need no check: an open one contains an open path of this sort.
    """
    check_disjoint(graph, x, y)
    ends = {*x, *y}
    routes = [route for start in x for route in _routes_from(graph, start, ends) if route[-1] in y]
    return _shortest_first(graph, routes)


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


class Ends(NamedTuple):
    x: Nodes
    y: Nodes
    paths: list[Path]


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
        routes_to: dict[str, list[Nodes]] = {node: [] for node in graph.nodes}
        for route in _routes_from(graph, x):
            routes_to[route[-1]].append(route)
        for y in combinations(far, y_size):
            routes = routes_to[y[0]]
            if y_size > 1:
                routes = [r for node in y for r in routes_to[node] if set(y).isdisjoint(r[:-1])]
            if len(routes) in paths and sum([len(route) - 2 for route in routes]) in inner_nodes:
                found.append(Ends((x,), y, _shortest_first(graph, routes)))
    return found


def _shortest_first(graph: Graph, routes: Sequence[Nodes]) -> list[Path]:
    return [Path(graph, route) for route in sorted(routes, key=lambda route: (len(route), route))]
