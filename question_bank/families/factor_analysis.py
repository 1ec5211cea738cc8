"""In factor analysis, find the marginal covariance, the factors' posterior and the independences.

With two factors, each has one loading of zero, so the graph differs from student to student.
The optional part counts the parameters of a larger model.
"""

from fractions import Fraction
from typing import Annotated

import numpy as np

from autograder.authoring import Ask, Count, Draft, Matrix, Rng, between, require
from autograder.authoring.parts import linear_parts as linear
from autograder.authoring.parts.latent_models import layers
from autograder.authoring.parts.structure_parts import independence_parts
from autograder.pgm.families.gaussians import (
    Gaussian,
    determinant,
    diagonal,
    identity,
    inverse,
    rational,
)

OPTIONAL_PARTS = ("parameters",)


def draw(
    rng: Rng,
    *,
    factors: Annotated[int, between(1, 2, "Hidden factors")] = 2,
    dimensions: Annotated[int, between(3, 4, "Visible variables")] = 3,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
) -> Draft:
    rows = range(dimensions)
    w = rational([[rng.choice([-2, -1, 1, 1, 2]) for _ in range(factors)] for _ in rows])
    if factors > 1:
        w[rng.sample(rows, factors), range(factors)] = Fraction(0)
    psi = diagonal([rng.choice(["0.5", "1", "2", "4"]) for _ in rows])
    mu = rational([rng.integer(-3, 5) for _ in rows])
    x = mu + [rng.choice([-2, -1, 1, 2, 3]) for _ in rows]
    weighted = w.T @ inverse(psi)
    evidence, pull = weighted @ w, weighted @ (x - mu)
    require(abs(pull).sum() < linear.SAFE_FACTOR, "a rounded covariance is good enough")
    require(evidence.all() and determinant(evidence), "the factors are coupled, but not alike")

    prior = Gaussian.standard(factors)
    marginal, posterior = prior.image(w, psi, mu), prior.given(x, w, psi, mu)
    smallest = min(abs(posterior.mean).min(), abs(posterior.covariance).min())
    require(smallest >= Fraction(1, 50), "no key is nearly zero")
    rough_gain = w.T @ linear.to_decimals(inverse(marginal.covariance), decimals + 1)
    errors = (rough_gain - prior.gain(w, psi)) @ np.column_stack([w, x - mu])
    require(2 * 10**decimals * abs(errors).max() < 1, "the way through p(x) survives rounding too")
    precision, swapped = identity(factors) + evidence, prior.given(x, w, inverse(psi), mu)
    covariances = {
        "prior-omitted": inverse(evidence),
        "precision-not-inverted": precision,
        "variance-for-precision": swapped.covariance,
    }
    means = {name: covariance @ pull for name, covariance in covariances.items()}
    require(means["prior-omitted"].all(), "rounding cannot change the sign of what follows")
    means["variance-for-precision"] = swapped.mean
    means["mean-not-subtracted"] = prior.given(x, w, psi).mean

    graph, plan, claims = layers("z", w)
    structure = independence_parts(rng, graph, claims)
    d, k = rng.integer(8, 30), rng.integer(3, 6)
    data = {"W": w, "mu": mu, "Psi": psi, "x": x}
    return Draft(
        Ask(
            "marginal",
            Matrix.of(marginal.covariance, decimals),
            {"noise-omitted": w @ w.T},
            minutes=1.5 + dimensions * (dimensions + 1) * factors / 8,
        ),
        linear.ask(
            "covariance",
            posterior.covariance,
            decimals,
            covariances,
            minutes=1 + dimensions * factors**2 / 2.5,
            is_covariance=True,
        ),
        linear.ask(
            "mean",
            posterior.mean,
            decimals,
            means,
            linear.answer_to("b", precision) @ pull,
            minutes=1 + 1.5 * factors,
        ),
        Ask("parameters", Count(d * k + 2 * d), {"noise-omitted": d * k + d}, minutes=1.5),
        *structure.asks,
        given=linear.listed(data)
        | {"larger_model": {"dimensions": d, "factors": k}, **structure.given},
        work=structure.work + dimensions * (dimensions + 3 * factors) + factors**3,
        **linear.context(data),
        marginal=marginal,
        posterior=posterior,
        weighted=weighted,
        precision=precision,
        determinant=determinant(precision),
        D=d,
        K=k,
        graph=graph,
        plan=plan,
        verdicts=structure.verdicts,
    )
