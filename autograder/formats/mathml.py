"""Formulas as MathML, which browsers show with no script and no network."""

import re
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import Element, fromstring

from autograder.document.tex import unescape
from autograder.errors import InputError
from autograder.formats.typesetting import break_lines, typeset

# Conversion is slow, and a class's formulas differ mostly in their letters and numbers. So those
# are swapped for numbered stand-ins, and each shape of formula is converted once.
_WORDS = r"\\text\{(?:\\.|[^{}\\]|\{[^{}]*\})*\}|\\mathrm\{[A-Za-z]+\}"
_ONLY_WORDS = re.compile(f"({_WORDS})")
_TOKEN = re.compile(
    rf"({_WORDS}|\\(?:math[a-z]+|operatorname|begin|end)(?:\{{[^{{}}]*\}})+|\\[A-Za-z]+|\\."
    r"|[A-Z]|(?<=[_^])\d|\d+(?:\.\d+)?)"
)
_STAND_IN = re.compile(r"<mrow><mn>9(\d{5})</mn></mrow>")
_LIKE_A_STAND_IN = re.compile(r"(?<![\d.])9\d{5}(?=\s*\})")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_LONG = 24
"""Characters of TeX. A shorter formula fits the narrowest screen."""

# The converter passes on what `\href`, `\style` and `\class` say, so only these are kept.
_ATTRIBUTE = re.compile(
    "accent|accentunder|class|columnalign|columnlines|columnspacing|depth|display|displaystyle"
    "|fence|form|height|largeop|linethickness|lspace|mathsize|mathvariant|maxsize|minsize"
    "|movablelimits|notation|rowlines|rowspacing|rspace|scriptlevel|stretchy|voffset|width"
)
_SIGNS = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^", "munder": "_"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@lru_cache(maxsize=8192)
def mathml(tex: str, block: bool = False) -> str:
    """Well-formed as HTML and as XML, whatever the formula holds."""
    if not block and _NUMBER.fullmatch(tex):
        return f"<math><mn>{tex}</mn></math>"
    if tex.strip() in ("", r"\text{}"):
        return "<math></math>"
    try:
        # Some commands read their arguments, as in `\hspace{2em}`, and cannot take stand-ins.
        return _filled(_TOKEN, tex, block) or _without_numbers_swapped(tex, block)
    except Exception as error:  # latex2mathml's errors have no common base.
        raise InputError(f"The formula ${tex}$ cannot be set ({type(error).__name__}).") from None


def _without_numbers_swapped(tex: str, block: bool) -> str:
    tex = _LIKE_A_STAND_IN.sub(r"\g<0>{}", tex)
    return _filled(_ONLY_WORDS, tex, block) or _shape((tex,), block, len(tex) > _LONG).format()


def _filled(token: re.Pattern[str], tex: str, block: bool) -> str:
    pieces: list[str | None] = list(token.split(tex))
    tokens = pieces[1::2]
    pieces[1::2] = map(_command, tokens)
    return _shape(tuple(pieces), block, len(tex) > _LONG).format(*map(_atom, tokens))


@lru_cache(maxsize=8192)
def _command(token: str) -> str | None:
    """None for a token that gets a stand-in."""
    return None if _atom(token) else token


@lru_cache(maxsize=8192)
def _atom(token: str) -> str:
    if token[0] != "\\":
        return f"<mi>{token}</mi>" if token.isalpha() else f"<mn>{token}</mn>"
    if not _ONLY_WORDS.fullmatch(token):
        return ""
    text = _escaped(unescape(token[:-1].partition("{")[2]))
    if text.isalnum():
        return f"<mi>{text}</mi>" if len(text) > 1 else f'<mi mathvariant="normal">{text}</mi>'
    # Browsers take an mtext for a space, and leave no room around a sign that stands between two.
    return f"<mrow><mi></mi><mtext>{re.sub('^ | $', chr(0xA0), text)}</mtext></mrow>"


@lru_cache(maxsize=2048)
def _shape(pieces: tuple[str | None, ...], block: bool, is_long: bool) -> str:
    """A format string with a field for each None, or nothing if a stand-in gets lost."""
    from latex2mathml.converter import convert_to_element

    tex = "".join([f"{{9{n // 2:05}}}" if p is None else p for n, p in enumerate(pieces)])
    if len(re.findall(r"(?<!\\)\{", tex)) != len(re.findall(r"(?<!\\)\}", tex)):
        raise SyntaxError("Its braces do not match.")
    math = convert_to_element(tex)
    math.attrib = {"display": "block"} if block else {}
    typeset(math)
    if is_long:
        break_lines(math)
    markup = _markup(math).replace("{", "{{").replace("}", "}}")
    shape, fields = _STAND_IN.subn(lambda match: f"{{{int(match[1])}}}", markup)
    return shape if fields == pieces.count(None) else ""


def _markup(element: Element) -> str:
    attributes = [f' {k}="{_escaped(v)}"' for k, v in element.items() if _ATTRIBUTE.fullmatch(k)]
    content = _escaped(element.text) if element.text else ""
    content += "".join([_markup(child) for child in element])
    return f"<{element.tag}{''.join(attributes)}>{content}</{element.tag}>"


def _escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", text))


def on_one_line(math: str) -> str:
    """MathML as plain text."""
    return " ".join(_linear(fromstring(math)).split())


def _linear(element: Element) -> str:
    text, parts = element.text or "", [_linear(child) for child in element]
    if sign := _SIGNS.get(element.tag):
        first, *rest = [f"({part})" if re.search(" [-+×] ", part) else part for part in parts]
        written = first.strip() + "".join(map("".join, zip(sign, rest, strict=False)))
        return f" {written} " if first.strip() in ("∑", "∏", "∫") else written
    if element.tag == "msqrt":
        return f"√({''.join(parts).strip()})"
    if element.tag in ("mtable", "mtr"):
        return ("; " if element.tag == "mtable" else ", ").join(part.strip() for part in parts)
    is_tight = "lspace" in element.attrib or element.get("form") == "prefix"
    if element.tag == "mo" and text not in "(){}[]" and (text == "/" or not is_tight):
        return ", " if text == "," else f" {text} "
    return " " if element.tag == "mspace" else text + "".join(parts)
