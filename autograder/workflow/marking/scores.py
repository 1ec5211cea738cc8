"""Points as staff type them."""

import re
from fractions import Fraction

from autograder.answers import UnreadableError
from autograder.answers.arithmetic import evaluate
from autograder.errors import InputError
from autograder.exact import exact_text, terminates, trimmed

ROUNDING = Fraction(1, 200)
"""Two thirds of a point is shown as 0.67."""
_OUT_OF = re.compile(r"[\d.,]+ */ *(\d{1,9}(?:[.,]\d{1,9})?)")
_FRACTION = re.compile(r"\(?\s*(?:[\d.,]+\s*[/÷⁄∕]\s*[\d.,]+|[¼-¾⅐-⅞])\s*\)?")
_UNIT = re.compile(r"\s*(?:points?|pts?)$", re.IGNORECASE)


def read_share(typed: str | float | Fraction, points: Fraction, part: str) -> Fraction:
    """Of an override. A part of no points can still be called right, with `100%`."""
    scale = points or Fraction("%" in str(typed))
    return _read_points(typed, scale, part) / (scale or 1)


def _read_points(typed: str | float | Fraction, points: Fraction, part: str) -> Fraction:
    """Where a score may be a share as well, a bare fraction can have two readings."""
    if not isinstance(typed, str):
        return read_score(typed, points, part)
    text, has_unit = _UNIT.subn("", typed.strip())
    if has_unit:
        return read_score(f"({text})" if _FRACTION.fullmatch(text) else text, points, part)
    score = read_score(text, points, part)
    if _FRACTION.fullmatch(text) and 0 < score <= 1 and points != 1:
        raise InputError(
            f"{text} has two readings. For that share of {trimmed(points)}, type "
            f"{_typable(score * points)}. For so much of one point, type {_typable(score)}."
        )
    return score


def _typable(score: Fraction) -> str:
    return exact_text(score) if terminates(score) else f"{score} points"


def read_worth(typed: str, points: Fraction, earlier: Fraction | None) -> Fraction:
    """Of a rubric's line, as a share. One that was left as it was shown stays exactly `earlier`."""
    if earlier is not None and typed.strip() == as_typed(earlier, points):
        return earlier
    sign, text = typed.strip()[:1], typed.strip().lstrip("+-−").strip()
    if not text:
        raise InputError("A line needs a worth, such as 0.5, or -0.5 for a deduction.")
    share = read_share(text, points, "this part")
    return -share if sign in "-−" else share


def as_typed(share: Fraction, points: Fraction) -> str:
    return trimmed(share * points) if points else f"{trimmed(100 * share)}%"


def in_words(share: Fraction, points: Fraction) -> str:
    typed = as_typed(share, points)
    return f"{typed} of {trimmed(points)}" if points else typed


def read_score(typed: str | float | Fraction, points: Fraction, part: str) -> Fraction:
    text = str(typed)
    if (
        isinstance(typed, str)
        and (total := _OUT_OF.fullmatch(text.strip()))
        and _is_maximum(total[1], points)
    ):
        raise InputError(
            f"It may be a fraction, or points out of {trimmed(points)}. Type the points alone, "
            "such as 1 or 0.5."
        )
    try:
        score = evaluate(text.strip()) * (points if text.strip().endswith("%") else 1)
    except UnreadableError as error:
        raise InputError(f"The score is {text!r}. {error}") from None
    score = points if abs(score - points) <= ROUNDING else score
    if not 0 <= score <= points:
        raise InputError(f"The score must be from 0 to {trimmed(points)}, the points of {part}.")
    return score


def _is_maximum(text: str, worth: Fraction) -> bool:
    """Out of one point, both readings agree."""
    return worth != 1 and trimmed(Fraction(text.replace(",", "."))) == trimmed(worth)
