"""A document as the Markdown of a notebook cell."""

import re
from base64 import b64encode
from functools import lru_cache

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
from autograder.formats.png import png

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
        case Table(header, rows):
            lines = [" | ".join(map(_text, row)) for row in (header, *rows)]
            lines.insert(1, " | ".join([":-:"] * len(header)))
            return "\n".join([f"| {line} |" for line in lines])
        case Figure():
            # Colab shows neither attachments nor SVG, and nbstripout removes stored outputs.
            address = f"data:image/png;base64,{b64encode(png(block)).decode()}"
            caption = f"**{escape(block.caption)}**\n\n" if block.caption else ""
            image = f"![The graph, described below]({address})"
            return f"{caption}{image}\n\n{escape(block.description)}"
        case Row(items):
            return markdown(list(items))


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
