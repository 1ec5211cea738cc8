"""Compute the density, a responsibility, the mean and the variance of a mixture of Gaussians.

The components overlap at the observed point. With one component it is the plain Gaussian, and asks
for the density and the second moment only. The optional part counts the parameters of a larger
model.
"""

from fractions import Fraction
from typing import Annotated

from autograder.authoring import (
    Ask,
    Count,
    Draft,
    Number,
    Plan,
    Probability,
    Rng,
    between,
    conventions,
    exp,
    require,
)
from autograder.pgm import DAG
from autograder.pgm.by_hand.enumeration import smallest_gap
from autograder.pgm.drawing.random_families import SPREADS, random_shares
from autograder.pgm.families.mixtures import Mixture, Normal, free_parameters

OPTIONAL_PARTS = ("count",)
OTHER_OPTIONS = ["precision-as-variance", "symmetry-ignored", "minus-one-forgotten"]
PLACES = {"pi": (0, 0), "z": (1, 0), "x": (2, 0), "mu": (3, -0.35), "sigma": (3, 0.35)}
PLACES["lambda"] = PLACES["sigma"]


def draw(
    rng: Rng,
    *,
    components: Annotated[int, between(1, 4, "Components of the mixture")] = 2,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    gaussian: conventions.Gaussian = "variance",
) -> Draft:
    x, k = Fraction(rng.integer(-15, 15), 2), rng.below(components)
    means = sorted(x + Fraction(n, 2) for n in rng.sample([-4, -3, -2, -1, 1, 2, 3, 4], components))
    spreads, weights = rng.sample(SPREADS, components), random_shares(rng, components)

    def model(power: int) -> Mixture:
        return Mixture(weights, [Normal(m, s**power) for m, s in zip(means, spreads, strict=True)])

    plain = gaussian == "variance"
    mixture, misread = model(1 if plain else -1), model(2 if plain else 1)
    confusion = "variance-as-deviation" if plain else "precision-as-variance"
    densities, mean = mixture.densities(x), mixture.mean
    total, terms = mixture.average(densities), mixture.weighted(densities)
    require(min(terms) >= Fraction(1, 100) and total >= Fraction(1, 10), "the components overlap")
    require(abs(mean) >= Fraction(1, 10), "the mean is not near zero")
    require(mixture.rounding_error(k, x, decimals + 1) * 2 * 10**decimals < 1, "rounding is safe")

    minutes = {
        "component": 3,
        "moment": 1,
        "density": 2 * components - 1,
        "responsibility": 1,
        "variance": 1 + components,
    }

    def ask(wording: str, answer: Number, wrong: dict[str, Fraction], follows: str = "") -> Ask:
        require(smallest_gap(answer.key, *wrong.values()) > Fraction(1, 200), "the methods differ")
        return Ask(wording, answer, wrong, follows=follows, minutes=minutes[wording])

    unhalved = [c.peak * exp(2 * c.exponent(x)) for c in mixture.components]
    slips = {confusion: misread.densities(x), "half-lost": unhalved}
    parts = [
        ask(
            "component",
            Number(densities[k], decimals, positive=True),
            {n: slips[n][k] for n in slips},
        )
    ]
    size, d = rng.integer(3, 9) if components > 1 else 1, rng.integer(3, 20)
    count = free_parameters(size, d)
    miscounts = {"symmetry-ignored": count + size * d * (d - 1) // 2}
    if components == 1:
        wrong = {confusion: misread.second_moment, "mean-left-out": mixture.variance}
        parts.append(ask("moment", Number(mixture.second_moment, decimals, positive=True), wrong))
    else:
        miscounts["minus-one-forgotten"] = count + 1
        wrong = {name: mixture.average(slip) for name, slip in slips.items()}
        wrong["weights-omitted"] = Fraction(sum(densities))
        parts.append(ask("density", Number(total, decimals, positive=True), wrong))
        wrong = {name: mixture.responsibility(k, slip) for name, slip in slips.items()}
        wrong |= {"weights-omitted": densities[k] / sum(densities), "not-normalised": terms[k]}
        share = Probability(terms[k] / total, decimals)
        parts.append(ask("responsibility", share, wrong, f"({weights[k]}) * a / b"))
        unweighted = [Fraction(sum(means), components), sum(means)]
        parts.append(
            Ask(
                "mean",
                Number(mean, decimals),
                {"weights-omitted": unweighted},
                minutes=components / 2,
            )
        )
        within = mixture.average([c.variance for c in mixture.components])
        wrong = {confusion: misread.variance, "mean-left-out": within}
        formula = f"({mixture.second_moment}) - d**2"
        parts.append(
            ask("variance", Number(mixture.variance, decimals, positive=True), wrong, formula)
        )
    edges = [("pi", "z"), ("z", "x")] * (components > 1)
    edges += [("mu", "x"), ("sigma" if plain else "lambda", "x")]
    nodes = [*[tail for tail, _ in edges], "x"]
    given = {"weights": weights, "means": means, f"{gaussian}s": spreads, "x": x}
    return Draft(
        *parts,
        Ask("count", Count(count), miscounts, minutes=2),
        given={**given, "component": k + 1, "larger_model": {"components": size, "dimensions": d}},
        work=8 * components + 5,
        graph=DAG(nodes, edges),
        plan=Plan(PLACES, constants=[node for node in nodes if node not in ("z", "x")]),
        mixture=mixture,
        spreads=spreads,
        x=x,
        k=k,
        size=size,
        d=d,
        count=count,
    )
