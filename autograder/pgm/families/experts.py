"""Hierarchical mixtures of linear experts, with two levels of gates (Jordan and Jacobs)."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.reals import logistic


class Linear(NamedTuple):
    weights: Sequence[int]
    bias: Fraction

    def at(self, x: Sequence[int]) -> Fraction:
        return self.bias + sum(w * value for w, value in zip(self.weights, x, strict=True))


def branches(activation: Fraction) -> tuple[Fraction, Fraction]:
    """The probabilities that a logistic gate goes left and right."""
    return logistic(activation), logistic(-activation)


def path_weights(top: Sequence[Fraction], lower: Sequence[Sequence[Fraction]]) -> list[Fraction]:
    """The probability of reaching each expert, from those of each gate's branches."""
    return [first * second for first, gate in zip(top, lower, strict=True) for second in gate]


def tree_parameters(top: int, lower: int, per_function: int, lower_gates: int) -> int:
    """A gate has a linear function for each branch but one; an expert has one, and a variance."""
    functions = (top - 1) + lower_gates * (lower - 1) + top * lower
    return functions * per_function + top * lower
