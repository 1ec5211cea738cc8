"""Keeps a question on an instructor's model fit for paper, whatever the model's numbers are."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from autograder.answers import Answer
from autograder.answers.base import LONGEST_ANSWER
from autograder.authoring.draft import require
from autograder.authoring.own_keys import decimals_for
from autograder.exact import leading_zeros, rounded
from autograder.pgm import Model

T = TypeVar("T")

_SMALLEST = Fraction(1, 10**7)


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


def brief(value: Any) -> Any:
    """A number, or each of several, cut short as in 0.12345… if it has too many digits."""
    if not isinstance(value, Fraction | int):
        return [brief(item) for item in value]
    if 10**8 % value.denominator == 0 or value.denominator < 1000:
        return value
    places = 5 + leading_zeros(Fraction(value))
    cut = Fraction(int(value * 10**places), 10**places)
    return value if cut == value else rounded(cut, places) + "…"


def in_words(listed: Iterable[str]) -> str:
    """Names, or an assignment, as text. Unlike a formula, it can run over several lines."""
    if isinstance(listed, Mapping):
        listed = [f"{name}\xa0=\xa0{state}" for name, state in listed.items()]
    return ", ".join(listed)


def in_braces(names: Iterable[str]) -> str:
    """A set as text."""
    return f"{{{in_words(names)}}}"
