"""Points as staff type them."""

import re
from fractions import Fraction

from autograder.answers import UnreadableError
from autograder.answers.arithmetic import evaluate
from autograder.errors import InputError
from autograder.exact import trimmed

ROUNDING = Fraction(1, 200)
"""Two thirds of a point is shown as 0.67."""
_OUT_OF = re.compile(r"[\d.,]+ */ *(\d{1,9}(?:[.,]\d{1,9})?)")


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
