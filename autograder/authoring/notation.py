"""How values look in wording: as words, and between dollar signs as mathematics."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from autograder.document import Formula
from autograder.document.symbols import symbol
from autograder.document.tex import escape
from autograder.exact import exact_text, is_unwieldy, leading_zeros, rounded, terminates
from autograder.pgm import Path

_ARROWS = {"->": r"\to", "<-": r"\leftarrow", "-": "-"}
_PLAIN = re.compile(r"[A-Za-z]|\d+(?:\.\d+)?")


def as_words(value: Any) -> str:
    if type(value) is not Fraction:
        return str(value)
    return approx(value).tex if is_unwieldy(value) else exact_text(value)


def as_tex(value: Any) -> str:
    """A name, a number, an assignment such as A = 1, a path, or a list of them."""
    if isinstance(value, str):
        return _name(value)
    if isinstance(value, Formula):
        return value.tex
    if isinstance(value, Path):
        return _path(value)
    if isinstance(value, (int, float)):
        return str(value)
    if isinstance(value, (tuple, list)):
        return _listed(value)
    if isinstance(value, Fraction):
        if terminates(value) or is_unwieldy(value):
            return as_words(value)
        return rf"{'-' * (value < 0)}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
    if isinstance(value, Mapping):
        return ", ".join([f"{as_tex(name)}{{=}}{as_tex(state)}" for name, state in value.items()])
    return _listed(value)


def _listed(items: Iterable[Any]) -> str:
    return ", ".join([as_tex(item) for item in items if item or item == 0])


@lru_cache(maxsize=4096)
def _name(name: str) -> str:
    if _PLAIN.fullmatch(name):
        return name
    return sign.tex if (sign := symbol(name)) else rf"\text{{{escape(name)}}}"


def _path(route: Path) -> str:
    steps = zip(route.arrows, route.nodes[1:], strict=True)
    tail = "".join([f" {_ARROWS[arrow]} {_name(node)}" for arrow, node in steps])
    return _name(route.nodes[0]) + tail


def approx(value: Fraction, digits: int = 4) -> Formula:
    """With so many decimals, not counting zeros after the point; fewer if they are exact."""
    text = rounded(value, digits + leading_zeros(value))
    return Formula(exact_text(value) if Fraction(text) == value else text)
