"""Self-contained HTML pages: handouts, keys and feedback."""

from functools import cache
from html import escape
from pathlib import Path
from typing import Any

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


def page(template: str, overrides: Path | None, **context: Any) -> str:
    return _shells(overrides).render(template, **context)


@cache
def _shells(overrides: Path | None) -> Shells:
    return Shells(overrides, {"document": html}, autoescape=True)


def html(document: Document) -> Markup:
    return Markup("\n".join([_block(block) for block in document]))


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"<p>{_text(block.content)}</p>"
    if isinstance(block, Figure):
        caption = f"<figcaption>{escape(block.caption)}</figcaption>" if block.caption else ""
        return f"<figure{' class=aside' if block.small else ''}>{svg(block)}{caption}</figure>"
    if isinstance(block, Heading):
        return f"<h3>{_text(block.content)}</h3>"
    if isinstance(block, Equation):
        return f'<div class="equation">{mathml(block.tex, block=True)}</div>'
    if isinstance(block, Listing):
        return f"<pre><code>{escape(block.code)}</code></pre>"
    if isinstance(block, Items):
        tag = "ol" if block.numbered else "ul"
        return f"<{tag}>{''.join([f'<li>{_text(item)}</li>' for item in block.items])}</{tag}>"
    if isinstance(block, Table):
        rows = "".join([_cells(row, "td") for row in block.rows])
        return f"<table><thead>{_cells(block.header, 'th')}</thead><tbody>{rows}</tbody></table>"
    return f'<div class="row">{"".join([_block(item) for item in block.items])}</div>'


def _cells(row: list[Text], tag: str) -> str:
    return f"<tr>{''.join([f'<{tag}>{_text(cell)}</{tag}>' for cell in row])}</tr>"


def _text(text: Text) -> str:
    pieces = []
    for inline in text:
        if isinstance(inline, str):
            pieces.append(escape(inline, quote=False))
        elif isinstance(inline, Formula):
            pieces.append(mathml(inline.tex))
        elif isinstance(inline, Code):
            pieces.append(f"<code>{escape(inline.text)}</code>")
        else:
            tag = "strong" if inline.strong else "em"
            pieces.append(f"<{tag}>{_text(inline.content)}</{tag}>")
    return "".join(pieces)
