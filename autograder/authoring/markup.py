"""Markdown with holes, parsed once and filled many times."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from textwrap import dedent
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.authoring.notation import as_tex, as_words
from autograder.document import (
    Block,
    Code,
    Document,
    Emphasis,
    Equation,
    Formula,
    Heading,
    Items,
    Listing,
    Paragraph,
    Table,
    Text,
)
from autograder.errors import InputError
from autograder.formats.html import Media, html
from autograder.formats.mathml import mathml

HOLE = "\ue000"

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").use(dollarmath_plugin)
# In an instructor's prose, "$5 or $10" is no formula.
_PROSE = MarkdownIt("commonmark", {"html": False}).enable("table")
_PROSE.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
# Loops and conditions make whole sections differ, but their paragraphs and bullets recur.
_BLOCK_BREAK = re.compile(r"\n\s*\n|\n(?=- )")
_DEFINITION = re.compile(r"\\(?:def|newcommand|newenvironment)(?![A-Za-z])")


def fill(markdown: str, values: Sequence[Any]) -> Document:
    """The document, with the values in its holes."""
    remaining = iter(values)
    document: Document = []
    for piece in _BLOCK_BREAK.split(markdown):
        for skeleton in _parse(piece):
            block = _fill_block(skeleton, remaining)
            last = document[-1] if document else None
            if isinstance(block, list):
                document += block
            elif isinstance(block, Items) and isinstance(last, Items):
                document[-1] = Items(last.items + block.items, last.numbered)
            else:
                document.append(block)
    return document


def prose(text: str) -> Document:
    """What an instructor typed in an assignment file: Markdown, with formulas and no Jinja."""
    if re.search(r"[\b\f]|\$[^$\s]*[\t\r][a-z]", text):
        raise InputError(
            f"TOML took a backslash in {text[:40]!r} for an escape. Put the text in single quotes."
        )
    return _checked_prose(dedent(text).strip())


@lru_cache(maxsize=512)
def _checked_prose(text: str) -> Document:
    return checked(_parse(text, _PROSE))


def checked(document: Document) -> Document:
    """Refuses a formula that cannot be set, now rather than when feedback is written."""
    html(document, Media(formula=_checked_formula))
    return document


def _checked_formula(tex: str, block: bool) -> str:
    if _DEFINITION.search(tex):  # Macros that call each other can take for ever.
        raise InputError(f"The formula ${tex[:80]}$ defines a macro. Write it out instead.")
    return mathml(tex, block)


@lru_cache(maxsize=4096)
def _parse(markdown: str, parser: MarkdownIt = _PARSER) -> Document:
    return [_block(node) for node in SyntaxTreeNode(parser.parse(markdown)).children]


def _block(node: SyntaxTreeNode) -> Block:
    match node.type:
        case "paragraph":
            return Paragraph(_text(node))
        case "heading":
            return Heading(_text(node))
        case "math_block":
            return Equation(" ".join(node.content.split()))
        case "fence" | "code_block":
            return Listing(node.content.rstrip())
        case "blockquote":
            return Paragraph([Emphasis(_text(node))])
        case "bullet_list" | "ordered_list":
            return Items([_text(item) for item in node.children], node.type == "ordered_list")
        case "table":
            rows = [
                [_text(cell) for cell in row.children]
                for part in node.children
                for row in part.children
            ]
            return Table(rows[0], rows[1:])
    raise InputError(f"Wording cannot hold a Markdown {node.type}.")


def _text(parent: SyntaxTreeNode) -> Text:
    text: Text = []
    for node in parent.children:
        match node.type:
            case "inline" | "paragraph":
                text += [" ", *_text(node)] if text else _text(node)
            case "text" | "softbreak" | "hardbreak":
                words = node.content if node.type == "text" else " "
                if text and isinstance(text[-1], str):
                    text[-1] += words
                elif words:
                    text.append(words)
            case "link":
                words, address = "".join(map(str, _text(node))), unquote(str(node.attrs["href"]))
                text += (
                    [Code(address)]
                    if words == address
                    else [*_text(node), " (", Code(address), ")"]
                )
            case "math_inline" | "math_inline_double":
                text.append(Formula(" ".join(node.content.split())))
            case "code_inline":
                text.append(Code(node.content))
            case "em" | "strong":
                text.append(Emphasis(_text(node), node.type == "strong"))
            case _:
                raise InputError(f"Wording cannot hold a Markdown {node.type}.")
    return text


def _fill_block(skeleton: Block, values: Iterator[Any]) -> Block | Document:
    match skeleton:
        case Paragraph([str(only)]) if only == HOLE:
            value = next(values)
            if isinstance(value, list) and all(isinstance(item, Block) for item in value):
                return value
            return value if isinstance(value, Block) else Paragraph([as_words(value)])
        case Paragraph(content) | Heading(content):
            return type(skeleton)(_fill_text(content, values))
        case Equation(tex):
            return Equation(_fill_string(tex, values, maths=True))
        case Listing(code):
            return Listing(_fill_string(code, values))
        case Items(items, numbered):
            return Items([_fill_text(item, values) for item in items], numbered)
        case Table(header, rows):
            filled = [[_fill_text(cell, values) for cell in row] for row in (header, *rows)]
            return Table(filled[0], filled[1:])
    return skeleton


def _fill_text(skeleton: Text, values: Iterator[Any]) -> Text:
    text: Text = []
    for inline in skeleton:
        if isinstance(inline, str):
            text.append(_fill_string(inline, values))
        elif isinstance(inline, Formula):
            text.append(Formula(_fill_string(inline.tex, values, maths=True)))
        elif isinstance(inline, Code):
            text.append(Code(_fill_string(inline.text, values)))
        elif any(content := _fill_text(inline.content, values)):  # A part's label may be empty.
            text.append(Emphasis(content, inline.strong))
    return text


def _fill_string(skeleton: str, values: Iterator[Any], maths: bool = False) -> str:
    if HOLE not in skeleton:
        return skeleton
    write = as_tex if maths else as_words
    first, *rest = skeleton.split(HOLE)
    return first + "".join([write(next(values)) + piece for piece in rest])
