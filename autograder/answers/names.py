"""Finding nodes in what a student typed, whatever their names are.

A name such as `dog-out`, `p(x)` or `and` looks like part of an answer's syntax. So each is first
replaced by a mask, one character that nobody types, and the answer is taken apart afterwards.
"""

import json
import re
from collections.abc import Iterable
from functools import lru_cache

from autograder.answers.base import TYPOGRAPHY, UnreadableError
from autograder.document.symbols import symbol

Nodes = tuple[str, ...]

BETWEEN_MEMBERS = r'[ ",;]|\band\b'
BETWEEN_STEPS = BETWEEN_MEMBERS + r"|\bto\b|[-<>→←⟶⟵↔⇒⇐]|=>|<="
_JOINING_WORDS = ("and", "to")
_FIRST_MASK = 0xF0000
_MASK = "[\U000f0000-\U000fffff]"


@lru_cache(maxsize=64)
def _spellings(nodes: Nodes) -> dict[str, str]:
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
    if name in (known := _spellings(nodes)):
        return known[name]
    if len(name) == 1 and 0 <= ord(name) - _FIRST_MASK < len(nodes):
        return nodes[ord(name) - _FIRST_MASK]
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
def scanner(nodes: Nodes, separators: str) -> re.Pattern[str]:
    """Splits masked text into each `node`, separator and `other` piece."""
    names = _any_of([text for text in _spellings(nodes) if not _is_awkward(text)])
    node = f"{names}|{_MASK}" if names else _MASK
    return re.compile(rf"(?P<node>{node})|{separators}|(?P<other>\w+|.)", re.IGNORECASE)


def _is_awkward(name: str) -> bool:
    return not re.fullmatch(r"\w+", name) or name.lower() in _JOINING_WORDS


@lru_cache(maxsize=64)
def _awkward(nodes: Nodes) -> re.Pattern[str] | None:
    names = _any_of(filter(_is_awkward, _spellings(nodes)))
    pattern = rf'"(?P<quoted>{names})"|(?P<bare>{names})|\w+'
    return re.compile(pattern, re.IGNORECASE) if names else None


def is_compound(name: str, nodes: Nodes) -> bool:
    """Whether it also reads as other nodes and syntax, as `A-B` does beside `A` and `B`."""
    if re.fullmatch(r"\w+", name):
        return False
    others = [text for text, node in _spellings(nodes).items() if node != name]
    pieces = rf"{_any_of(others) or _MASK}|{BETWEEN_STEPS}|[][(){{}}|]"
    return not re.sub(pieces, "", name, flags=re.IGNORECASE)


def masked(text: str, nodes: Nodes) -> str:
    """The text with a mask for each awkward name. A name in quotes of its own is never in doubt."""

    def mask(found: re.Match[str]) -> str:
        if not (name := found["quoted"] or found["bare"]):
            return found[0]
        node = spelled(name, nodes)
        sign = chr(_FIRST_MASK + nodes.index(node))
        if found["quoted"]:
            return f'"{sign}"'
        before, after = text[: found.start()], text[found.end() :]
        joins = re.search(r'[\w",)\]}] $', before) and re.match(r' [\w"(\[{]', after)
        if is_compound(node, nodes) or (joins and name.lower() in _JOINING_WORDS):
            raise UnreadableError(
                f"{name!r} has two readings here. Put each node in quotes of its own."
            )
        return sign

    pattern = _awkward(nodes)
    return pattern.sub(mask, text) if pattern else text
