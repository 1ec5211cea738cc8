"""Fit probabilistic PCA from eigenvalues, then find a covariance, the posterior and independences.

The data have four dimensions. The eigenvectors are exact decimals, and so is the fitted W.
"""

from fractions import Fraction
from typing import Annotated

import numpy as np

from autograder.authoring import Draft, Rng, between, require, sqrt
from autograder.authoring.parts import linear_parts as linear
from autograder.authoring.parts.latent_models import layers
from autograder.authoring.parts.structure_parts import independence_parts
from autograder.pgm.families.gaussians import Array, Gaussian, diagonal, identity, rational

_DIMENSIONS = 4
_UNIT_VECTORS_IN_TENTHS = [(2, 4, 4, 8), (1, 5, 5, 7), (1, 3, 3, 9), (1, 1, 7, 7)]


def _orthonormal(rng: Rng, columns: int) -> Array:
    a, b, c, d = (
        n * rng.choice([-1, 1]) for n in rng.shuffled(rng.choice(_UNIT_VECTORS_IN_TENTHS))
    )
    return rational(rng.shuffled([[a, -b], [b, a], [c, -d], [d, c]]))[:, :columns] / 10


def draw(
    rng: Rng,
    *,
    components: Annotated[int, between(1, 2, "Hidden dimensions")] = 2,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
) -> Draft:
    noise, gap = Fraction(rng.integer(4, 15), 10), Fraction(rng.integer(1, 5), 10)
    dropped = [noise + gap, *[noise] * (components == 1), noise - gap]
    lengths = rational(sorted(rng.sample(range(3, 9), components), reverse=True)) / 2
    kept, u = rational([length**2 + noise for length in lengths]), _orthonormal(rng, components)
    require(gap < noise and sum(dropped) < kept[-1], "the discarded eigenvalues are small")
    mu = rational([rng.integer(-3, 5) for _ in u])
    x = mu + [rng.choice([-3, -2, -1, 1, 2, 3]) for _ in u]
    pair, projection = sorted(rng.sample(range(_DIMENSIONS), 2)), u.T @ (x - mu)
    require(abs(projection).min() >= Fraction(1, 2), "the posterior mean is not nearly zero")

    def fitted(variance: Fraction, subtracted: Fraction) -> list[Array]:
        scale = diagonal([sqrt(value - subtracted) for value in kept])
        prior = Gaussian.standard(components)
        block = prior.image(u[pair] @ scale, variance * identity(2))
        # Across the eigenvectors, x is pure noise and tells nothing about z.
        posterior = prior.given(projection, scale, variance * identity(components))
        return [rational([variance]), block.covariance, posterior.covariance, posterior.mean]

    keys = fitted(noise, noise)
    require(abs(keys[1][0, 1]) >= Fraction(1, 20), "the covariance is not nearly zero")
    total = sum(dropped, Fraction(0))
    summed, diluted = fitted(total, total), fitted(total / _DIMENSIONS, total / _DIMENSIONS)
    wrong = [
        {"eigenvalues-summed": one, "wrong-denominator": other}
        for one, other in zip(summed, diluted, strict=True)
    ]
    for mistakes, value in zip(wrong[1:], fitted(noise, Fraction(0))[1:], strict=True):
        mistakes["noise-not-subtracted"] = value
    wrong[1]["noise-omitted"] = keys[1] - noise * identity(2)
    wrong[3]["mean-not-subtracted"] = lengths / kept * (u.T @ x)
    wrong[3]["plain-projection"] = projection

    a = linear.answer_to("a", keys[0])
    roots = np.array([linear.Term(f"sqrt({term})") for term in kept - a])
    steps = [
        None,
        (u[pair] * (kept - a)) @ u[pair].T + a * identity(2),
        a * diagonal(1 / kept),
        roots * (projection / kept),
    ]
    names = ["noise", "marginal", "covariance", "mean"]
    minutes = [2.5, 2 + 1.5 * components, 1 + components / 2, 1 + 2 * components]
    graph, plan, claims = layers("z", u)
    structure = independence_parts(rng, graph, claims, count=3)
    data = {"eigenvalues": rational([*kept, *dropped]), "eigenvectors": u.T, "mu": mu, "x": x}
    pair_names = [f"x{i + 1}" for i in pair]
    return Draft(
        *[
            linear.ask(
                names[n],
                keys[n],
                decimals,
                wrong[n],
                steps[n],
                minutes=minutes[n],
                is_covariance=n < 3,
            )
            for n in range(4)
        ],
        *structure.asks,
        given=linear.listed(data) | {"pair": pair_names, **structure.given},
        work=structure.work + 5 + 12 * components,
        **linear.context(data),
        keys=keys,
        noise=noise,
        kept=kept,
        dropped=dropped,
        lengths=lengths,
        projection=projection,
        pair=pair_names,
        rows=(u * lengths)[pair],
        graph=graph,
        plan=plan,
        verdicts=structure.verdicts,
    )
