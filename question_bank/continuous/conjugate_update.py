"""Update a conjugate prior: on a Gaussian's mean, on its precision, or on a die's probabilities.

Each case asks how many observations the prior is worth, for the posterior, for a prediction from
it, and for two independences in its plate diagram.
"""

from fractions import Fraction
from typing import Annotated, Any, Literal

from autograder.authoring import (
    Ask,
    Draft,
    Number,
    Plan,
    Probability,
    Rng,
    YesNo,
    between,
    conventions,
    described,
    mixed_truths,
    require,
)
from autograder.pgm import DAG, Statement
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
        follows = [f"b * ({pull})", f"({noise}) + b"]
        if gaussian == "precision":
            follows = [f"({pull}) / b", f"1 / (({noise}) + 1 / b)"]
    elif unknown == "precision":
        shape, rate = rng.integer(2, 6), first if gamma == "rate" else 1 / first
        update = priors.gaussian_precision(shape, rate, mean, data, gamma == "scale")
        given = {"prior": {"shape": shape, gamma: first}, "mean": mean, "data": data}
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
        follows = ["", "b / c * (b + 1) / (c + 1)"]
    require(min(map(abs, update.right)) >= Fraction(1, 20), "no key is near zero")

    parts = []
    for n, (wording, formula) in enumerate(
        zip(("worth", "first", "second", "prediction"), ("", "", *follows), strict=True)
    ):
        wrong = {
            name: value for name, slip in update.slips.items() if (value := slip[n]) is not None
        }
        gap = smallest_gap(update.right[n], *wrong.values())
        require(gap > Fraction(1, 500), "the methods differ")
        form = Probability if (unknown, wording) == ("probabilities", "prediction") else Number
        is_mean = (unknown, wording) == ("mean", "second")
        answer = form(update.right[n], decimals, positive=not is_mean)
        parts.append(Ask(wording, answer, wrong, follows=formula))

    node = NODES[unknown]
    diagram = PlateDiagram(DAG([node, "x_n", "x_new"], [(node, "x_n"), (node, "x_new")]), {"N": 3})
    graph, statements = diagram.unrolled(), []
    for holds in mixed_truths(rng.steady(), 2):
        x, y, *others = rng.shuffled(graph.children[node])
        observed = [node] * holds + others[: rng.integer(1, 2) - holds]
        statements.append(statement := Statement.about(graph, [min(x, y)], [max(x, y)], observed))
        slip = {} if holds else {"parameter-taken-as-known": True}
        parts.append(Ask("statement", YesNo(holds), slip, statement=statement))
    return Draft(
        *parts,
        given={"unknown": unknown, **given, "statements": [s.as_data() for s in statements]},
        work=observations + 10,
        diagram=diagram,
        plan=Plan({"x_n": (0, 0), node: (1.3, 0), "x_new": (2.5, 0)}, diagram.plates),
        node=node,
        known=given,
        right=update.right,
        statements=statements,
        squared_distance=priors.squared_distance,
    )
