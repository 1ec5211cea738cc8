"""Keeps a question on an instructor's model fit for paper, whatever the model's numbers are."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, TypeVar

from autograder.answers import Answer
from autograder.answers.base import LONGEST_ANSWER
from autograder.authoring.draft import require
from autograder.exact import leading_zeros
from autograder.pgm import Model

T = TypeVar("T")

_SMALLEST = Fraction(1, 10**7)


def decimals_for(value: Fraction) -> int:
    """Three, or as many as keep two digits of a small number."""
    return max(3, 2 + leading_zeros(value))


def decimals(model: Model | None, asked: int, *probabilities: Fraction) -> int:
    """On a model, as many as keep two digits of each probability and of its complement."""
    if not model:
        return asked
    least = min([min(p, 1 - p) for p in probabilities if 0 < p < 1], default=Fraction(1, 2))
    require(least >= _SMALLEST, "no probability is too near to 0 or 1")
    return max(asked, decimals_for(least))


def failing(model: Model | None, answer: Answer, values: Iterable[T]) -> list[T]:
    """On a model, just those outcomes of a wrong method that lose marks, and can be typed."""
    wrong: Any = answer
    return [
        value
        for value in values
        if not model or (wrong.clearly_wrong(value) and len(wrong.write(value)) <= LONGEST_ANSWER)
    ]
