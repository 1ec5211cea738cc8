"""Self-contained HTML pages: handouts, keys and feedback."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from autograder.answers.worths import without_worths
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
from autograder.formats.edge_list import edge_list
from autograder.formats.mathml import mathml, on_one_line
from autograder.formats.svg import svg
from autograder.formats.templates import Templates
from autograder.formats.typed_text import typed_html, typed_line

# What may scroll sideways on a small screen has to be within reach of the keyboard.
_FOCUS = ' tabindex="0"'
_EMPTY = ("", mathml(""))


def _picture(figure: Figure) -> str:
    picture = svg(figure, f"{figure.caption or 'Graph'}, in words below")
    return f'{picture}<div class="edges">{edge_list(figure)}</div>'


class Media(NamedTuple):
    """How to set what a learning system would not keep in the form that a page has it."""

    formula: Callable[[str, bool], str] = mathml
    picture: Callable[[Figure], str] = _picture
    words: Callable[[str], str] = lru_cache(maxsize=4096)(partial(escape, quote=False))
    is_page: bool = False
    """Whether it has style.css. If not, tags are left bare, for the caller to style."""


_OF_A_PAGE = Media(is_page=True)


def page(template: str, overrides: Path | None, **context: Any) -> str:
    return _templates(overrides).render(template, **context)


@cache
def _templates(overrides: Path | None) -> Templates:
    filters: dict[str, Callable[..., Any]] = {
        "document": html,
        "typed_html": typed_html,
        "typed_line": typed_line,
        "without_worths": without_worths,
    }
    return Templates(overrides, filters, autoescape=True)


def html(document: Document | Markup, media: Media = _OF_A_PAGE) -> Markup:
    if isinstance(document, Markup):
        return document
    return Markup("\n".join([_block(block, media) for block in document]))


def _block(block: Block, media: Media) -> str:
    if isinstance(block, Paragraph):
        return f"<p>{_text(block.content, media)}</p>"
    if isinstance(block, Figure):
        caption = f"<figcaption>{escape(block.caption)}</figcaption>" if block.caption else ""
        picture = media.picture(block)
        return f"<figure{' class=aside' if block.small else ''}>{caption}{picture}</figure>"
    if isinstance(block, Heading):
        return f"<h3>{_text(block.content, media)}</h3>"
    if isinstance(block, Equation):
        return (
            f'<div class="equation"{_FOCUS * media.is_page}>{media.formula(block.tex, True)}</div>'
        )
    if isinstance(block, Listing):
        return f"<pre{_FOCUS * media.is_page}><code>{escape(block.code)}</code></pre>"
    if isinstance(block, Items):
        tag = "ol" if block.numbered else "ul"
        items = "".join([f"<li>{_text(item, media)}</li>" for item in block.items])
        return f"<{tag}>{items}</{tag}>"
    if isinstance(block, Table):
        table = _table(block, media)
        return f'<div class="scroll"{_FOCUS}>{table}</div>' if media.is_page else table
    return f'<div class="row">{"".join([_block(item, media) for item in block.items])}</div>'


def _table(table: Table, media: Media) -> str:
    def cell(text: Text) -> str:
        if len(text) == 1 and isinstance(only := text[0], Formula):
            return media.formula(only.tex, False)
        return _text(text, media)

    header, *rows = [tuple(map(cell, row)) for row in (table.header, *table.rows)]
    n = _naming_columns(table, rows) if media.is_page else 0
    of_column = '<th scope="col">' if media.is_page else "<th>"
    body = [f"<tr>{_headers(row[:n])}<td>{'</td><td>'.join(row[n:])}</td></tr>" for row in rows]
    head = f"<tr>{_headers(header, of_column)}</tr>"
    caption = f"<caption>{escape(table.caption)}</caption>" if table.caption else ""
    return f"<table>{caption}<thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def _naming_columns(table: Table, rows: list[tuple[str, ...]]) -> int:
    """How many columns it takes to tell the rows apart, as the parents' do in a node's table."""
    if len(rows) == 1 and not any(isinstance(inline, str) for inline in table.rows[0][0]):
        return 0
    for n in range(1, len(table.header)):
        if len({row[:n] for row in rows}) == len(rows):
            return n
    return 0


@lru_cache(maxsize=4096)
def _headers(cells: tuple[str, ...], start: str = '<th scope="row">') -> str:
    return "".join([_header(cell, start) for cell in cells])


@lru_cache(maxsize=4096)
def _header(cell: str, start: str) -> str:
    """A header is announced with each of its cells as plain text, so its formulas get a label."""

    def labelled(math: re.Match[str]) -> str:
        return f'<math aria-label="{escape(on_one_line(math[0]))}"{math[1]}'

    if cell in _EMPTY:
        return "<td></td>"
    return f"{start}{re.sub('(?s)<math(.*?</math>)', labelled, cell)}</th>"


def _text(text: Text, media: Media) -> str:
    pieces, formula, words = [], media.formula, media.words
    for inline in text:
        if isinstance(inline, str):
            pieces.append(words(inline))
        elif isinstance(inline, Formula):
            pieces.append(formula(inline.tex, False))
        elif isinstance(inline, Code):
            pieces.append(f"<code>{escape(inline.text)}</code>")
        else:
            tag = "strong" if inline.strong else "em"
            pieces.append(f"<{tag}>{_text(inline.content, media)}</{tag}>")
    return "".join(pieces)
