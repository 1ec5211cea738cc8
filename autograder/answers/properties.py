"""What a set has to achieve. An answer that fails earns nothing, however near it is to a key.

Each `judge` is called only for an answer that is none of the right ones.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import ClassVar

from msgspec import Struct

from autograder.answers.base import HALF, RIGHT, WRONG, Verdict
from autograder.answers.names import Nodes

Edges = Sequence[Sequence[str]]

_FOR_EVERYTHING = Fraction(1, 4)


class Route(Struct, frozen=True, gc=False, array_like=True):
    """A path between the two nodes that are to be separated."""

    text: str
    blockers: Nodes
    openers: tuple[Nodes, ...]
    """For each collider, the nodes that open it."""

    def is_open(self, observed: Collection[str]) -> bool:
        is_blocked = any(node in observed for node in self.blockers)
        return not is_blocked and all(not {*nodes}.isdisjoint(observed) for nodes in self.openers)


class Separates(Struct, frozen=True, gc=False, tag="separates"):
    ends: Nodes
    routes: tuple[Route, ...]

    rule: ClassVar[str] = "half for a larger set that separates, otherwise 0"

    def judge(self, given: Nodes, nodes: Nodes) -> Verdict:
        if named := [end for end in self.ends if end in given]:
            return WRONG._replace(remark=f"{named[0]} is one of the nodes to be separated.")
        if route := next((route for route in self.routes if route.is_open(given)), None):
            return WRONG._replace(remark=f"It leaves the path {route.text} open.")
        credit = _FOR_EVERYTHING if len(given) + len(self.ends) == len(nodes) else HALF
        return Verdict(credit, "It separates them, but fewer nodes would.")


class Exactly(Struct, frozen=True, gc=False, tag="exactly"):
    """No set has the property but the right answers."""

    rule: ClassVar[str] = "all or nothing"

    def judge(self, given: Nodes, nodes: Nodes) -> Verdict:
        return WRONG


class Triangulates(Struct, frozen=True, gc=False, tag="triangulates"):
    edges: tuple[Nodes, ...]
    """Those that the graph has."""

    rule: ClassVar[str] = "half for more chords that leave no chordless cycle, otherwise 0"

    def judge(self, given: Edges, nodes: Nodes, right: Iterable[Edges]) -> Verdict:
        old = set(map(frozenset, self.edges))
        chords = set(map(frozenset, given)) - old
        if cycle := _chordless_cycle(_neighbours(nodes, [*self.edges, *given])):
            return WRONG._replace(remark=f"The cycle {_round_trip(cycle)} still has no chord.")
        if any(chords == set(map(frozenset, key)) for key in right):
            return RIGHT  # The student has listed the graph's own edges too.
        credit = _FOR_EVERYTHING if len(chords | old) >= comb(len(nodes), 2) else HALF
        return Verdict(credit, "The graph is then triangulated, but not every chord is needed.")


class JoinsCliques(Struct, frozen=True, gc=False, tag="joins cliques"):
    """The links form a junction tree."""

    cliques: dict[str, Nodes]

    rule: ClassVar[str] = "all or nothing"

    def judge(self, given: Edges, nodes: Nodes, right: Iterable[Edges]) -> Verdict:
        return WRONG._replace(remark=self._fault(_neighbours(nodes, given)))

    def _fault(self, links: Mapping[str, set[str]]) -> str:
        for clique, linked in links.items():
            for one, other in combinations(sorted(linked), 2):
                if way := _way(links, one, other, {clique}):
                    return f"It is not a tree: it has the cycle {_round_trip((clique, *way))}."
        for one, other in combinations(self.cliques, 2):
            if not (way := _way(links, one, other, ())):
                return f"It is not a tree: nothing links clique {one} to clique {other}."
            for node in sorted({*self.cliques[one]} & {*self.cliques[other]}):
                if lacking := [clique for clique in way if node not in self.cliques[clique]]:
                    return (
                        f"{node} is in cliques {one} and {other}, "
                        f"but not in clique {lacking[0]}, which lies between them."
                    )
        return ""


def _neighbours(nodes: Nodes, edges: Edges) -> dict[str, set[str]]:
    neighbours: dict[str, set[str]] = {node: set() for node in sorted(nodes)}
    for one, other in (edge for edge in edges if edge[0] != edge[1]):
        neighbours[one].add(other)
        neighbours[other].add(one)
    return neighbours


def _way(
    neighbours: Mapping[str, set[str]], start: str, end: str, avoided: Collection[str]
) -> Nodes:
    """A shortest path, or none."""
    ways: list[Nodes] = [(start,)]
    seen = {start, *avoided}
    for way in ways:
        if way[-1] == end:
            return way
        onward = sorted(neighbours[way[-1]] - seen)
        seen.update(onward)
        ways += [(*way, node) for node in onward]
    return ()


def _chordless_cycle(neighbours: Mapping[str, set[str]]) -> Nodes:
    for node, near in neighbours.items():
        for one, other in combinations(sorted(near), 2):
            way = _way(neighbours, one, other, {node, *near} - {one, other})
            if len(way) > 2:
                return (node, *way)
    return ()


def _round_trip(cycle: Nodes) -> str:
    return " – ".join((*cycle, cycle[0]))
