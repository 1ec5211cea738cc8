"""Sets of nodes and paths."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any, ClassVar

from msgspec import UNSET, UnsetType

from autograder.answers.base import RIGHT, WRONG, AnswerType, UnreadableError, Verdict, tidied
from autograder.answers.groups import Group, grouped, resembles_nodes, slashes_as_commas
from autograder.answers.members import is_near, mark_members
from autograder.answers.names import Nodes, spellings
from autograder.answers.properties import Exactly, Separates
from autograder.answers.remarks import Remark
from autograder.answers.routes import is_in_pieces, one_list, steps_of, walk

_PLACING = {"of", "at", "by", "for", "given", "separate", "separates", "blocks"}
_RELATIVES = re.compile(r"(?i)\b(?:co-?)?(?:parents?|child(?:ren)?|spouses?) ?: ")
_BY_WAY_OF = (
    (r"(?i)^(?:from )?(\S+) to (\S+?),? (?:via|through) (.+?)\.?$", r"\1, \3, \2"),
    (r"(?i)^(?:from )?(\S+) (?:via|through) (.+) to (\S+)$", r"\1, \2, \3"),
)


def python_list(nodes: Sequence[str]) -> str:
    return json.dumps(nodes, ensure_ascii=False)


def _leaves(value: Sequence[Any]) -> Iterator[str]:
    for member in value:
        yield from [member] if isinstance(member, str) else _leaves(member)


class OfNodes(AnswerType, frozen=True):
    """An answer that is made of a graph's nodes, all of which it holds as `nodes`."""

    wide = True
    denials: ClassVar[frozenset[str]] = frozenset()
    """Words that take the answer back."""

    def details(self) -> Nodes:
        nodes: Nodes = getattr(self, "nodes")  # noqa: B009 (a field here would have to come first)
        return tuple(sorted(nodes))

    def names(self) -> Nodes:
        return self.details()

    def spellings(self) -> dict[str, str]:
        """The node that each way to type a name stands for."""
        return spellings(self.details())

    def allows(self, value: Sequence[Any], remark: Remark) -> bool:
        """It may count the members, and speak of their nodes or of where they lie."""
        known = {node.casefold() for node in self.details()}
        own = {node.casefold() for node in _leaves(value)}
        is_flat = all(isinstance(member, str) for member in value)
        before, is_placed = "", False
        for word in remark.words:
            if word.casefold() in known:
                is_shared_child = before == "child" and not is_flat
                is_placed = (
                    is_shared_child
                    or before in _PLACING
                    or (is_placed and before.casefold() in {"and", *known})
                )
                is_pair = before.casefold() in {"and", "to", *known}
                if not is_placed and (word.casefold() not in own or (is_pair and not is_flat)):
                    return False
            elif word.isdigit():
                if word != str(len(value)):
                    return False
            elif not (word[0].isalpha() and word.islower()) or word in self.denials:
                return False
            elif word != "and":
                is_placed = False
            before = word
        return True

    def may_go_on_with(self, line: str) -> bool:
        """A list of nodes can end anywhere, so only the next line tells whether it has."""
        return resembles_nodes(tidied(line), self.details())


class NodeSet(OfNodes, frozen=True, tag="node set"):
    key: Nodes
    nodes: Nodes
    alternatives: tuple[Nodes, ...] = ()
    """Other right answers."""
    candidates: Nodes | UnsetType = UNSET
    """The nodes that it takes thought to decide, if the question itself settles the others."""
    has_to: Separates | Exactly | UnsetType = UNSET

    for_partial_credit = ("candidates", "has_to")
    shape = "node set"
    example = 'a set of nodes such as {"X", "Y"}, or set() for none'
    hint = "Write a set like {X, Y}, or “none” if it is empty."

    def parse(self, text: str) -> Nodes:
        group = grouped(_RELATIVES.sub("", text), self.nodes, ("+",))
        if group.arrows in (("-",), ("->",)) and self._may_be_range(group.nodes()):
            raise UnreadableError("It may be two nodes or a range. List the nodes with commas.")
        united = group.members if group.joint == "∪" else (group,)
        lists = [one_list(part) if isinstance(part, Group) else (part,) for part in united]
        return tuple(sorted(set().union(*lists)))

    def _may_be_range(self, ends: Nodes) -> bool:
        return any(ends[0] < node < ends[-1] for node in self.nodes)

    def write(self, value: Sequence[str]) -> str:
        return python_list(sorted(value))

    def display(self, value: Nodes) -> str:
        return f"{{{', '.join(value)}}}" if value else "the empty set"

    def key_value(self) -> Nodes:
        return tuple(sorted(self.key))

    def is_unique(self) -> bool:
        return not self.alternatives

    def mark(self, value: Nodes) -> Verdict:
        candidates = {*(self.candidates or self.nodes)}
        keys, plain = [self.key, *self.alternatives], {*self.nodes} - candidates
        if self.has_to and all({*value} != {*key} for key in keys):
            return self.has_to.judge(value, self.nodes)
        return mark_members(value, keys, len(candidates), plain)

    def is_slip(self, value: Nodes) -> bool:
        return is_near(value, self.key)


class NodePath(OfNodes, frozen=True, tag="path"):
    """A path, from either end. The empty path says that there is none."""

    accepted: tuple[Nodes, ...]
    """Every right answer."""
    nodes: Nodes
    edges: tuple[tuple[str, str], ...]

    shape = "path"
    denials = frozenset(
        ["blocked", "blocks", "closed", "inactive", "not open", "not active", "not path"]
    )
    example = 'the nodes in order, such as ["X", "Y", "Z"]'
    hint = "Write the nodes in order, like X – Y – Z."

    def parse(self, text: str) -> Nodes:
        for phrase, in_order in _BY_WAY_OF:
            text = re.sub(phrase, in_order, text)
        group = grouped(slashes_as_commas(text), self.nodes)
        if is_in_pieces(group):
            path = walk(steps_of(group), directed=False)
            is_one_path = bool(path) and path[0] != path[-1]
        else:
            path = tuple([node for node, _ in groupby(one_list(group))])
            is_one_path = group.is_flat() or len(set(path)) == len(path)
        if not is_one_path:
            raise UnreadableError("Expected one path, with its nodes in order.")
        ends = self.key_value()[:1]
        backward = path[-1:] == ends != path[:1]
        return path[::-1] if backward else path

    def write(self, value: Sequence[str]) -> str:
        return python_list(value)

    def display(self, value: Nodes) -> str:
        arrows = dict.fromkeys(self.edges, " → ") | {(b, a): " ← " for a, b in self.edges}
        steps = "".join(arrows.get(step, " – ") + step[1] for step in pairwise(value))
        return value[0] + steps if value else "none"

    def key_value(self) -> Nodes:
        return self.accepted[0]

    def is_unique(self) -> bool:
        return len(self.accepted) == 1

    def mark(self, value: Nodes) -> Verdict:
        if value in self.accepted:
            return RIGHT
        for one, other in pairwise(value):
            if (one, other) not in self.edges and (other, one) not in self.edges:
                return WRONG._replace(remark=f"No edge joins {one} and {other}.")
        if len(set(value)) < len(value):
            return WRONG._replace(remark="A path visits no node twice.")
        key = self.key_value()
        if value and key and (value[0], value[-1]) != (key[0], key[-1]):
            return WRONG._replace(remark=f"The path must run from {key[0]} to {key[-1]}.")
        return WRONG
