"""Parts whose answers come from linear algebra, and the formulas by which one follows another."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec import UNSET

from autograder.answers import Matrix, Number
from autograder.authoring.draft import Ask
from autograder.authoring.formulas import matrix
from autograder.authoring.notation import as_tex
from autograder.document import Formula
from autograder.exact import rounded
from autograder.pgm.families.gaussians import Array, rational

SAFE_FACTOR = 10
"""Multiply by less, and a value kept to one more decimal than asked still gives a right answer."""


class Term:
    """Arithmetic on earlier answers, as text. Arrays of terms multiply like any others."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: object) -> "Term":
        return Term(f"({self} + ({other}))")

    def __sub__(self, other: object) -> "Term":
        return Term(f"({self} - ({other}))")

    def __rsub__(self, other: object) -> "Term":
        return Term(f"(({other}) - {self})")

    def __mul__(self, other: object) -> "Term":
        return Term(f"({self} * ({other}))")

    def __truediv__(self, other: object) -> "Term":
        return Term(f"({self} / ({other}))")

    __radd__, __rmul__ = __add__, __mul__


def answer_to(letter: str, key: Array) -> Array:
    """What the student gives for an earlier part, in the shape of its key."""
    names = [f"{letter}{n + 1}" for n in range(key.size)] if key.size > 1 else [letter]
    return np.array([Term(name) for name in names]).reshape(key.shape)


def ask(
    wording: str,
    key: Array,
    decimals: int,
    mistakes: Mapping[str, Array],
    follows: Array | None = None,
    *,
    minutes: float,
    is_covariance: bool = False,
) -> Ask:
    """A vector or a matrix, or a number if it has one entry. `follows` is built on `answer_to`."""
    formula = "" if follows is None else "; ".join(map(str, follows.flat))
    if key.size > 1:
        answer = Matrix.of(key, decimals, positive=is_covariance)
        return Ask(wording, answer, mistakes, follows=formula, minutes=minutes)
    numbers = {name: value.item() for name, value in mistakes.items()}
    number = Number(key.item(), decimals, positive=is_covariance or UNSET)
    return Ask(wording, number, numbers, follows=formula, minutes=minutes)


def to_decimals(array: Array, decimals: int) -> Array:
    return rational([rounded(entry, decimals) for entry in array.flat]).reshape(array.shape)


def shown(array: Array) -> Formula:
    """For wording: a matrix, a column or a bare number."""
    return matrix(array) if array.size > 1 else Formula(as_tex(array.item()))


def ending(array: Array, decimals: int) -> Formula:
    """The end of a calculation, like `result` for a number."""
    short = to_decimals(array, decimals)
    return Formula(("= " if (short == array).all() else r"\approx ") + shown(short).tex)


def listed(arrays: Mapping[str, Array]) -> dict[str, Any]:
    """For a draft's `given`."""
    return {name: array.tolist() for name, array in arrays.items()}


def context(arrays: Mapping[str, Array]) -> dict[str, Any]:
    """For a draft's wording: the arrays, and the functions that show them."""
    return {**arrays, "shown": shown, "ending": ending}
