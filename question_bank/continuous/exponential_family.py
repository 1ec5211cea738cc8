"""Put a distribution in exponential-family form, and reduce a data set to sufficient statistics.

The question prints the density, the statistic and the base measure. The Bernoulli has three bits,
the multinomial and the Dirichlet three categories, and the Wishart is on 2 × 2 matrices, so every
family has the same parts. The optional one counts the natural parameters of a node with parents.
"""

from fractions import Fraction
from math import prod
from typing import Annotated, Any

from autograder.authoring import (
    Ask,
    Count,
    Draft,
    Matrix,
    Number,
    Plan,
    Rng,
    between,
    check_options,
    conventions,
    described,
    require,
)
from autograder.pgm import DAG
from autograder.pgm.drawing.random_families import Family, random_member
from autograder.pgm.families.gaussians import determinant, inverse, rational

OPTIONAL_PARTS = ("count",)
OTHER_OPTIONS = [
    "odds-not-taken",
    "off-diagonal-counted-once",
    "other-base-measure",
    "parent-states-added",
]
NORMALISERS = {
    "gaussian": "-a1**2 / (4 * a2) - log(-2 * a2) / 2",
    "bernoulli": "log((1 + exp(a1)) * (1 + exp(a2)) * (1 + exp(a3)))",
    "multinomial": "{trials} * log(1 + exp(a1) + exp(a2))",
}


def draw(
    rng: Rng,
    *,
    family: Annotated[Family, described("The family of distributions")] = "gaussian",
    reciprocal: Annotated[
        bool, described("Whether h(x) is a negative power of x, rather than 1")
    ] = False,
    observations: Annotated[int, between(3, 6, "Observations in the data set")] = 4,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    gaussian: conventions.Gaussian = "variance",
    gamma: conventions.Gamma = "rate",
) -> Draft:
    check_options(
        not reciprocal or family in ("gamma", "dirichlet", "wishart"),
        "reciprocal applies only if family is gamma, dirichlet or wishart.",
    )
    parameters, form, observe = random_member(rng, family, gaussian, gamma, reciprocal)
    data = [observe() for _ in range(observations)]
    require(len(set(map(str, data))) >= 3, "the data vary")
    natural, normaliser = form.natural, form.log_normaliser
    sums, base = form.sufficient_statistics(data), form.log_base_of(data)
    likelihood = form.log_likelihood(data)
    keys = [*natural, normaliser, *sums, likelihood]
    require(min(map(abs, keys)) >= Fraction(1, 20), "no key is near zero")

    wrong_sums: dict[str, Any] = {"averaged": sums / observations}
    if family not in ("bernoulli", "multinomial"):
        wrong_sums["statistic-of-the-sum"] = form.statistic(rational(data).sum(axis=0))
    wrong = {"normaliser-counted-once": likelihood + (observations - 1) * normaliser}
    if base:
        wrong["base-measure-dropped"] = likelihood - base
    inner = " + ".join(f"a{i + 1} * c{i + 1}" for i in range(len(natural)))
    states = rng.sample(range(2, 10), 2)
    return Draft(
        Ask("natural", Matrix.of(natural, decimals), form.slips, minutes=2 + len(natural)),
        Ask(
            "normaliser",
            Number(normaliser, decimals),
            {"normaliser-inverted": -normaliser},
            follows=NORMALISERS.get(family, "").format(**parameters),
            minutes=2.5,
        ),
        Ask(
            "statistics",
            Matrix.of(sums, decimals),
            wrong_sums,
            minutes=observations * len(natural) / 4,
        ),
        # It multiplies the rounding errors of the other parts.
        Ask(
            "likelihood",
            Number(likelihood, decimals - 1),
            wrong,
            follows=f"{inner} - {observations} * b + ({base})",
            minutes=2 + len(natural) / 2,
        ),
        Ask(
            "count",
            Count(prod(states) * len(natural)),
            {"parent-states-added": sum(states) * len(natural)},
            minutes=1,
        ),
        given={"family": family, **parameters, "data": data, "parent_states": states},
        work=len(natural) * (observations + 2) + 3,
        graph=DAG(["eta", "x_n"], [("eta", "x_n")]),
        plan=Plan({"eta": (0, 0), "x_n": (1.2, 0)}, {"N": ["x_n"]}, constants=["eta"]),
        usual=parameters,
        form=form,
        data=data,
        sums=sums,
        base=base,
        likelihood=likelihood,
        states=states,
        determinant=determinant,
        inverse=inverse,
        rational=rational,
    )
