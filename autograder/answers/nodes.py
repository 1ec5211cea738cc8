"""Sets of nodes and paths."""

import json
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from autograder.answers.base import RIGHT, WRONG, AnswerType, UnreadableError, Verdict, unquoted
from autograder.answers.names import BETWEEN_STEPS, Nodes, masked, scanner, spelled

_ENCLOSED = re.compile(
    r"(?:set|frozenset|list|tuple|(?:np|numpy)\.array)? ?\((.*)\)|\[(.*)\]|\{(.*)\}"
)
_NUMPY_STRING = re.compile(r'(?:np|numpy)\.str_\(("[^"]*")\)')
_NOTHING = {
    "",
    "none",
    "∅",
    "ø",
    "empty",
    "empty set",
    "the empty set",
    "nothing",
    "no path",
    "no edges",
}


def unwrapped(text: str, once: bool = False) -> str:
    """The text without the brackets, quotes and constructors around it."""
    text = _NUMPY_STRING.sub(r"\1", unquoted(text.strip()))
    while (enclosed := _ENCLOSED.fullmatch(text)) and _balanced(
        inner := enclosed[enclosed.lastindex or 0]
    ):
        text = unquoted(inner.strip())
        if once and not enclosed[0][0].isalpha():
            break
    return text


def _balanced(text: str) -> bool:
    return min(accumulate((c in "([{") - (c in ")]}") for c in text), default=0) >= 0


@lru_cache(maxsize=1024)
def listed_nodes(text: str, nodes: Nodes, separators: str, is_member: bool = False) -> Nodes:
    """`is_member` says that the text is only a piece of an answer."""
    whole, text = unquoted(text.strip()), unwrapped(masked(text, nodes))
    if text.lower() in _NOTHING:
        if not any(node.lower() == text.lower() for node in nodes):
            return ()
        if whole == text and not is_member:
            raise UnreadableError(f'Write ["{text}"] for that node, or [] for no nodes.')
    if brackets := re.search(r"[][(){}]", text):
        raise UnreadableError(f"Expected one list of nodes, but found {brackets[0]!r}.")
    listed: list[str] = []
    for token in scanner(nodes, separators).finditer(text):
        if name := token["node"]:
            listed.append(spelled(name, nodes))
        elif (word := token["other"]) and word == word.upper() and set(word) <= set(nodes):
            listed.extend(word)  # ACB
        elif word and word[0].isalnum():
            raise UnreadableError(f"The graph has no node {word!r}.")
        elif word:
            raise UnreadableError(f"Expected only nodes, but found {word!r}.")
    if not listed:
        raise UnreadableError("Expected a list of nodes.")
    return tuple(listed)


def python_list(nodes: Sequence[str]) -> str:
    return json.dumps(nodes, ensure_ascii=False)


def mark_members(given: Sequence[str], keys: Sequence[Sequence[str]], possible: int) -> Verdict:
    """Against the right answer that it comes nearest to."""
    verdicts = [(_against(given, sorted(key), possible), sorted(key)) for key in keys]
    verdict, nearest = max(verdicts, key=lambda pair: pair[0].credit)
    if len(keys) == 1 or verdict.credit == 1:
        return verdict
    remark = f"The nearest right answer is {', '.join(nearest)}. {verdict.remark}"
    return verdict._replace(remark=remark)


def _against(given: Sequence[str], key: Sequence[str], possible: int) -> Verdict:
    """The share of the key that is named, less a share for each wrong member.

    Listing all that is possible earns nothing, and neither does listing nothing.
    """
    missing = [member for member in key if member not in given]
    extra = [member for member in given if member not in key]
    if not missing and not extra:
        return RIGHT
    found = Fraction(len(key) - len(missing), len(key) or 1)
    spurious = Fraction(len(extra), min(possible - len(key), len(key) + 1) or 1)
    faults = {"Missing": missing, "Too many": extra}
    remark = " ".join(f"{fault}: {', '.join(which)}." for fault, which in faults.items() if which)
    return Verdict(max(found - spurious, Fraction(0)), remark)


class OfNodes(AnswerType, frozen=True):
    """An answer that is made of a graph's nodes, all of which it holds as `nodes`."""

    wide = True

    def details(self) -> Nodes:
        nodes: Nodes = getattr(self, "nodes")  # noqa: B009 (a field here would have to come first)
        return tuple(sorted(nodes))


class NodeSet(OfNodes, frozen=True, tag="node set"):
    key: Nodes
    nodes: Nodes
    alternatives: tuple[Nodes, ...] = ()
    """Other right answers."""

    shape = "node set"
    example = 'a set of nodes such as {"X", "Y"}, or set() for none'

    def parse(self, text: str) -> Nodes:
        return tuple(sorted(set(listed_nodes(text, self.nodes, BETWEEN_STEPS))))

    def write(self, value: Sequence[str]) -> str:
        return python_list(sorted(value))

    def display(self, value: Nodes) -> str:
        return f"{{{', '.join(value)}}}" if value else "the empty set"

    def key_value(self) -> Nodes:
        return tuple(sorted(self.key))

    def is_unique(self) -> bool:
        return not self.alternatives

    def mark(self, value: Nodes) -> Verdict:
        return mark_members(value, [self.key, *self.alternatives], len(self.nodes))


class NodePath(OfNodes, frozen=True, tag="path"):
    """A path, from either end. The empty path says that there is none."""

    accepted: tuple[Nodes, ...]
    """Every right answer."""
    nodes: Nodes
    edges: tuple[tuple[str, str], ...]

    shape = "path"
    example = 'the nodes in order, such as ["X", "Y", "Z"], or "none"'

    def parse(self, text: str) -> Nodes:
        text = masked(text, self.nodes)
        # Edge by edge, as in "A-C, C-B", each inner node is written twice in a row.
        path = tuple(node for node, _ in groupby(listed_nodes(text, self.nodes, BETWEEN_STEPS)))
        if len(set(path)) < len(path) and re.search("[-→←]", text) and re.search("[,;]", text):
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
