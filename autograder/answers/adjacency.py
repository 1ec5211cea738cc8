"""Edges that are listed node by node: `pa(C) = {A, B}, pa(D) = {C}` or `{"A": ["B", "C"]}`."""

import re

from autograder.answers.base import UnreadableError, unquoted
from autograder.answers.groups import grouped
from autograder.answers.names import Nodes, spelled
from autograder.answers.routes import Edge, one_list

_IS_RELATIVE = re.compile(r" (?:is|are) (?:an? |the )?(parent|child)(?:s|ren)? of ")
_HAS_RELATIVES = re.compile(r"(\w+)(?: has|:) (?:the )?(parents?|child|children):? ")
_HEADING = re.compile(
    r"(?i)(?:\b(pa|parents?|ch|child|children)(?:\(|_| of )|(?<![\w\"]))"
    r'"?(\w+)"?\)? ?(:|=|(?<= )(?:is|are)\b)'
)


def with_arrows(text: str) -> str:
    """`A is a parent of B` becomes `A -> B`."""
    return _IS_RELATIVE.sub(lambda found: " -> " if found[1] == "parent" else " <- ", text)


def edges_by_node(text: str, nodes: Nodes, *, directed: bool) -> list[Edge] | None:
    """None if they are not listed in this way."""
    if "=" not in text and ":" not in text and " of " not in text and " has " not in text:
        return None
    text = _HAS_RELATIVES.sub(r"\2 of \1: ", unquoted(text)).removesuffix(".")
    if text[:1] + text[-1:] == "{}":
        text = text[1:-1].strip()
    before, *found = _HEADING.split(text)
    relatives, subjects, signs, lists = (found[n::4] for n in range(4))
    # One heading alone may be a label, and a bare node does not tell parents from children.
    is_bare = not all(relatives)
    if before or len(subjects) < 2 or (is_bare and (directed or set(signs) != {":"})):
        return None
    edges = []
    for relative, subject, listed in zip(relatives, subjects, lists, strict=True):
        node, group = spelled(subject, nodes), grouped(listed.strip(" ,;\n") or ",", nodes)
        if not group.is_flat() or group.arrows:
            raise UnreadableError(f"Expected a list of nodes after {subject}.")
        are_parents = (relative or "").lower().startswith("p")
        edges += [(other, node) if are_parents else (node, other) for other in one_list(group)]
    return edges
