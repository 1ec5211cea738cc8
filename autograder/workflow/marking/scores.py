"""Points as staff type them."""

from fractions import Fraction

from autograder.answers import UnreadableError
from autograder.answers.arithmetic import evaluate
from autograder.errors import InputError
from autograder.exact import trimmed


def read_score(text: str, points: Fraction, part: str) -> Fraction:
    try:
        score = evaluate(text.strip()) * (points if text.strip().endswith("%") else 1)
    except UnreadableError as error:
        raise InputError(f"The score is {text!r}. {error}") from None
    # Two thirds of a point is shown as 0.67.
    score = points if abs(score - points) <= Fraction(1, 200) else score
    if not (0 <= score <= points and points):
        raise InputError(f"The score must be from 0 to {trimmed(points)}, the points of {part}.")
    return score
