"""The HTML of a quiz question, and the XML around it.

Formulas are TeX, which both systems set with MathJax. MathML would not fit in the 16,384 characters
that Canvas allows a question. No style sheet comes along, so styles are inline.
"""

import re
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from autograder.document import Document
from autograder.document.figure import Figure
from autograder.document.tex import unescape
from autograder.formats.html import Media, html
from autograder.formats.png import png
from autograder.formats.quiz.gaps import Gap, Pick, Ticks, Typed, mistakes
from autograder.formats.quiz.options import shown
from autograder.question import Part

DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'

_CELL = 'style="border:1px solid #bbb"'
_IN_A_ROW = "vertical-align: top; text-align: center; margin: 0 20px 12px 0"
_STYLES = {
    "table": 'cellpadding="5" '
    f'style="display: inline-table; border-collapse: collapse; {_IN_A_ROW}"',
    "figure": f'style="display: inline-block; {_IN_A_ROW}"',
    "td": _CELL,
    "th": _CELL,
}
_STYLED = re.compile(f"<({'|'.join(_STYLES)})(?=[ >])")
_CLASS = re.compile(r'(<(?:div|figure)\b[^>]*?) class="?\w+"?')
"""A system has its own meaning for a class such as `row`."""
_EXACTLY = re.compile(r"exactly,\s+or\s+(?=rounded)")
_WORDS = re.compile(r"\\text\{((?:\\.|[^{}\\]|\{[^{}]*\})*)\}")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HOW_TO_TYPE = (
    "<p><em>Type each number in plain digits, such as 12 or 0.125. This quiz cannot read "
    "fractions, arithmetic, percentages or separators of thousands. Use a decimal comma only if "
    "this site does.</em></p>"
)


class Rendered(NamedTuple):
    """A pool, as an emitter writes it."""

    xml: bytes
    pictures: dict[str, bytes]
    """Those that are not inside the XML."""
    converted: list[str]
    """The parts that were turned into a choice."""


class Markup:
    """Sets documents, and keeps the pictures that they link to in `folder`."""

    def __init__(self, folder: str | None) -> None:
        self.pictures: dict[str, bytes] = {}
        self._folder = folder

    def __call__(self, document: Document) -> str:
        text = str(html(document, Media(_formula, self._picture, _wording)))
        styled = _STYLED.sub(lambda tag: f"{tag[0]} {_STYLES[tag[1]]}", text)
        return _CLASS.sub(r"\1", styled)

    def _picture(self, figure: Figure) -> str:
        if self._folder is None:
            return words(figure.description)
        content = png(figure)
        name = f"{sha256(content).hexdigest()[:16]}.png"
        self.pictures[name] = content
        source, description = f"{self._folder}/{name}", escape(figure.description)
        return f'<img src="{source}" alt="{description}" style="max-width: 100%">'

    def prompt(self, part: Part) -> str:
        text, letter = self(part.prompt), _letter(part)
        return f"<p>{letter}{text[3:]}" if text.startswith("<p>") else f"<p>{letter}</p>{text}"

    def mistakes(self, part: Part) -> str:
        """For where a system has no feedback for each wrong answer."""
        return "".join(
            f"<p>{_letter(part)}<strong>If you answered {words(shown(part.answer, value))}:"
            f"</strong></p>{self(explanation)}"
            for value, explanation in mistakes(part).items()
        )


def how_to_answer(gap: Gap) -> str:
    if isinstance(gap, Ticks):
        return "<p><em>Tick all that belong. A wrong tick costs marks.</em></p>"
    converted = isinstance(gap, Pick) and gap.converted
    return "<p><em>Choose your answer. Just one of the options is right.</em></p>" * converted


def how_to_type(gaps: Sequence[Gap]) -> str:
    return _HOW_TO_TYPE * any(isinstance(gap, Typed) for gap in gaps)


def _letter(part: Part) -> str:
    return f"<strong>({part.letter})</strong> " if part.letter else ""


def words(text: str) -> str:
    # MathJax finds no delimiter across elements.
    return re.sub(r"[\\$]", r"<span>\g<0></span>", escape(text, quote=False))


def _wording(text: str) -> str:
    """A quiz reads no fraction, so the usual offer to take one is withdrawn."""
    return words(_EXACTLY.sub("", text))


def _formula(tex: str, block: bool) -> str:
    def plain(found: re.Match[str]) -> str:
        # In text, MathJax knows only these four escapes.
        return r"\text{" + re.sub(r"[\\${}]", r"\\\g<0>", unescape(found[1])) + "}"

    tex = escape(_WORDS.sub(plain, tex), quote=False)
    # Canvas loads MathJax for these two delimiters only.
    return f"$${tex}$$" if block else rf"\({tex}\)"


def element(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    made = Element(tag, attributes)
    made.text = "".join([piece for piece in content if isinstance(piece, str)])
    made.extend([piece for piece in content if not isinstance(piece, str)])
    return made


def serialised(root: Element) -> bytes:
    return _NOT_IN_XML.sub("\ufffd", tostring(root, encoding="unicode")).encode() + b"\n"
