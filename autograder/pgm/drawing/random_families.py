"""Members of the exponential families, and data from them, with numbers fit for paper."""

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from autograder.pgm.families import exponential_families as families
from autograder.rng import Rng

Family = Literal["gaussian", "bernoulli", "multinomial", "gamma", "dirichlet", "wishart"]

SPREADS = [Fraction(text) for text in ("1/4", "2/5", "1/2", "2", "5/2", "4")]
"""Variances, precisions, rates or scales. None is its own reciprocal, and each one's is short."""


class Member(NamedTuple):
    parameters: dict[str, Any]
    form: families.NaturalForm
    observe: Callable[[], Any]
    """Draws a plausible observation."""


def random_split(rng: Rng, total: int, parts: int) -> list[int]:
    """Positive whole numbers with this sum."""
    cuts = sorted(rng.sample(range(1, total), parts - 1))
    return [high - low for low, high in pairwise((0, *cuts, total))]


def random_shares(rng: Rng, parts: int, steps: int = 10) -> list[Fraction]:
    return [Fraction(part, steps) for part in random_split(rng, steps, parts)]


def _positive_definite(rng: Rng) -> list[list[int]]:
    across = rng.choice([-2, -1, 1, 2])
    first, second = rng.shuffled([rng.integer(abs(across), 4), rng.integer(abs(across) + 1, 5)])
    return [[first, across], [across, second]]


def random_member(rng: Rng, family: Family, gaussian: str, gamma: str, reciprocal: bool) -> Member:
    """`gaussian` and `gamma` name the second parameter of those two families."""
    spread = rng.choice(SPREADS)
    match family:
        case "gaussian":
            mean = Fraction(rng.choice([-1, 1]) * rng.integer(1, 8), 2)
            form = families.gaussian(mean, spread if gaussian == "variance" else 1 / spread)
            return Member(
                {"mean": mean, gaussian: spread},
                form,
                lambda: mean + Fraction(rng.integer(-4, 4), 2),
            )
        case "bernoulli":
            means = [Fraction(n, 10) for n in rng.sample([1, 2, 3, 4, 6, 7, 8, 9], 3)]
            return Member(
                {"means": means},
                families.bernoulli(means),
                lambda: [int(rng.below(10) < 10 * mean) for mean in means],
            )
        case "multinomial":
            means, trials = random_shares(rng, 3, steps=20), rng.integer(4, 6)
            return Member(
                {"means": means, "trials": trials},
                families.multinomial(means, trials),
                lambda: [count - 1 for count in random_split(rng, trials + 3, 3)],
            )
        case "gamma":
            shape, rate = rng.integer(2, 7), spread if gamma == "rate" else 1 / spread
            return Member(
                {"shape": shape, gamma: spread, "base_measure": "1/x" if reciprocal else "1"},
                families.gamma(shape, rate, reciprocal),
                lambda: Fraction(rng.integer(1, int(4 * shape / rate) + 1), 2),
            )
        case "dirichlet":
            alpha = [rng.integer(2, 6) for _ in range(3)]
            return Member(
                {"alpha": alpha, "base_measure": "1/(x1 x2 x3)" if reciprocal else "1"},
                families.dirichlet(alpha, reciprocal),
                lambda: random_shares(rng, 3),
            )
        case "wishart":
            scale, degrees = _positive_definite(rng), rng.integer(4, 7)
            base = "det(x)^(-3/2)" if reciprocal else "1"
            return Member(
                {"scale": scale, "degrees": degrees, "base_measure": base},
                families.wishart(scale, degrees, reciprocal),
                lambda: _positive_definite(rng),
            )
