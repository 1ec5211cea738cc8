"""Orders of nodes, and directed cycles."""

from collections.abc import Sequence

from autograder.answers.base import RIGHT, WRONG, Verdict
from autograder.answers.names import BETWEEN_STEPS, Nodes, masked
from autograder.answers.nodes import OfNodes, listed_nodes, python_list


class NodeOrder(OfNodes, frozen=True, tag="order"):
    """Right if it has the key's nodes, respects `before`, and is among any that are `accepted`."""

    key: Nodes
    nodes: Nodes
    before: tuple[tuple[str, str], ...] = ()
    accepted: tuple[Nodes, ...] = ()

    shape = "order"
    example = 'the nodes in order, such as ["X", "Y", "Z"]'

    def parse(self, text: str) -> Nodes:
        return listed_nodes(text, self.nodes, BETWEEN_STEPS)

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

    def parse(self, text: str) -> Nodes:
        text = masked(text, self.nodes)
        cycle = listed_nodes(text, self.nodes, BETWEEN_STEPS)
        backward = ("<-" in text or "←" in text) and not ("->" in text or "→" in text)
        return _rotated(cycle[::-1] if backward else cycle)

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
