"""Makes converted MathML look as TeX sets it: its spaces, its primes and its line breaks."""

import re
import unicodedata
from contextlib import suppress
from itertools import pairwise
from xml.etree.ElementTree import Element

_ENTITY = re.compile(r"&#x([0-9A-Fa-f]+);")
_ROWS = ("mrow", "mstyle", "mtd", "msqrt", "mpadded")
_SCRIPTS = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
_OPENING, _CLOSING = {*"([{⟨⌊⌈"}, {*")]}⟩⌋⌉"}
_ORDINARY = {*"⊤∅∞∂∇"}
_OPERATORS = {**{sign: sign for sign in ":;±"}, "⟂": "⊥"}
_TIGHT = {*"/|‖.!"}
_BREAK_AFTER = {*"=≈≠<>≤≥∝∼∣⊥∈→←⇒+−×·⋅,;:/"}
_ALPHABETS = {"double-struck", "script", "fraktur", "bold", "bold-italic", "sans-serif"}


def typeset(element: Element) -> None:
    element.attrib.pop("class", None)
    for child in element:
        typeset(child)
    if element.text:
        _mend_token(element, _ENTITY.sub(lambda match: chr(int(match[1], 16)), element.text))
    elif element.tag in ("msup", "msubsup"):
        _lower_primes(element)
    elif element.tag == "mrow" and len(element) == 1 and _sign(element[0]) == "=":  # {=}
        element[:], element.tag, element.text = [], "mo", "="
        element.attrib.update(lspace="0.06em", rspace="0.06em")
    elif element.tag in _ROWS and len(element) > 1:
        element[:] = _spaced(_with_matrices_fenced(list(element)))


def _mend_token(token: Element, text: str) -> None:
    if token.tag == "mi" and text in _OPERATORS:
        token.tag, text = "mo", _OPERATORS[text]
    elif token.tag == "mo" and text in _ORDINARY:
        token.tag = "mi"
    elif token.tag == "mo" and (text in _TIGHT or text.isalpha()):
        token.attrib.update(lspace="0", rspace="0")
    if (alphabet := token.get("mathvariant", "")) in _ALPHABETS:
        text = "".join([_in_alphabet(character, alphabet) for character in text])
    elif token.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        token.set("mathvariant", "normal")
    token.text = text


def _in_alphabet(character: str, alphabet: str) -> str:
    """Chromium ignores `mathvariant`, and wants Unicode's own bold and script letters."""
    letter = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    with suppress(KeyError):
        return unicodedata.lookup(f"MATHEMATICAL {alphabet.replace('d-i', 'd i')} {letter}")
    return character


def _lower_primes(script: Element) -> None:
    """A font's prime is small and raised already. As a superscript it all but vanishes."""
    base, *below, above = script
    if not re.fullmatch("[′″‴⁗]+", primes := "".join(above.itertext())):
        return
    prime = Element("mo", lspace="0", rspace="0.05em")
    prime.text = primes
    script.tag = "msub" if below else "mrow"
    script[:] = [_row([base, prime]), *below] if below else [base, prime]


def _with_matrices_fenced(items: list[Element]) -> list[Element]:
    """Brackets grow to the height of their row, so each matrix gets a row of its own."""
    for n in range(len(items) - 2, 0, -1):
        before, item, after = items[n - 1 : n + 2]
        if item.tag == "mtable" and _sign(before) in _OPENING and _sign(after) in _CLOSING:
            fenced = _row([before, item, after])
            return [*_with_matrices_fenced(items[: n - 1]), fenced, *items[n + 2 :]]
    return items


def _spaced(items: list[Element]) -> list[Element]:
    """A thin space on each side of a name such as ln, and none after the sign of a number."""
    spaced = items[:1]
    for before, item in pairwise(items):
        follows_value = _is_value(before) or _sign(before) in _CLOSING
        if (_is_function(item) and follows_value) or (
            _is_function(before) and (_is_value(item) or _is_function(item))
        ):
            spaced.append(Element("mspace", width="0.167em"))
        elif _sign(item) in ("−", "+", "±") and before.tag == "mo":
            item.set("form", "infix" if follows_value or _sign(before) in _TIGHT else "prefix")
        spaced.append(item)
    return spaced


def _sign(element: Element) -> str:
    return (element.text or "") if element.tag == "mo" else ""


def _nucleus(element: Element) -> Element:
    return element[0] if element.tag in _SCRIPTS and len(element) else element


def _is_function(element: Element) -> bool:
    name = _nucleus(element)
    text = name.text or ""
    return name.tag in ("mi", "mo") and len(text) > 1 and text[0].isalpha()


def _is_value(element: Element) -> bool:
    nucleus = _nucleus(element)
    if nucleus is not element and _sign(nucleus) in _CLOSING:
        return True
    return nucleus.tag not in ("mo", "mspace") and not _is_function(element)


def break_lines(math: Element) -> None:
    """Browsers do not break a formula, so it is cut into rows that style.css lets wrap.

    Each term is a row of pieces. A term stays whole unless it is wider than the line.
    """
    items = list(math[0])
    if len(items) == 1 and items[0].tag == "mstyle" and items[0].get("scriptlevel") == "0":
        style, items = items[0].get("displaystyle"), list(items[0])
        math.attrib.update({"displaystyle": style} if style else {})
    is_list = any(map(_is_quad, items))
    terms: list[list[list[Element]]] = [[[]]]
    depth = 0
    for n, item in enumerate(items):
        terms[-1][-1].append(item)
        sign = _sign(_nucleus(item))
        depth += (sign in _OPENING) - (sign in _CLOSING)
        if n == 0 or n + 1 == len(items) or items[n + 1].tag == "mspace":
            continue
        starts_factor = not _sign(items[n + 1]) or _sign(items[n + 1]) in _OPENING
        is_between = sign in _BREAK_AFTER and item.get("form") != "prefix"
        if (is_between and item.get("lspace") != "0.06em") or (
            starts_factor and (sign in _CLOSING or _is_gap(item, items[n - 1]))
        ):
            if depth > 0 or (is_list and not _is_quad(item)):
                terms[-1].append([])
            else:
                terms.append([[]])
    if len(terms) > 1 or len(terms[0]) > 1:
        math.set("class", "long")
        math[:] = [_row([_row(piece) for piece in term]) for term in terms]


def _is_gap(item: Element, before: Element) -> bool:
    return item.tag == "mspace" and not _is_function(before)


def _is_quad(item: Element) -> bool:
    return item.tag == "mspace" and item.get("width") in ("1em", "2em")


def _row(items: list[Element]) -> Element:
    row = Element("mrow")
    row.extend(items)
    return row
