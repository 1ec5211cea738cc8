"""In ICA with a known mixing matrix, recover the sources and find an observation's density.

The inverse and the sources are short decimals. The determinant has either sign, and is never ±1.
One entry of the matrix is zero, so the graph differs from student to student.
"""

from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import Annotated, Literal

from autograder.authoring import Ask, Draft, Number, Rng, between, described, exp, logistic, require
from autograder.authoring.parts import linear_parts as linear
from autograder.authoring.parts.latent_models import layers
from autograder.authoring.parts.structure_parts import independence_parts
from autograder.pgm.families.gaussians import Array, determinant, inverse, rational

_DETERMINANTS = {*rational(["0.25", "0.5", "1.25", "2", "2.5"])}
_WEIGHTS = ["-1", "-0.5", "0.5", "1", "1.5", "2"]
_DENSITIES: dict[str, tuple[Callable[[Fraction], Fraction], str]] = {
    "laplace": (lambda s: exp(-abs(s)) / 2, "exp(-sqrt({s} * {s})) / 2"),
    "logistic": (lambda s: logistic(s) * logistic(-s), "1 / (2 + exp({s}) + exp(-{s}))"),
}


def draw(
    rng: Rng,
    *,
    sources: Annotated[int, between(2, 3, "Sources, and as many mixtures")] = 2,
    density: Annotated[Literal["laplace", "logistic"], described("Of each source")] = "laplace",
    decimals: Annotated[int, between(4, 6, "Decimals that a rounded answer needs")] = 4,
) -> Draft:
    mixing = rational([[rng.choice(_WEIGHTS) for _ in range(sources)] for _ in range(sources)])
    mixing[rng.below(sources), rng.below(sources)] = Fraction(0)
    volume = abs(signed_volume := determinant(mixing))
    require(volume in _DETERMINANTS, "the inverse has short decimals")
    s = rational([rng.integer(2, 12) * rng.choice([-1, 1]) for _ in mixing]) / 10
    x, unmixing, (pdf, pdf_formula) = mixing @ s, inverse(mixing), _DENSITIES[density]

    def joint(values: Array) -> Fraction:
        return prod(map(pdf, values), start=Fraction(1))

    key = joint(s)
    require(min(key, key / volume) >= Fraction(1, 200), "rounding keeps two digits")
    matrices = {"transpose-for-inverse": mixing.T, "matrix-not-inverted": mixing}
    require((mixing != mixing.T).any(), "those two methods differ")
    vectors = {name: matrix @ x for name, matrix in matrices.items()}
    joints = {name: joint(vector) for name, vector in vectors.items()}
    joints["sources-not-recovered"] = joint(x)
    densities = {name: value / volume for name, value in joints.items()}
    require(min(*joints.values(), *densities.values()) > Fraction(1, 10**4), "none rounds to zero")
    densities |= {"determinant-omitted": key, "determinant-multiplied": key * volume}
    factors = [pdf_formula.format(s=term) for term in linear.answer_to("b", s)]

    graph, plan, claims = layers("s", mixing, has_noise=False)
    structure = independence_parts(rng, graph, claims, count=3)
    return Draft(
        linear.ask("unmixing", unmixing, decimals, matrices, minutes=3 if sources == 2 else 9),
        linear.ask(
            "sources",
            s,
            decimals,
            vectors,
            linear.answer_to("a", unmixing) @ x,
            minutes=sources**2 / 2,
        ),
        Ask(
            "joint",
            Number(key, decimals, positive=True),
            joints,
            follows=" * ".join(factors),
            minutes=sources * (0.75 if density == "laplace" else 1.25),
        ),
        Ask(
            "density",
            Number(key / volume, decimals),
            densities,
            follows=f"c / ({volume})",
            minutes=1,
        ),
        *structure.asks,
        given={"A": mixing.tolist(), "x": x.tolist(), "density": density, **structure.given},
        work=structure.work + sources**3 + sources**2 + 2 * sources,
        **linear.context({"A": mixing, "W": unmixing, "x": x, "s": s}),
        determinant=signed_volume,
        volume=volume,
        each=[pdf(value) for value in s],
        joint=key,
        graph=graph,
        plan=plan,
        verdicts=structure.verdicts,
    )
