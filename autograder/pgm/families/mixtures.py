"""Gaussians on the real line, and mixtures of them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.reals import PI, exp, sqrt


class Normal(NamedTuple):
    mean: Fraction
    variance: Fraction

    @property
    def peak(self) -> Fraction:
        """The density at the mean."""
        return 1 / sqrt(2 * PI * self.variance)

    @property
    def second_moment(self) -> Fraction:
        return self.variance + self.mean**2

    def exponent(self, x: Fraction) -> Fraction:
        return -((x - self.mean) ** 2) / (2 * self.variance)

    def density(self, x: Fraction) -> Fraction:
        return self.peak * exp(self.exponent(x))


class Mixture(NamedTuple):
    weights: Sequence[Fraction]
    components: Sequence[Normal]

    def weighted(self, values: Sequence[Fraction]) -> list[Fraction]:
        """Each component's value times its weight."""
        return [weight * value for weight, value in zip(self.weights, values, strict=True)]

    def average(self, values: Sequence[Fraction]) -> Fraction:
        return sum(self.weighted(values), Fraction(0))

    def densities(self, x: Fraction) -> list[Fraction]:
        return [component.density(x) for component in self.components]

    def responsibility(self, k: int, densities: Sequence[Fraction]) -> Fraction:
        return self.weights[k] * densities[k] / self.average(densities)

    def rounding_error(self, k: int, x: Fraction, places: int) -> Fraction:
        """The most that a responsibility is off if the steps by hand are rounded."""
        exact = self.densities(x)
        factored = [
            round(c.peak, places) * round(exp(c.exponent(x)), places) for c in self.components
        ]
        routes = [self.weighted(own) for own in (exact, factored)]
        routes += [self.weighted([round(d, places) for d in own]) for own in (exact, factored)]
        routes += [[round(term, places) for term in terms] for terms in routes]
        return max(abs(terms[k] / sum(terms) - self.responsibility(k, exact)) for terms in routes)

    @property
    def mean(self) -> Fraction:
        return self.average([component.mean for component in self.components])

    @property
    def second_moment(self) -> Fraction:
        return self.average([component.second_moment for component in self.components])

    @property
    def variance(self) -> Fraction:
        return self.second_moment - self.mean**2


def free_parameters(components: int, dimensions: int) -> int:
    """Of a mixture whose components have full covariance matrices."""
    return components - 1 + components * (dimensions + dimensions * (dimensions + 1) // 2)
