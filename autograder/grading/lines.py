"""Splitting a cell into statements.

Python's own tokenizer stops at `37.5%`, `A → C` or a magic, and a fault on one line must not hide
the answer on the next.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

STRING = r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\''''

# A semicolon ends a statement only before another; `A; C` is a list.
_TOKEN = re.compile(rf"{STRING}|\\[\s\S]|#.*|[][(){{}}\n]|;(?=[^;\n]*[=(]|[ \t]*(?:#|$))", re.M)


class Line(NamedTuple):
    text: str
    """Without comments or indentation."""
    comment: str
    nested: bool
    """Inside an `if`, a loop, a function or the like."""
    start: int = 0
    end: int = 0


def logical_lines(source: str) -> Iterator[Line]:
    headers: list[int] = []
    indent = 0
    for text, comment, continues, start, end in _split(source):
        if not (stripped := text.strip()):
            continue
        if not continues:
            indent = len(text.expandtabs()) - len(text.expandtabs().lstrip())
            headers = [depth for depth in headers if depth < indent]
        yield Line(stripped, comment, bool(headers), start + len(text) - len(text.lstrip()), end)
        if _HEADER.match(stripped):
            headers.append(indent)


_HEADER = re.compile(
    r"(?:if|elif|else|for|while|try|except|finally|with|def|class|match|case|async)\b.*:", re.S
)


def _split(source: str) -> Iterator[tuple[str, str, bool, int, int]]:
    """Each statement, its last comment, whether it follows a semicolon, and its span."""
    source += "\n"
    tokens = list(_TOKEN.finditer(source))
    closed_at: dict[int, int] = {}
    opened: list[int] = []
    for token in tokens:
        if token[0] in "([{":
            opened.append(token.start())
        elif token[0] in ")]}" and opened:
            closed_at[opened.pop()] = token.start()
    pieces: list[str] = []
    comment, continues, first, start, inside_until = "", False, 0, 0, -1
    for token in tokens:
        text, position = token[0], token.start()
        inside_until = max(inside_until, closed_at.get(position, -1))
        ends = text in "\n;" and position > inside_until
        if ends or text[0] == "#" or text == "\\\n":
            pieces.append(source[start:position])
            start = token.end()
        if text[0] == "#":
            comment = text[1:].strip()
        elif ends:
            yield "".join(pieces), comment, continues, first, position
            pieces, comment, continues, first = [], "", text == ";", start
