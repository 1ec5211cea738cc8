"""Self-contained HTML pages: handouts, keys and feedback."""

from collections.abc import Callable
from functools import cache, partial
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from autograder.document import (
    Block,
    Code,
    Document,
    Equation,
    Formula,
    Heading,
    Items,
    Listing,
    Paragraph,
    Table,
    Text,
)
from autograder.document.figure import Figure
from autograder.formats.mathml import mathml
from autograder.formats.shells import Shells
from autograder.formats.svg import svg


class Media(NamedTuple):
    """How to set what a learning system would not keep in the form that a page has it."""

    formula: Callable[[str, bool], str] = mathml
    picture: Callable[[Figure], str] = svg
    words: Callable[[str], str] = partial(escape, quote=False)


_OF_A_PAGE = Media()


def page(template: str, overrides: Path | None, **context: Any) -> str:
    return _shells(overrides).render(template, **context)


@cache
def _shells(overrides: Path | None) -> Shells:
    return Shells(overrides, {"document": html}, autoescape=True)


def html(document: Document, media: Media = _OF_A_PAGE) -> Markup:
    return Markup("\n".join([_block(block, media) for block in document]))


def _block(block: Block, media: Media) -> str:
    if isinstance(block, Paragraph):
        return f"<p>{_text(block.content, media)}</p>"
    if isinstance(block, Figure):
        caption = f"<figcaption>{escape(block.caption)}</figcaption>" if block.caption else ""
        picture = media.picture(block)
        return f"<figure{' class=aside' if block.small else ''}>{picture}{caption}</figure>"
    if isinstance(block, Heading):
        return f"<h3>{_text(block.content, media)}</h3>"
    if isinstance(block, Equation):
        return f'<div class="equation">{media.formula(block.tex, True)}</div>'
    if isinstance(block, Listing):
        return f"<pre><code>{escape(block.code)}</code></pre>"
    if isinstance(block, Items):
        tag = "ol" if block.numbered else "ul"
        items = "".join([f"<li>{_text(item, media)}</li>" for item in block.items])
        return f"<{tag}>{items}</{tag}>"
    if isinstance(block, Table):
        rows = "".join([_cells(row, "td", media) for row in block.rows])
        header = _cells(block.header, "th", media)
        return f"<table><thead>{header}</thead><tbody>{rows}</tbody></table>"
    return f'<div class="row">{"".join([_block(item, media) for item in block.items])}</div>'


def _cells(row: list[Text], tag: str, media: Media) -> str:
    return f"<tr>{''.join([f'<{tag}>{_text(cell, media)}</{tag}>' for cell in row])}</tr>"


def _text(text: Text, media: Media) -> str:
    pieces = []
    for inline in text:
        if isinstance(inline, str):
            pieces.append(media.words(inline))
        elif isinstance(inline, Formula):
            pieces.append(media.formula(inline.tex, False))
        elif isinstance(inline, Code):
            pieces.append(f"<code>{escape(inline.text)}</code>")
        else:
            tag = "strong" if inline.strong else "em"
            pieces.append(f"<{tag}>{_text(inline.content, media)}</{tag}>")
    return "".join(pieces)
