"""Update a conjugate prior: on a Gaussian's mean, on its precision, or on a die's probabilities.

Each case asks how many observations the prior is worth, for the posterior, for a prediction from
it, and for two independences in its plate diagram.
"""

from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Annotated, Any, Literal

from autograder.authoring import (
    Ask,
    Claim,
    Draft,
    Number,
    Plan,
    Probability,
    Rng,
    between,
    conventions,
    described,
    independence_parts,
    require,
)
from autograder.pgm import DAG
from autograder.pgm.by_hand.enumeration import smallest_gap
from autograder.pgm.by_hand.estimation import Dirichlet
from autograder.pgm.drawing.random_families import SPREADS, random_split
from autograder.pgm.families import conjugate_priors as priors
from autograder.pgm.families.plates import PlateDiagram

OTHER_OPTIONS = [
    "half-lost",
    "sample-mean-used",
    "scale-for-rate",
    "rate-for-scale",
    "wrong-mean-formula",
    "exponent-for-parameter",
]
Unknown = Literal["mean", "precision", "probabilities"]
NODES = {"mean": "mu", "precision": "lambda", "probabilities": "theta"}


def draw(
    rng: Rng,
    *,
    unknown: Annotated[
        Unknown, described("What has a prior: a Gaussian, Gamma or Dirichlet one")
    ] = "mean",
    observations: Annotated[int, between(3, 8, "Observations; a die has four times as many")] = 5,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    gaussian: conventions.Gaussian = "variance",
    gamma: conventions.Gamma = "rate",
) -> Draft:
    mean, (first, second) = Fraction(rng.integer(-3, 3)), rng.sample(SPREADS, 2)
    shift = rng.choice([-2, -1, 1, 2])
    data = [mean + Fraction(shift + rng.integer(-3, 3), 2) for _ in range(observations)]
    require(len(set(data)) >= 3, "the data vary")
    given: dict[str, Any]
    if unknown == "mean":
        variance, noise = (first, second) if gaussian == "variance" else (1 / first, 1 / second)
        update = priors.gaussian_mean(mean, variance, noise, data, gaussian == "precision")
        given = {"prior": {"mean": mean, gaussian: first}, gaussian: second, "data": data}
        # The posterior's rounded variance is multiplied by this, and is inverted for a precision.
        pull = mean / variance + sum(data) / noise
        require(
            abs(pull) < 10 and (gaussian == "variance" or noise >= Fraction(1, 2)),
            "rounding is safe",
        )
        names = [gaussian, "mean", "prediction"]
        follows = [f"b * ({pull})", f"({noise}) + b"]
        if gaussian == "precision":
            follows = [f"({pull}) / b", f"1 / (({noise}) + 1 / b)"]
    elif unknown == "precision":
        shape, rate = rng.integer(2, 6), first if gamma == "rate" else 1 / first
        update = priors.gaussian_precision(shape, rate, mean, data, gamma == "scale")
        given = {"prior": {"shape": shape, gamma: first}, "mean": mean, "data": data}
        names = ["shape", gamma, "mean"]
        follows = ["", "b / c" if gamma == "rate" else "b * c"]
    else:
        prior, face = Dirichlet({face: rng.integer(2, 7) for face in "123"}), rng.choice("123")
        counts = dict(zip("123", random_split(rng, 4 * observations, 3), strict=True))
        update = priors.outcome_probabilities(prior, counts, face)
        given = {
            "prior": [*prior.alpha.values()],
            "counts": [*counts.values()],
            "outcome": int(face),
        }
        names = ["parameter", "total", "prediction"]
        follows = ["", "b / c * (b + 1) / (c + 1)"]
    require(min(map(abs, update.right)) >= Fraction(1, 20), "no key is near zero")

    parts, formulas = [], ["", "", *follows]
    minutes = [2.5, 1.5, 1 if unknown == "probabilities" else 1 + observations / 3, 1.5]
    for n, wording in enumerate(["sample-size", *names]):
        wrong = {
            name: value for name, slip in update.slips.items() if (value := slip[n]) is not None
        }
        gap = smallest_gap(update.right[n], *wrong.values())
        require(gap > Fraction(1, 500), "the methods differ")
        form = Probability if (unknown, wording) == ("probabilities", "prediction") else Number
        is_mean = (unknown, wording) == ("mean", "mean")
        answer = form(update.right[n], decimals, positive=not is_mean)
        parts.append(Ask(wording, answer, wrong, follows=formulas[n], minutes=minutes[n]))

    node = NODES[unknown]
    diagram, graph, claims = diagram_of(node)
    structure = independence_parts(rng, graph, claims)
    return Draft(
        *parts,
        *structure.asks,
        given={"unknown": unknown, **given, "statements": structure.given["statements"]},
        work=observations + 10,
        diagram=diagram,
        plan=Plan({"x_n": (0, 0), node: (1.3, 0), "x_new": (2.5, 0)}, diagram.plates),
        node=node,
        known=given,
        right=update.right,
        graph=graph,
        verdicts=structure.verdicts,
        squared_distance=priors.squared_distance,
    )


@cache
def diagram_of(node: str) -> tuple[PlateDiagram, DAG, list[Claim]]:
    """The diagram, its graph for three observations, and claims about two of the observations."""
    diagram = PlateDiagram(DAG([node, "x_n", "x_new"], [(node, "x_n"), (node, "x_new")]), {"N": 3})
    graph, claims = diagram.unrolled(), []
    for x, y in combinations(graph.children[node], 2):
        one, other = [n for n in graph.children[node] if n not in (x, y)]
        # True and false claims observe equally many nodes.
        for observed in ([node], [node, one]):
            claims.append(Claim([x], [y], observed))
        for observed in ([other], [one, other]):
            claims.append(Claim([x], [y], observed, ["parameter-taken-as-known"]))
    return diagram, graph, claims
