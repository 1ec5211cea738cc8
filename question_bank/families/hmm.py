"""Filter, smooth and decode a hidden Markov model, and find the likelihood of its outputs.

The most probable path is neither made of each time's most probable state, nor of the largest entry
at each time in the Viterbi table.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product
from typing import Annotated

from autograder.authoring import (
    Ask,
    Assignment,
    Claim,
    Draft,
    Plan,
    Probability,
    Rng,
    between,
    conventions,
    independence_parts,
    require,
)
from autograder.pgm import DAG, random_network, separated
from autograder.pgm.by_hand.enumeration import multiplied_marginals, smallest_gap
from autograder.pgm.families.hidden_markov import HMM, leaders, sole_leaders, total
from autograder.pgm.families.temporal import in_slices

EXEMPT = {
    "constant d": "Three binary steps have eight paths and right steps earn a share, so no draw "
    "holds the best guess under 23%. This one gives it 24%, and a sample may show a little more."
}
KEPT = {(False, False): 5, (True, True): 3, (True, False): 15, (False,) * 3: 6, (True,) * 3: 6}
"""How many in 24 best paths are kept, by whether the state changes at each step.

These are the commonest, and would pay a guess. Paths that never change may stay more common than
the others, because guessing one state throughout earns no share for right steps.
"""
TABLES = DAG(["Z1", "Z2", "X1"], [("Z1", "Z2"), ("Z1", "X1")])


def draw(
    rng: Rng,
    *,
    steps: Annotated[int, between(3, 4, "Time steps")] = 3,
    states: Annotated[int, between(2, 3, "Hidden states")] = 2,
    statements: Annotated[int, between(2, 4, "Independence statements to decide")] = 2,
    decimals: Annotated[int, between(3, 5, "Decimals that a rounded answer needs")] = 3,
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
) -> Draft:
    drawn = random_network(rng, TABLES, {"Z1": states, "Z2": states, "X1": 2}).variables
    hmm = HMM(drawn["Z1"].rows[0], drawn["Z2"].rows, drawn["X1"].rows)
    found = next(telling_outputs(rng, hmm.scaled(), steps), ())
    require(found, "the best states are not the best path")
    xs, best, separate, untraced = found
    k, alpha, joint = rng.below(states), hmm.forward(xs), hmm.forward_backward(xs)
    likelihood = total(alpha[-1])
    filtered, smoothed = alpha[1][k] / total(alpha[1]), joint[1][k] / likelihood
    require(likelihood >= Fraction(1, 2 ** (steps + 1)), "rounding keeps three digits")
    gap = smallest_gap(Fraction(0), filtered, smoothed, Fraction(1))
    require(gap >= Fraction(1, 50), "the later outputs matter")

    network, seen, query = hmm.unrolled(steps), named("X", xs), {"Z2": str(k)}
    wrong: list[dict[str, object]] = [
        {"not-normalised": alpha[1][k]},
        {"marginals-multiplied": multiplied_marginals(network, seen)},
        {"not-normalised": joint[1][k], "future-ignored": filtered},
        {"separate-maxima": named("Z", separate), "backtracking-omitted": named("Z", untraced)},
    ]
    # The first state is taken to be the first output.
    onward = [hmm.transition[xs[0]][j] * hmm.emission[j][xs[1]] for j in hmm.states]
    wrong[0]["output-taken-for-state"] = onward[k] / total(onward)
    flipped = hmm._replace(transition=list(zip(*hmm.transition, strict=True)))
    now, later = flipped.beliefs(xs, 1)
    for part, value in enumerate([now[k], total(flipped.forward(xs)[-1]), later[k]]):
        wrong[part]["matrix-transposed"] = value
    if best not in (paths := flipped.best_paths(flipped.forward(xs, max))):
        wrong[3]["matrix-transposed"] = [named("Z", path) for path in paths]
    step = states * (states + 1) / 2  # The minutes that one step of a recursion takes.
    asks = [
        Ask("filter", Probability(filtered, decimals), wrong[0], minutes=2.5 + step),
        Ask(
            "likelihood",
            Probability(likelihood, decimals + 1),
            wrong[1],
            minutes=0.5 + (steps - 2) * step,
        ),
        Ask(
            "smooth",
            Probability(smoothed, decimals),
            wrong[2],
            follows=f"({joint[1][k]}) / b",
            minutes=1 + (steps - 2) * step,
        ),
        Ask(
            "path",
            Assignment(named("Z", best), network.states["Z1"]),
            wrong[3],
            minutes=(steps - 1) * step,
        ),
    ]
    structure = independence_parts(rng, network.graph, claims(steps), statements)
    return Draft(
        *asks,
        *structure.asks,
        given={**hmm._asdict(), "outputs": xs, "query": query, **structure.given},
        work=3 * steps * states * (states + 1) + structure.work,
        graph=network.graph,
        plan=Plan(in_slices({"Z": 0, "X": 1}, steps, gap=1.2)),
        verdicts=structure.verdicts,
        hmm=hmm,
        xs=xs,
        k=k,
        query=query,
        seen=seen,
        alpha=alpha,
        delta=hmm.forward(xs, max),
        likelihood=likelihood,
        best=best,
        separate=separate,
        leaders=leaders,
    )


def named(letter: str, values: list[int]) -> dict[str, str]:
    return {f"{letter}{t}": str(value) for t, value in enumerate(values, start=1)}


def telling_outputs(rng: Rng, hmm: HMM, steps: int) -> Iterator[tuple[list[int], ...]]:
    """Outputs, their one best path, and the other paths that the two wrong methods give."""
    for xs in rng.shuffled(list(product((0, 1), repeat=steps))):
        delta = hmm.forward(xs, max)
        best, *tied = hmm.best_paths(delta)
        changes = tuple([one != other for one, other in pairwise(best)])
        if tied or rng.below(24) >= KEPT.get(changes, 24):
            continue
        untraced = sole_leaders(delta)
        if not untraced or untraced == best:
            continue
        separate = sole_leaders(hmm.forward_backward(xs))
        if separate and separate != best:
            yield list(xs), best, separate, untraced


@cache
def claims(steps: int) -> list[Claim]:
    """About nodes on either side of a time of which something is observed."""
    one = [Fraction(1)]
    graph, found = HMM(one, [one], [one]).unrolled(steps).graph, []
    for (i, j, k), (p, q, r) in product(
        combinations(range(1, steps + 1), 3), product("ZX", repeat=3)
    ):
        x, middle, y = f"{p}{i}", f"{q}{j}", f"{r}{k}"
        for extra in [[], *[[node] for node in graph.nodes if node not in (x, middle, y)]]:
            observed = [node for node in graph.nodes if node in (middle, *extra)]
            misled = not separated(graph, [x], [y], observed)
            found.append(Claim([x], [y], observed, ["output-taken-for-state"] * misled))
    return found
