"""A document as the Markdown of a notebook cell."""

import re
from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from math import ceil

from autograder.document import (
    Block,
    Code,
    Document,
    Emphasis,
    Equation,
    Formula,
    Heading,
    Inline,
    Items,
    Listing,
    Paragraph,
    Row,
    Table,
    Text,
)
from autograder.document.figure import POINT, Figure
from autograder.formats.png import png

_WIDEST_LINE = 640 * POINT
"""Of graphs side by side. A narrower window scales them down."""
_SPECIAL = re.compile(r"[\\`*_\[\]<>#|~&$]|^[-+]|\b[qQ](?=\d)")
_LIKE_A_PART = re.compile(r"\b[qQ](?=\d)")
"""Grading must never take a line of the question, such as `q1 = 5`, for an answer."""


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    # A dollar sign, however escaped, would start a formula in some viewer, unless it stands alone.
    return _SPECIAL.sub(
        lambda match: "<span>$</span>" if match[0] == "$" else f"&#{ord(match[0])};",
        text.replace("\n", " "),
    )


def markdown(document: Document) -> str:
    return "\n\n".join([_block(block) for block in document])


def _block(block: Block) -> str:
    match block:
        case Paragraph(content):
            return _text(content)
        case Heading(content):
            return f"### {_text(content)}"
        case Equation(tex):
            return f"$${_tex(tex)}$$"
        case Listing(code) if _LIKE_A_PART.search(code):
            return f"<pre>{'<br>'.join(map(escape, code.splitlines()))}</pre>"
        case Listing(code):
            return "\n".join([f"    {line}" for line in code.splitlines()])
        case Items(items, numbered):
            return "\n".join([f"{'1.' if numbered else '-'} {_text(item)}" for item in items])
        case Table(header, rows, caption):
            return _captioned(caption, _table([list(map(_text, row)) for row in (header, *rows)]))
        case Figure():
            return f"{_captioned(block.caption, _image(block))}\n\n{_in_words([block])}"
        case Row(items):
            figures = [item for item in items if isinstance(item, Figure)]
            if len(figures) == len(items) > 1:
                return _side_by_side(figures)
            return markdown(list(items))


def _captioned(caption: str, exhibit: str) -> str:
    return f"**{escape(caption)}**\n\n{exhibit}" if caption else exhibit


def _table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = rows
    return "\n".join([f"| {' | '.join(row)} |" for row in (header, [":-:"] * len(header), *body)])


def _image(figure: Figure) -> str:
    # Colab shows neither attachments nor SVG, and nbstripout removes stored outputs.
    address = f"data:image/png;base64,{b64encode(png(figure)).decode()}"
    return f"![{escape(figure.caption) or 'The graph'}, described below]({address})"


def _side_by_side(figures: Sequence[Figure]) -> str:
    """In tables, since Colab drops styles. Each line has about as many graphs as the others."""
    most = max(_WIDEST_LINE // max(figure.width for figure in figures), 1)
    columns = ceil(len(figures) / ceil(len(figures) / most))
    lines = [figures[start : start + columns] for start in range(0, len(figures), columns)]
    tables = [
        _table([[escape(f.caption) for f in line], list(map(_image, line))]) for line in lines
    ]
    return "\n\n".join([*tables, _in_words(figures)])


def _in_words(figures: Sequence[Figure]) -> str:
    """Folded away. A screen reader announces it, and opens it like any button."""
    words = [escape(f"{f.caption}. {f.description}".removeprefix(". ")) for f in figures]
    summary = f"<summary>The {'graphs' if len(figures) > 1 else 'graph'} in words</summary>"
    return f"<details>{summary}{'<br>'.join(words)}</details>"


@lru_cache(maxsize=4096)
def _tex(tex: str) -> str:
    return _LIKE_A_PART.sub(r"\g<0>{}", tex)


def _text(text: Text) -> str:
    return "".join([_inline(inline) for inline in text])


def _inline(inline: Inline) -> str:
    match inline:
        case str():
            return escape(inline)
        case Formula(tex):
            return f"${_tex(tex)}$"
        case Code(text):
            return f"<code>{escape(text)}</code>"
        case Emphasis(content, strong):
            stars = "**" if strong else "*"
            return f"{stars}{_text(content)}{stars}"
