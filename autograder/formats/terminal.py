"""A document for the terminal."""

from textwrap import indent

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table as RichTable
from rich.text import Text as RichText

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
from autograder.document.figure import Figure
from autograder.formats.mathml import mathml, on_one_line


def terminal(document: Document) -> RenderableType:
    return Group(*[_block(block) for block in document])


def _block(block: Block) -> RenderableType:
    match block:
        case Paragraph(content):
            return _text(content)
        case Heading(content):
            return RichText.assemble("\n", _text(content), style="bold")
        case Equation(tex):
            return RichText(f"    {_formula(tex)}")
        case Listing(code):
            return RichText(indent(code, "    "))
        case Items(items):
            return Group(*[RichText.assemble("  • ", _text(item)) for item in items])
        case Table(header, rows, caption):
            table = RichTable(box=box.SIMPLE_HEAD, title=RichText(caption) if caption else None)
            for heading in header:
                table.add_column(_text(heading), justify="center")
            for row in rows:
                table.add_row(*map(_text, row))
            return table
        case Figure():
            words = f"{block.caption}. {block.description}".removeprefix(". ")
            return Group() if block.small and not block.caption else RichText(words, style="cyan")
        case Row(items):
            return terminal(list(items))


def _text(text: Text) -> RichText:
    return RichText.assemble(*[_inline(inline) for inline in text])


def _inline(inline: Inline) -> RichText | str:
    match inline:
        case str():
            return inline
        case Formula(tex):
            return _formula(tex)
        case Code(text):
            return text
        case Emphasis(content, strong):
            return RichText.assemble(_text(content), style="bold" if strong else "italic")


def _formula(tex: str) -> str:
    return on_one_line(mathml(tex))
