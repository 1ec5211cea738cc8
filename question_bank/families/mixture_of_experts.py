"""Follow an input through a hierarchical mixture of experts: gates, prediction and responsibility.

Three logistic gates share four linear experts with Gaussian noise. The optional part counts the
parameters of a larger tree with softmax gates, whose sizes are drawn.
"""

from fractions import Fraction
from typing import Annotated, Any

from autograder.authoring import (
    Ask,
    Count,
    Draft,
    Matrix,
    Number,
    Plan,
    Probability,
    Rng,
    between,
    described,
    require,
)
from autograder.pgm import DAG
from autograder.pgm.by_hand.enumeration import smallest_gap
from autograder.pgm.families.experts import Linear, branches, path_weights, tree_parameters
from autograder.pgm.families.mixtures import Mixture, Normal

OPTIONAL_PARTS = ("count",)
OTHER_OPTIONS = ("biases-not-counted", "one-gate-per-level")
GATES = {"G0": ("G1", "G2"), "G1": ("E1", "E2"), "G2": ("E3", "E4")}
EXPERTS = [*GATES["G1"], *GATES["G2"]]
PLACES = {"G0": (1.5, 0), "G1": (0.5, 1), "G2": (2.5, 1)}
PLACES |= {expert: (n, 2) for n, expert in enumerate(EXPERTS)}
TREE = DAG(PLACES, [(gate, below) for gate, pair in GATES.items() for below in pair])
HALVES = [Fraction(n, 2) for n in range(-4, 5) if n]


def draw(
    rng: Rng,
    *,
    inputs: Annotated[int, between(1, 3, "Entries of the input x")] = 1,
    equal_variances: Annotated[bool, described("All experts have the same noise")] = True,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
) -> Draft:
    x, y = [rng.choice([-2, -1, 2, 3]) for _ in range(inputs)], rng.choice(HALVES[1:-1])
    activations, means = rng.sample(HALVES, 3), rng.sample(HALVES, 4)
    units = {}
    for name, value in zip(PLACES, activations + means, strict=True):
        slopes = [rng.choice([-2, -1, 1, 2]) for _ in x]
        units[name] = Linear(slopes, value - Linear(slopes, Fraction(0)).at(x))
    noises = [Fraction(1, 4), Fraction(1, 2), Fraction(1), Fraction(2)]
    variances = [rng.choice(noises[1:3])] * 4 if equal_variances else rng.shuffled(noises)
    normals, k = list(map(Normal, means, variances)), rng.below(4)
    densities = [normal.density(y) for normal in normals]

    def solve(weights: list[Fraction]) -> tuple[Fraction, Fraction, Fraction]:
        mixture = Mixture(weights, normals)
        return mixture.mean, mixture.average(densities), mixture.responsibility(k, densities)

    (top, *lower), (back, *lower_back) = ([branches(s * a) for a in activations] for s in (1, -1))
    weights = path_weights(top, lower)
    mean, density, responsibility = keys = solve(weights)
    require(min(abs(mean), density, responsibility) >= Fraction(3, 20), "no key is near zero")
    require(responsibility <= Fraction(9, 10), "other experts share the responsibility")
    error = Mixture(weights, normals).rounding_error(k, y, decimals + 1)
    require(error < Fraction(1, 3 * 10**decimals), "rounding is harmless")
    wrong_weights = {
        "gate-level-skipped": [*lower[0], *lower[1]],
        "branches-swapped": path_weights(back, lower_back),
    }
    slips = {name: solve(w) for name, w in wrong_weights.items()}
    slips["weights-ignored"] = solve([Fraction(1, 4)] * 4)
    wrong = [{name: values[n] for name, values in slips.items()} for n in range(3)]
    wrong[0]["best-expert-only"] = means[weights.index(max(weights))]
    wrong[2] |= {"not-normalised": weights[k] * densities[k], "ignored-evidence": weights[k]}
    gaps = [smallest_gap(key, *values.values()) for key, values in zip(keys, wrong, strict=True)]
    require(min(gaps) >= Fraction(1, 100), "no rounding confuses two methods")

    def mixed(values: list[Fraction]) -> str:
        return " + ".join(f"a{n} * ({value})" for n, value in enumerate(values, start=1))

    size = {"top": rng.integer(3, 6), "lower": rng.integer(3, 6), "inputs": rng.integer(3, 12)}
    upper, below, entries = size.values()
    wrong_count = {
        "biases-not-counted": tree_parameters(upper, below, entries, upper),
        "one-gate-per-level": tree_parameters(upper, below, entries + 1, 1),
    }
    require(len(set(wrong_count.values())) == 2, "each method has its own count")
    data = {name: unit._asdict() for name, unit in units.items()}
    gates = {name: data[name] | {"branches": list(pair)} for name, pair in GATES.items()}
    experts = {e: data[e] | {"variance": v} for e, v in zip(EXPERTS, variances, strict=True)}
    given: dict[str, Any] = {"gates": gates, "experts": experts, "x": x, "y": y}
    given |= {"expert": EXPERTS[k], "larger": size}
    count = tree_parameters(upper, below, entries + 1, upper)
    share = f"a{k + 1} * ({densities[k]}) / c"
    return Draft(
        Ask(
            "weights",
            Matrix.of(weights, decimals, positive=True),
            wrong_weights,
            minutes=5 + inputs,
        ),
        Ask("mean", Number(mean, decimals), wrong[0], follows=mixed(means), minutes=3 + inputs),
        Ask(
            "density",
            Number(density, decimals, positive=True),
            wrong[1],
            follows=mixed(densities),
            minutes=6 if equal_variances else 8,
        ),
        Ask(
            "responsibility",
            Probability(responsibility, decimals),
            wrong[2],
            follows=share,
            minutes=1,
        ),
        Ask("count", Count(count), wrong_count, minutes=3),
        given=given,
        work=7 * inputs + 3 + 4 * 4 + 4,
        **given,
        graph=TREE,
        plan=Plan(PLACES, squares=GATES),
        units=units,
        splits=[top, *lower],
        k=k,
        weights=weights,
        means=means,
        densities=densities,
        keys=keys,
        count=count,
    )
