"""Distributions in the form p(x) = h(x) exp(ηᵀ u(x) − A(η)).

η is the natural parameter, u the statistic, h the base measure and A the log normaliser. Shapes are
whole numbers, so that the gamma function is a factorial. A power of x can go into h or into η: with
`reciprocal`, the base measure of a Gamma or a Dirichlet is 1/∏x rather than 1, and a Wishart's is
|Λ|^(−3/2).
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import factorial, prod
from typing import Any, NamedTuple

import numpy as np

from autograder.pgm.families.gaussians import Array, Entries, determinant, inverse, rational
from autograder.reals import PI, log

HALF = Fraction(1, 2)


class NaturalForm(NamedTuple):
    natural: Array
    log_normaliser: Fraction
    statistic: Callable[[Any], Entries]
    log_base: Callable[[Any], Fraction]
    slips: dict[str, Entries]
    """The natural parameters that wrong methods give, by the names that feedback uses."""

    def sufficient_statistics(self, data: Sequence[Any]) -> Array:
        return rational(rational([self.statistic(x) for x in data]).sum(axis=0))

    def log_base_of(self, data: Sequence[Any]) -> Fraction:
        return sum(map(self.log_base, data), Fraction(0))

    def log_likelihood(self, data: Sequence[Any]) -> Fraction:
        inner: Fraction = self.natural.dot(self.sufficient_statistics(data))
        return inner - len(data) * self.log_normaliser + self.log_base_of(data)


def gaussian(mean: Fraction, variance: Fraction) -> NaturalForm:
    """u(x) = (x, x²) and h(x) = 1/√(2π)."""
    linear = mean / variance
    return NaturalForm(
        rational([linear, -HALF / variance]),
        (mean * linear + log(variance)) / 2,
        lambda x: [x, x * x],
        lambda x: -log(2 * PI) / 2,
        {"sign-lost": [linear, HALF / variance], "half-lost": [linear, -1 / variance]},
    )


def bernoulli(means: Sequence[Fraction]) -> NaturalForm:
    """Independent bits, with u(x) = x and h(x) = 1."""
    odds = rational([log(mean / (1 - mean)) for mean in means])
    return NaturalForm(
        odds,
        -log(Fraction(prod(1 - mean for mean in means))),
        list,
        lambda x: Fraction(0),
        {"sign-lost": -odds, "odds-not-taken": [log(mean) for mean in means]},
    )


def multinomial(means: Sequence[Fraction], trials: int) -> NaturalForm:
    """u(x) is all counts but the last, and h(x) is the multinomial coefficient."""
    *free, last = means
    odds = rational([log(mean / last) for mean in free])
    return NaturalForm(
        odds,
        -trials * log(last),
        lambda x: x[:-1],
        lambda x: log(factorial(trials) // prod(map(factorial, x))),
        {"sign-lost": -odds, "odds-not-taken": [log(mean) for mean in free]},
    )


def gamma(shape: int, rate: Fraction, reciprocal: bool) -> NaturalForm:
    """u(x) = (ln x, x)."""
    own, other = (shape, shape - 1) if reciprocal else (shape - 1, shape)
    return NaturalForm(
        rational([own, -rate]),
        log(factorial(shape - 1) / rate**shape),
        lambda x: [log(x), x],
        lambda x: -log(x) * reciprocal,
        {"sign-lost": [own, rate], "other-base-measure": [other, -rate]},
    )


def dirichlet(alpha: Sequence[int], reciprocal: bool) -> NaturalForm:
    """u(x) is the logarithm of each entry."""
    whole = rational(alpha)
    own, other = (whole, whole - 1) if reciprocal else (whole - 1, whole)
    return NaturalForm(
        own,
        log(Fraction(prod(factorial(a - 1) for a in alpha), factorial(sum(alpha) - 1))),
        lambda x: [log(entry) for entry in x],
        lambda x: -log(prod(x)) * reciprocal,
        {"other-base-measure": other},
    )


def wishart(scale: Entries, degrees: int, reciprocal: bool) -> NaturalForm:
    """On 2 × 2 matrices, with u(Λ) = (Λ₁₁, Λ₁₂, Λ₂₂, ln|Λ|)."""
    (first, across), (_, second) = inverse(scale)
    # The trace has Λ₁₂ twice.
    trace = np.array([first, 2 * across, second])
    whole, less = HALF * degrees, HALF * (degrees - 3)
    own, other = (whole, less) if reciprocal else (less, whole)
    return NaturalForm(
        rational([*-trace / 2, own]),
        # 2^ν Γ₂(ν/2) is 4π (ν − 2)!, by Legendre's duplication formula.
        log(4 * PI * factorial(degrees - 2)) + whole * log(determinant(scale)),
        lambda x: [*x[0], x[1][1], log(determinant(x))],
        lambda x: -3 * HALF * log(determinant(x)) * reciprocal,
        {
            "sign-lost": [*trace / 2, own],
            "half-lost": [*-trace, own],
            "off-diagonal-counted-once": [-first / 2, -across / 2, -second / 2, own],
            "other-base-measure": [*-trace / 2, other],
        },
    )
