"""Estimating one row of a table from complete data."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.pgm.networks import Assignment

Counts = Sequence[tuple[Assignment, int]]
"""Each full assignment, with the number of cases that have it."""


def matching_counts(data: Counts, event: Assignment) -> list[int]:
    return [count for case, count in data if event.items() <= case.items()]


class Dirichlet(NamedTuple):
    """A distribution over one row of a table, with a parameter for each state."""

    alpha: dict[str, int]

    @property
    def total(self) -> int:
        return sum(self.alpha.values())

    def updated(self, counts: Mapping[str, int]) -> "Dirichlet":
        return Dirichlet({state: alpha + counts[state] for state, alpha in self.alpha.items()})

    def mean(self, state: str) -> Fraction:
        return Fraction(self.alpha[state], self.total)

    def mode(self, state: str) -> Fraction:
        """It is defined if no parameter is below one, and some parameter is above."""
        return Fraction(self.alpha[state] - 1, self.total - len(self.alpha))
