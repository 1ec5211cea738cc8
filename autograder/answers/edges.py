"""Sets of edges, and sets of sets of nodes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from autograder.answers.base import UnreadableError, Verdict, unquoted
from autograder.answers.names import BETWEEN_STEPS, Nodes, masked
from autograder.answers.nodes import OfNodes, listed_nodes, mark_members, python_list, unwrapped

Groups = tuple[Nodes, ...]

_BRACKETED = re.compile(r"(?:(?:frozen)?set\()?[\[({]([^][(){}]*)[\])}]\)?")
_ARROW = re.compile(r"<-+|←|-*>|→|-+")


def _groups(text: str, nodes: Nodes) -> Sequence[tuple[str, Nodes]]:
    """Each group of nodes, in brackets or else between commas, with its text."""
    text = masked(text, nodes)
    inner = unwrapped(text, once=True)
    if _BRACKETED.search(inner):
        if _BRACKETED.sub("", inner).strip(" ,;"):
            raise UnreadableError("Expected a list of groups of nodes.")
        pieces = _BRACKETED.findall(inner)
    else:
        pieces = re.split(
            ";" if ";" in inner and "-" not in inner else r"[,;]| and ", inner.strip(",; ")
        )
    is_member = pieces != [unquoted(text)]
    groups = [(piece, listed_nodes(piece, nodes, BETWEEN_STEPS, is_member)) for piece in pieces]
    flat = inner != text and pieces == inner.split(",")
    if flat and all(len(group) == 1 for _, group in groups):
        return [(inner, tuple(node for _, (node,) in groups))]  # One group, as in (A, B).
    return [] if [group for _, group in groups] == [()] else groups


@lru_cache(maxsize=256)
def _edges(text: str, nodes: Nodes) -> Groups:
    edges = []
    for piece, route in _groups(text, nodes):
        arrows = _ARROW.findall(piece)
        backward = [arrow[0] in "<←" for arrow in arrows]
        if len(route) < 2 or (len(route) > 2 and len(arrows) < len(route) - 1):
            raise UnreadableError("Expected a list of pairs of nodes.")
        if any(backward) and len(arrows) != len(route) - 1:
            raise UnreadableError("Expected one arrow between every two nodes.")
        for n, edge in enumerate(pairwise(route)):
            edges.append(edge[::-1] if any(backward) and backward[n] else edge)
    return tuple(edges)


class EdgeSet(OfNodes, frozen=True, tag="edge set"):
    key: Groups
    nodes: Nodes
    directed: bool = False
    alternatives: tuple[Groups, ...] = ()
    """Other right answers."""
    candidates: int = 0
    """How many edges there are to choose among, if not all pairs of nodes."""

    @property
    def shape(self) -> str:  # type: ignore[override]
        return "arrow set" if self.directed else "edge set"

    @property
    def example(self) -> str:  # type: ignore[override]
        pairs = "(parent, child) pairs" if self.directed else "pairs"
        sample = "[(7, 8), (8, 9)]" if "".join(self.nodes).isdigit() else '[("X", "Y"), ("Y", "Z")]'
        return f"a list of {pairs} such as {sample}, or [] for none"

    def parse(self, text: str) -> Groups:
        return self._ordered(_edges(text, self.nodes))

    def _ordered(self, edges: Iterable[Sequence[str]]) -> Groups:
        return tuple(sorted({tuple(edge if self.directed else sorted(edge)) for edge in edges}))

    def _named(self, edges: Iterable[Sequence[str]]) -> list[str]:
        return [(" → " if self.directed else " – ").join(edge) for edge in self._ordered(edges)]

    def write(self, value: Iterable[Sequence[str]]) -> str:
        return "[" + ", ".join(f"({python_list(e)[1:-1]})" for e in self._ordered(value)) + "]"

    def display(self, value: Groups) -> str:
        return ", ".join(self._named(value)) or "no edges"

    def key_value(self) -> Groups:
        return self._ordered(self.key)

    def is_unique(self) -> bool:
        return not self.alternatives

    def mark(self, value: Groups) -> Verdict:
        possible = len(self.nodes) * (len(self.nodes) - 1) // (1 if self.directed else 2)
        keys = [self._named(key) for key in (self.key, *self.alternatives)]
        return mark_members(self._named(value), keys, self.candidates or possible)


class SetOfSets(OfNodes, frozen=True, tag="set of sets"):
    key: Groups
    nodes: Nodes

    shape = "set of sets"
    example = 'a list of sets such as [{"X", "Y"}, {"Y", "Z"}]'

    def parse(self, text: str) -> Groups:
        groups = [group for _, group in _groups(text, self.nodes)]
        if (
            len(groups) > 1
            and all(len(group) == 1 for group in groups)
            and not _BRACKETED.search(text)
        ):
            raise UnreadableError("Put each set in brackets of its own.")
        return _sorted_sets(groups)

    def write(self, value: Iterable[Sequence[str]]) -> str:
        return "[" + ", ".join(map(python_list, _sorted_sets(value))) + "]"

    def display(self, value: Groups) -> str:
        return ", ".join(_named_sets(value)) or "no sets"

    def key_value(self) -> Groups:
        return _sorted_sets(self.key)

    def mark(self, value: Groups) -> Verdict:
        return mark_members(_named_sets(value), [_named_sets(self.key)], 2 ** len(self.nodes))


def _sorted_sets(groups: Iterable[Sequence[str]]) -> Groups:
    return tuple(sorted({tuple(sorted(set(group))) for group in groups if group}))


def _named_sets(groups: Groups) -> list[str]:
    return [f"{{{', '.join(group)}}}" for group in _sorted_sets(groups)]
