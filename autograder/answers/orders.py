"""Orders of nodes, and directed cycles."""

import re
from collections.abc import Sequence
from itertools import groupby

from autograder.answers.base import RIGHT, WRONG, UnreadableError, Verdict
from autograder.answers.groups import FORWARD, Group, grouped, slashes_as_commas
from autograder.answers.names import Nodes
from autograder.answers.nodes import OfNodes, python_list
from autograder.answers.routes import arrows_of, is_in_pieces, one_list, steps_of, walk

_OPEN_END = re.compile(r'(?:(?:->|→) ?(?:\.\.\.|…)?|[↺↻])(?="?$)')
_BACK_IN_BRACKETS = re.compile(r'\((?:->|→|back to) ?(\w+)\)(?="?$)')
_FIRST_OR_LAST = re.compile(r'^("?\w+) (?:comes )?first(?=,| then)|(\w) (?:comes )?last(?=[."]*$)')
_RANK = r'"?([^\W\d]\w*)"? ?[=:] ?(\d{1,2})\b'
_RANKS = re.compile(rf'["{{]?{_RANK}(?:[,;\s]+{_RANK})+["}}.]?')


def _by_rank(text: str) -> str:
    """`B = 2, A = 1` becomes `A, B`."""
    if not _RANKS.fullmatch(text):
        return text
    ranked = sorted((int(rank), node) for node, rank in re.findall(_RANK, text))
    if [rank for rank, _ in ranked] != list(range(1, len(ranked) + 1)):
        return text
    return ", ".join(node for _, node in ranked)


def _along_arrows(group: Group, onward: tuple[str, ...]) -> Nodes:
    """`C <- B <- A` begins at A. The `onward` signs leave the nodes in the order written."""
    arrows = arrows_of(group)
    if arrows.issubset(onward):
        return one_list(group)
    if arrows == {"<-"} and group.is_flat():
        return group.nodes()[::-1]
    raise UnreadableError("Its signs have two readings. List the nodes in order, with commas.")


class NodeOrder(OfNodes, frozen=True, tag="order"):
    """Right if it has the key's nodes, respects `before`, and is among any that are `accepted`."""

    key: Nodes
    nodes: Nodes
    before: tuple[tuple[str, str], ...] = ()
    accepted: tuple[Nodes, ...] = ()

    shape = "order"
    example = 'the nodes in order, such as ["X", "Y", "Z"]'
    hint = "Write the nodes in order, like X, Y, Z."

    def parse(self, text: str) -> Nodes:
        group = grouped(slashes_as_commas(_by_rank(_FIRST_OR_LAST.sub(r"\1\2", text))), self.nodes)
        nodes = group.nodes()
        if is_in_pieces(group) and len(set(nodes)) < len(nodes):
            order = walk(steps_of(group), directed=True)
            if not order or not arrows_of(group) <= {"->", "<-", "-"}:
                raise UnreadableError("Expected one order, with each node once.")
            return order
        # `A > B` may be an arrow, or say that A comes later.
        return _along_arrows(group, ("->", "-", "<", "≺"))

    def write(self, value: Sequence[str]) -> str:
        return python_list(value)

    def display(self, value: Nodes) -> str:
        return ", ".join(value) or "none"

    def key_value(self) -> Nodes:
        return self.key

    def is_unique(self) -> bool:
        return len(self.accepted) == 1

    def mark(self, value: Nodes) -> Verdict:
        if sorted(value) != sorted(self.key):
            return WRONG._replace(remark=f"List each of {', '.join(sorted(self.key))} once.")
        for first, second in self.before:
            if value.index(first) > value.index(second):
                return WRONG._replace(remark=f"{first} has to come before {second}.")
        return RIGHT if not self.accepted or value in self.accepted else WRONG


class NodeCycle(OfNodes, frozen=True, tag="cycle"):
    """Right if it follows arrows all the way round. It may start anywhere."""

    key: Nodes
    nodes: Nodes
    edges: tuple[tuple[str, str], ...]

    shape = "cycle"
    example = 'the nodes in the direction of the arrows, such as ["X", "Y", "Z"]'
    hint = "Follow the arrows, like X → Y → Z → X."

    def parse(self, text: str) -> Nodes:
        # A last arrow may point back to the start.
        group = grouped(_OPEN_END.sub("", _BACK_IN_BRACKETS.sub(r"-> \1", text)), self.nodes)
        if not is_in_pieces(group):
            cycle = _along_arrows(group, (*FORWARD, "-"))
            return _rotated([node for node, _ in groupby(cycle)])
        cycle = walk(steps_of(group), directed=True)
        if not cycle or cycle[0] != cycle[-1] or arrows_of(group) & {"<->", "≺"}:
            raise UnreadableError("Expected one cycle, with its nodes in order.")
        return _rotated(cycle)

    def write(self, value: Sequence[str]) -> str:
        return python_list(value)

    def display(self, value: Nodes) -> str:
        return " → ".join(value + value[:1]) or "none"

    def key_value(self) -> Nodes:
        return _rotated(self.key)

    def mark(self, value: Nodes) -> Verdict:
        for tail, head in zip(value, value[1:] + value[:1], strict=True):
            if (tail, head) not in self.edges:
                return WRONG._replace(remark=f"There is no arrow from {tail} to {head}.")
        return RIGHT if value and len(set(value)) == len(value) else WRONG


def _rotated(cycle: Sequence[str]) -> Nodes:
    nodes = list(cycle)
    while len(nodes) > 1 and nodes[0] == nodes[-1]:
        nodes.pop()
    return min((tuple(nodes[n:] + nodes[:n]) for n in range(len(nodes))), default=())
