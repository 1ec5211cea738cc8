"""The names of nodes, as a student may type them."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from autograder.answers.base import TYPOGRAPHY, UnreadableError
from autograder.document.symbols import symbol

Nodes = tuple[str, ...]

JOINING_WORDS = ("and", "to")
_SYNTAX = r'=>|<=|[][(){}| ",;<>→←⟶⟵↔⇒⇐-]|\band\b|\bto\b'


@lru_cache(maxsize=64)
def spellings(nodes: Nodes) -> dict[str, str]:
    """Each node by its name, as Python writes it, and by what it looks like in a picture."""
    found: dict[str, set[str]] = {}
    for node in nodes:
        sign = symbol(node)
        written = [node, json.dumps(node, ensure_ascii=False)[1:-1], re.sub("[- ]", "_", node)]
        for text in [*written, *(sign.spellings() if sign else ())]:
            found.setdefault(" ".join(text.translate(TYPOGRAPHY).split()), set()).add(node)
    certain = {text: min(meant) for text, meant in found.items() if len(meant) == 1}
    return certain | {node: node for node in nodes}


def spelled(name: str, nodes: Nodes, lacking: str = "The graph has no node") -> str:
    if name in (known := spellings(nodes)):
        return known[name]
    alike = sorted({node for text, node in known.items() if text.casefold() == name.casefold()})
    if len(alike) > 1:
        raise UnreadableError(f"{name!r} could be {' or '.join(map(repr, alike))}.")
    if not alike:
        raise UnreadableError(f"{lacking} {name!r}.")
    return alike[0]


def _any_of(names: Iterable[str]) -> str:
    """A pattern for the longest of the names that does not end inside a word."""
    longest_first = sorted(names, key=len, reverse=True)
    return "|".join(
        [re.escape(n) + r"(?!\w)" * bool(re.match(r"\w", n[-1:])) for n in longest_first]
    )


@lru_cache(maxsize=64)
def pattern(nodes: Nodes) -> str:
    """For the tokeniser."""
    return _any_of(spellings(nodes))


def is_compound(name: str, nodes: Nodes) -> bool:
    """Whether it also reads as other nodes and syntax, as `A-B` does beside `A` and `B`."""
    if name.isalnum() or re.fullmatch(r"\w+", name):
        return False
    others = [text for text, node in spellings(nodes).items() if node != name]
    return not re.sub(f"{_any_of(others) or '$'}|{_SYNTAX}", "", name, flags=re.IGNORECASE)
