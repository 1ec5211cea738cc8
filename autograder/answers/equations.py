"""A number or a matrix with its working: `p = 0.4 x 0.6 = 0.24`, `15/49 ≈ 0.31`, `31 parameters`.

Which side counts never depends on the key, as a receipt shows the reading before the deadline.
"""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from autograder.answers.base import RefusedError, unquoted
from autograder.answers.numerals import joined, numeral, with_raised_points
from autograder.answers.sentences import is_label, outside_brackets, sides
from autograder.answers.spoken import in_signs
from autograder.answers.tokens import Token, Tokens, split, tokenise, words
from autograder.answers.vocabulary import APPROXIMATELY, UNITS

Entries = tuple[Fraction, ...]
"""Row after row."""

_SAYS_AGAIN = re.compile(
    r"(?<=[\d()\]%]),? ?(?:(?:or|so|which is|that is|gives|round(?:s|ed) to) "
    r"|i\.?e\.?,?|==|=>|-+>|[→⇒⟹])"
)
_ASSIGNS = re.compile(r"^([^\W\d][^-+*/^<>]*?) ?(?:==|<-(?= )|->|=>|[→⇒])(?![^()]*\))")
_SIGNS = {"<": Token("[", "<"), ">": Token("]", ">")}
_FUNCTIONS = {"exp", "log", "ln", "sqrt", "diag", "Fraction", "round", "array", "e", "pi", "π"}
_FUNCTIONS |= {"sum", "pow"}
_AFTER_NUMBER = UNITS | {"and"}
_IN_NUMERALS = {"number", "%", "-", ",", ";", "&", "[", "]", "(", ")"}


class _Side(NamedTuple):
    entries: Entries
    unit: Fraction
    """Of the last decimal that is written out. It is zero for whole numbers and arithmetic."""


def equation(text: str, *, is_whole: bool = False) -> list[Tokens]:
    """The sides that hold a value."""
    text = _SAYS_AGAIN.sub(" = ", _ASSIGNS.sub(r"\1 =", in_signs(unquoted(text))))
    tokens = [_SIGNS.get(token.text, token) for token in tokenise(text)]
    first, *later = sides(tokens, _is_symbolic)
    found = [first, *[side for side in later if not _is_formula(side)]]
    return [with_raised_points(_bare(side), is_whole=is_whole) for side in found]


def _is_symbolic(tokens: Tokens) -> bool:
    """`exp(1)` looks like a label, but has a value that the other sides must agree with."""
    names = [token.text for token in tokens if token.kind == "word"]
    return is_label(tokens) and (len(tokens) == 1 or not _FUNCTIONS.issuperset(names))


def _is_formula(tokens: Tokens) -> bool:
    """Later sides may name the quantity too, as `p` and `P(A | B)` do, but `more` does not."""
    outside = outside_brackets(tokens)
    return _is_symbolic(tokens) and all(len(t.text) == 1 and t.text != "e" for t in outside)


def _bare(side: Tokens) -> Tokens:
    start, end = 0, len(side)
    if side and side[0].text.lower() in APPROXIMATELY:
        start = 2 if side[1:2] and side[1].kind == "." else 1
    while end > start and (
        side[end - 1].text.lower() in _AFTER_NUMBER or side[end - 1].kind == "..."
    ):
        end -= 1
    return side[start:end]


def with_restatement(side: Tokens) -> list[Tokens]:
    """`3/8 (0.375)` and `3/8 (≈ 0.38)` have two sides. This is for a single number only."""
    if not side or side[-1].kind != ")":
        return [side]
    depth = 0
    for start in range(len(side) - 1, 0, -1):
        depth += (side[start].kind == ")") - (side[start].kind == "(")
        if depth == 0:
            before, inside = side[:start], side[start + 1 : -1]
            is_set_off = side[start].gap and before[-1].kind in ("number", "%", ")")
            if is_set_off and words(before) != words(inside):  # 0.5 (0.5) may be a product.
                return [before, *filter(None, [_bare(piece) for piece in split(inside, "=")])]
            break
    return [side]


def agreed(
    written: Sequence[Tokens], read: Callable[[Tokens], Entries], tolerance: Fraction
) -> Entries:
    """The last side that is not rounded too far, if all the others agree with it."""
    if len(written) == 1:
        return read(written[0])
    found = [_Side(read(side), _unit(side)) for side in written]
    meant = min(reversed(found), key=lambda side: max(side.unit, tolerance))
    if not all(meant.entries):
        # 1/4000 ≈ 0.000 has lost all its digits.
        meant = min(reversed(found), key=lambda side: side.unit)
    for side in found:
        for entry, other in zip(side.entries, meant.entries, strict=True):
            apart = abs(entry - other)
            is_rounding = tolerance and apart <= side.unit / 2
            if entry * other < 0 or not (apart == 0 or apart < tolerance or is_rounding):
                raise RefusedError("Its sides are not equal.")
    return meant.entries


def _unit(side: Tokens) -> Fraction:
    if not _IN_NUMERALS.issuperset([token.kind for token in side]):
        return Fraction(0)
    if any(a.kind == "number" and b.kind == "-" for a, b in pairwise(side)):
        return Fraction(0)
    if side[0].kind not in "[(" and not any("." in token.text for token in side):
        side = joined(side, spaces=False)
    scale = 100 if side[-1].kind == "%" else 1
    units = [numeral(token.text)[1] / scale for token in side if token.kind == "number"]
    return min(units) if min(units) < 1 else Fraction(0)
