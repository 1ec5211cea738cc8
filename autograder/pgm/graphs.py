"""Directed acyclic and undirected graphs.

Every method returns nodes in the graph's own order, never a set's, so that no draw and no output
follows the hash seed.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import ClassVar

from autograder.errors import InputError, unknown

Nodes = tuple[str, ...]
Edge = tuple[str, str]


def reachable(start: Collection[str], following: Mapping[str, Sequence[str]]) -> set[str]:
    """The start and all that follows from it. A set, so only for tests of membership."""
    reached, frontier = set(start), list(start)
    for node in frontier:
        for other in following[node]:
            if other not in reached:
                reached.add(other)
                frontier.append(other)
    return reached


class Graph:
    """What the two types of graph share."""

    directed: ClassVar[bool]

    def __init__(self, nodes: Iterable[str], edges: Iterable[Sequence[str]] = ()) -> None:
        self.nodes: Nodes = tuple(nodes)
        self.edges: tuple[Edge, ...] = tuple([(tail, head) for tail, head in edges])
        self.neighbours: dict[str, list[str]] = {node: [] for node in self.nodes}
        neighbours = self.neighbours
        if len(neighbours) < len(self.nodes):
            repeated = next(node for node, count in Counter(self.nodes).items() if count > 1)
            raise InputError(f"The node {repeated!r} is listed twice.")
        joined: set[Edge] = set()
        for edge in self.edges:
            tail, head = edge
            if tail not in neighbours or head not in neighbours:
                self.check_nodes(edge)
            if tail == head:
                raise InputError(f"An edge joins {tail!r} to itself.")
            if edge in joined or (head, tail) in joined:
                raise InputError(f"Two edges join {tail!r} and {head!r}.")
            joined.add(edge)
            neighbours[tail].append(head)
            neighbours[head].append(tail)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.nodes)}, {list(self.edges)})"

    def check_nodes(self, nodes: Iterable[str]) -> None:
        if isinstance(nodes, str):
            raise InputError(f"Give a collection of nodes, such as [{nodes!r}], not a string.")
        for node in nodes:
            if node not in self.neighbours:
                raise InputError(unknown("node", node, self.nodes))

    def component(self, nodes: Collection[str], without: Collection[str] = ()) -> Nodes:
        """All that can be reached from the nodes, along or against edges, avoiding `without`."""
        return self._reach(nodes, {**self.neighbours, **dict.fromkeys(without, ())}, without)

    def _reach(
        self,
        start: Collection[str],
        following: Mapping[str, Sequence[str]],
        excluded: Collection[str] = (),
    ) -> Nodes:
        self.check_nodes(start)
        reached = reachable(start, following).difference(excluded)
        return tuple(sorted(reached, key=self._position.__getitem__))

    @cached_property
    def _position(self) -> dict[str, int]:
        return {node: position for position, node in enumerate(self.nodes)}


class UndirectedGraph(Graph):
    directed = False


class DAG(Graph):
    """A directed acyclic graph. Edges are pairs, parent first."""

    directed = True

    def __init__(self, nodes: Iterable[str], edges: Iterable[Sequence[str]] = ()) -> None:
        super().__init__(nodes, edges)
        self.parents: dict[str, list[str]] = {node: [] for node in self.nodes}
        self.children: dict[str, list[str]] = {node: [] for node in self.nodes}
        for parent, child in self.edges:
            self.parents[child].append(parent)
            self.children[parent].append(child)
        self._descendants: dict[str, Nodes] = {}
        self.topological_order = self._sort()

    def _sort(self) -> Nodes:
        # Kahn's algorithm. graphlib is several times slower, and drawing builds many DAGs.
        waiting = {node: len(parents) for node, parents in self.parents.items()}
        order = [node for node in self.nodes if not waiting[node]]
        for node in order:
            for child in self.children[node]:
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        if len(order) < len(self.nodes):
            try:
                TopologicalSorter(self.parents).prepare()
            except CycleError as error:
                raise InputError(f"The graph has a cycle: {' -> '.join(error.args[1])}.") from None
        return tuple(order)

    def is_collider(self, before: str, node: str, after: str) -> bool:
        """Whether both edges of `before - node - after` point at `node`."""
        parents = self.parents[node]
        return before in parents and after in parents

    def ancestral_set(self, nodes: Collection[str]) -> Nodes:
        """The nodes and all their ancestors."""
        return self._reach(nodes, self.parents)

    def moral_graph(self) -> UndirectedGraph:
        """The edges without their arrows, and one between every two parents of a child."""
        marriages = [pair for parents in self.parents.values() for pair in combinations(parents, 2)]
        edges = {(min(edge), max(edge)) for edge in [*self.edges, *marriages]}
        return UndirectedGraph(self.nodes, sorted(edges))

    def descendants(self, node: str) -> Nodes:
        """Children, their children and so on; not the node itself."""
        if node not in self._descendants:
            self._descendants[node] = self._reach([node], self.children, excluded=[node])
        return self._descendants[node]
