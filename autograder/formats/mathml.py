"""Formulas as MathML, which browsers show with no script and no network."""

import re
from functools import lru_cache
from html import escape

from autograder.document.tex import unescape
from autograder.errors import InputError

# Conversion is slow, and a class's formulas differ mostly in their letters and numbers. So those
# are swapped for numbered stand-ins, and each shape of formula is converted once.
_ATOM = re.compile(
    r"\\text\{(?P<words>(?:\\.|[^{}\\]|\{[^{}]*\})*)\}"
    r"|\\(?:math[a-z]+|operatorname|begin|end)(?:\{[^{}]*\})+|\\[A-Za-z]+|\\."
    r"|(?P<atom>[A-Z]|(?<=[_^])\d|\d+(?:\.\d+)?)"
)
_FIRST_STAND_IN = 900000
_STAND_IN = re.compile(r"<mrow><mn>(9\d{5})</mn></mrow>")
_SPACING = {
    "<mrow><mo>&#x0003D;</mo></mrow>": '<mo lspace="0.06em" rspace="0.06em">=</mo>',  # {=}
    "<mi>&#x027C2;</mi>": "<mo>⊥</mo>",
}


@lru_cache(maxsize=8192)
def mathml(tex: str, block: bool = False) -> str:
    atoms: list[str] = []

    def stand_in(match: re.Match[str]) -> str:
        if atom := match["atom"]:
            atoms.append(f"<mi>{atom}</mi>" if atom.isalpha() else f"<mn>{atom}</mn>")
        elif match["words"] is not None:
            atoms.append(f"<mtext>{escape(unescape(match['words']))}</mtext>")
        else:
            return match[0]
        return f"{{{_FIRST_STAND_IN + len(atoms) - 1}}}"

    try:
        return _shape(_ATOM.sub(stand_in, tex), block).format(*atoms)
    except Exception as error:  # latex2mathml's errors have no common base.
        raise InputError(f"The formula ${tex}$ cannot be set ({type(error).__name__}).") from None


@lru_cache(maxsize=1024)
def _shape(tex: str, block: bool) -> str:
    """A format string with a field for each stand-in."""
    from latex2mathml.converter import convert

    if len(re.findall(r"(?<!\\)\{", tex)) != len(re.findall(r"(?<!\\)\}", tex)):
        raise SyntaxError("Its braces do not match.")
    converted = convert(tex, display="block" if block else "inline")
    converted = converted.replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "")
    for loose, as_in_tex in _SPACING.items():
        converted = converted.replace(loose, as_in_tex)
    converted = converted.replace("{", "{{").replace("}", "}}")
    return _STAND_IN.sub(lambda match: f"{{{int(match[1]) - _FIRST_STAND_IN}}}", converted)
