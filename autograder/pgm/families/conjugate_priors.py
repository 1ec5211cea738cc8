"""Conjugate updates, each by the right method and by the wrong ones.

Each gives the number of observations that the prior is worth, two numbers about the posterior, and
a prediction that follows from those.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.pgm.by_hand.estimation import Dirichlet
from autograder.pgm.families.gaussians import Gaussian

Results = tuple[Fraction | None, Fraction | None, Fraction | None, Fraction | None]
"""None where a wrong method makes no difference, or has no answer."""


class Update(NamedTuple):
    right: tuple[Fraction, Fraction, Fraction, Fraction]
    slips: dict[str, Results]
    """By the names that feedback uses."""


def gaussian_mean(
    mean: Fraction,
    variance: Fraction,
    noise: Fraction,
    data: Sequence[Fraction],
    as_precision: bool,
) -> Update:
    """The posterior's spread and mean, and the spread of a new observation.

    The prior is N(mean, variance), and `noise` is the variance of an observation about the mean.
    """
    size = len(data)
    average = sum(data, Fraction(0)) / size

    def spread(own: Fraction) -> Fraction:
        return 1 / own if as_precision else own

    def results(own: Fraction, centre: Fraction) -> tuple[Fraction, Fraction, Fraction]:
        return spread(own), centre, spread(noise + own)

    def updated(count: int) -> tuple[Fraction, Fraction, Fraction]:
        posterior = Gaussian([mean], [[variance]]).given([average], [[1]], [[noise / count]])
        return results(posterior.covariance[0, 0], posterior.mean[0])

    added = variance + noise / size
    centre = added * (mean / variance + size * average / noise)
    return Update(
        (noise / variance, *updated(size)),
        {
            "ratio-inverted": (variance / noise, None, None, None),
            "variances-added": (None, *results(added, centre)),
            "prior-ignored": (None, *results(noise / size, average)),
            "sample-size-ignored": (None, *updated(1)),
            "parameter-taken-as-known": (None, None, None, spread(noise)),
        },
    )


def squared_distance(data: Sequence[Fraction], centre: Fraction) -> Fraction:
    return sum([(x - centre) ** 2 for x in data], Fraction(0))


def gaussian_precision(
    shape: int, rate: Fraction, mean: Fraction, data: Sequence[Fraction], as_scale: bool
) -> Update:
    """The shape, the rate or scale, and the mean of the Gamma posterior. `mean` is known."""
    half, squares = Fraction(len(data), 2), squared_distance(data, mean)
    about_average = squared_distance(data, sum(data, Fraction(0)) / len(data))

    def results(
        a: Fraction, b: Fraction, inverted: bool = as_scale
    ) -> tuple[Fraction, Fraction, Fraction]:
        return a, 1 / b if inverted else b, a / b

    confused = results(shape + half, 1 / rate + squares / 2, not as_scale)
    return Update(
        (Fraction(2 * shape), *results(shape + half, rate + squares / 2)),
        {
            "half-lost": (Fraction(shape), *results(shape + 2 * half, rate + squares)),
            "prior-ignored": (None, *results(half, squares / 2)),
            "sample-mean-used": (None, None, *results(shape + half, rate + about_average / 2)[1:]),
            "rate-for-scale" if as_scale else "scale-for-rate": (None, None, *confused[1:]),
            "wrong-mean-formula": (None, None, None, (shape + half) * (rate + squares / 2)),
        },
    )


def outcome_probabilities(prior: Dirichlet, counts: dict[str, int], state: str) -> Update:
    """The state's posterior parameter, the sum of all, and the chance of the state twice more."""

    def results(posterior: Dirichlet) -> tuple[Fraction, Fraction, Fraction]:
        after = posterior.updated({other: int(other == state) for other in counts})
        twice = posterior.mean(state) * after.mean(state)
        return Fraction(posterior.alpha[state]), Fraction(posterior.total), twice

    posterior = prior.updated(counts)
    exponents = posterior.updated(dict.fromkeys(counts, -1))
    return Update(
        (Fraction(prior.total), *results(posterior)),
        {
            "prior-ignored": (None, *results(Dirichlet(counts))),
            "exponent-for-parameter": (Fraction(prior.total - len(counts)), *results(exponents)),
            "parameter-taken-as-known": (None, None, None, posterior.mean(state) ** 2),
        },
    )
