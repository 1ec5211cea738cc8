"""Sets of undirected edges."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from autograder.answers.base import AnswerType, UnreadableError, Verdict
from autograder.answers.nodes import BETWEEN_STEPS, Nodes, listed_nodes, mark_members, unwrapped

Edges = tuple[tuple[str, ...], ...]

_BRACKETED = re.compile(r"(?:frozenset\()?[\[({]([^][(){}]*)[\])}]\)?")


class EdgeSet(AnswerType, frozen=True, tag="edge set"):
    key: Edges
    nodes: Nodes

    shape = "edge set"
    example = 'a list of pairs such as [("X", "Y"), ("Y", "Z")], or [] for none'

    def parse(self, text: str) -> Edges:
        text = unwrapped(text, once=True)
        if _BRACKETED.search(text):
            pieces = _BRACKETED.findall(text)
            if _BRACKETED.sub("", text).strip(" ,;"):
                raise UnreadableError("Expected a list of pairs of nodes.")
        else:
            pieces = re.split("[,;]", text.strip(",; "))
        routes = [listed_nodes(piece, self.nodes, BETWEEN_STEPS) for piece in pieces]
        if routes != [[]] and any(len(route) < 2 for route in routes):
            raise UnreadableError("Expected a list of pairs of nodes.")
        return _ordered(edge for route in routes for edge in pairwise(route))

    def write(self, value: Iterable[Sequence[str]]) -> str:
        return "[" + ", ".join(f'("{a}", "{b}")' for a, b in _ordered(value)) + "]"

    def display(self, value: Edges) -> str:
        return ", ".join(map(" – ".join, value)) or "no edges"

    def details(self) -> Nodes:
        return self.nodes

    def key_value(self) -> Edges:
        return _ordered(self.key)

    def mark(self, value: Edges) -> Verdict:
        possible = len(self.nodes) * (len(self.nodes) - 1) // 2
        given, key = ([" – ".join(edge) for edge in edges] for edges in (value, self.key_value()))
        return mark_members(given, key, possible)


def _ordered(edges: Iterable[Sequence[str]]) -> Edges:
    return tuple(sorted({tuple(sorted(edge)) for edge in edges}))
