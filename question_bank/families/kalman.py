"""Take one step of a Kalman filter, predict and update, and read independences off its graph.

The state is a number, or a position and a velocity of which only the position is measured.
"""

from fractions import Fraction
from itertools import pairwise, product
from typing import Annotated, Literal

from autograder.authoring import Draft, Plan, Rng, between, described, require
from autograder.authoring.parts import linear_parts as linear
from autograder.authoring.parts.structure_parts import Claim, independence_parts
from autograder.pgm import DAG
from autograder.pgm.families.gaussians import Array, Gaussian, diagonal, rational

_PARTS = ("prediction", "gain", "mean", "covariance")
_MINUTES = {"scalar": (2.5, 2, 2, 1.5), "position-velocity": (6, 2, 3, 4)}
_Z, _X = ([f"{letter}{t}" for t in range(1, 5)] for letter in "zx")
_GRAPH = DAG(_Z + _X, [*pairwise(_Z), *zip(_Z, _X, strict=True)])
_PLAN = Plan(
    {node: (t, row) for row, nodes in enumerate((_Z, _X)) for t, node in enumerate(nodes)},
    notes=[("…", 3.7, 0)],
)
# Each observes one state and one measurement, so only their places tell true from false.
_CLAIMS = [
    Claim([one[t - 1]], [other[t + 1]], observed, mistakes)
    for t, outside in ((1, 3), (2, 0))
    for one, other in product((_Z, _X), repeat=2)
    for observed, mistakes in (
        ([_Z[t], _X[outside]], []),
        ([_Z[outside], _X[t]], ["output-taken-for-state"]),
    )
]


def _model(rng: Rng, is_scalar: bool) -> tuple[Gaussian, Array, Array, Array]:
    """The belief so far, the transition, the process noise and the sensor."""
    mean = [rng.choice([-4, -3, -2, 2, 3, 4, 5]) for _ in range(1 if is_scalar else 2)]
    spread = diagonal([Fraction(rng.integer(2, 6), 2) for _ in mean])
    noise = diagonal([Fraction(rng.integer(2, 12), 10) for _ in mean])
    if is_scalar:
        a, c = rng.choice(["0.5", "0.6", "0.8", "1.2", "1.5"]), rng.choice(["0.5", "1.5", "2"])
        return Gaussian(mean, spread), rational([[a]]), noise, rational([[c]])
    spread[0, 1] = spread[1, 0] = Fraction(rng.choice([-5, -2, 2, 4, 5]), 10)
    transition = rational([[1, rng.choice(["0.5", "1", "2"])], [0, 1]])
    return Gaussian(mean, spread), transition, noise, rational([[1, 0]])


def draw(
    rng: Rng,
    *,
    state: Annotated[
        Literal["scalar", "position-velocity"], described("What is tracked")
    ] = "scalar",
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
) -> Draft:
    belief, a, q, c = _model(rng, state == "scalar")
    r, predicted = diagonal([Fraction(rng.integer(2, 8), 2)]), belief.image(a, q)
    forecast = predicted.image(c, r)
    x = rational([round(forecast.mean[0]) + rng.choice([-4, -3, -2, 2, 3, 4])])
    innovation, cross = x - forecast.mean, c @ predicted.covariance
    require(abs(cross).max() < linear.SAFE_FACTOR, "a rounded gain is good enough")

    def step(prior: Gaussian, noise: Array = r) -> list[Array]:
        updated = prior.given(x, c, noise)
        return [prior.covariance, prior.gain(c, noise), updated.mean, updated.covariance]

    keys = _, gain, mean, _ = step(predicted)
    require(min(abs(mean).min(), abs(gain).min()) > Fraction(1, 20), "no key is nearly zero")
    wrong = {
        "process-noise-omitted": step(belief.image(a, 0 * q)),
        "transition-applied-once": step(Gaussian(predicted.mean, a @ belief.covariance + q)),
        "output-taken-for-state": step(Gaussian(predicted.mean, q)),
        "sensor-noise-omitted": step(predicted, 0 * r),
        "mean-not-predicted": step(Gaussian(belief.mean, predicted.covariance)),
    }
    unharmed = {"sensor-noise-omitted": (0,), "mean-not-predicted": (0, 1, 3)}
    p, k = linear.answer_to("a", predicted.covariance), linear.answer_to("b", gain)
    steps = [None, p @ c.T / (c @ p @ c.T + r), predicted.mean + k @ innovation, p - k @ (c @ p)]
    asks = [
        linear.ask(
            name,
            keys[n],
            decimals,
            {m: values[n] for m, values in wrong.items() if n not in unharmed.get(m, ())},
            steps[n],
            minutes=minutes,
            is_covariance=name in ("prediction", "covariance"),
        )
        for n, (name, minutes) in enumerate(zip(_PARTS, _MINUTES[state], strict=True))
    ]
    structure = independence_parts(rng, _GRAPH, _CLAIMS)
    data = {"A": a, "Q": q, "C": c, "R": r, "m": belief.mean, "P": belief.covariance, "x": x}
    return Draft(
        *asks,
        *structure.asks,
        given=linear.listed(data) | structure.given,
        work=structure.work + (10 if state == "scalar" else 30),
        **linear.context(data),
        keys=keys,
        predicted=predicted,
        forecast=forecast,
        graph=_GRAPH,
        plan=_PLAN,
        verdicts=structure.verdicts,
    )
