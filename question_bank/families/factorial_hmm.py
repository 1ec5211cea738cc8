"""Filter one step of a factorial HMM, and read independences off its graph.

The chains move independently but share an output, and seeing it makes them dependent: a student
who keeps a separate belief for each chain gets other numbers. The optional parts compare the size
of a larger model with that of a flat HMM.
"""

from fractions import Fraction
from functools import cache
from itertools import permutations, product
from typing import Annotated

from autograder.authoring import (
    Claim,
    Draft,
    Plan,
    Rng,
    between,
    conventions,
    require,
)
from autograder.authoring.parts.two_chain_drafts import COUNTS, MISCOUNTS, two_chain_draft
from autograder.pgm import DAG, BayesianNetwork, separated
from autograder.pgm.families.temporal import Chain, Output, Rows, in_slices, unroll
from autograder.pgm.families.two_chains import BINARY_ROWS, EVEN

OPTIONAL_PARTS = COUNTS
OTHER_OPTIONS = MISCOUNTS
# With a sum of 2, the first belief is in twentieths.
EMISSIONS = [tenths for tenths in product(range(1, 10), repeat=4) if sum(tenths) == 20]


def draw(
    rng: Rng,
    *,
    statements: Annotated[int, between(2, 4, "Independence statements to decide")] = 2,
    decimals: Annotated[int, between(3, 5, "Decimals that a rounded answer needs")] = 3,
    parameters: conventions.Parameters = "free",
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
) -> Draft:
    a, b = (rng.sample(BINARY_ROWS, 2) for _ in "AB")
    emission = [BINARY_ROWS[tenths - 1] for tenths in rng.choice(EMISSIONS)]
    sways = (a[0][0] - a[1][0]) * (b[0][0] - b[1][0])
    require(abs(sways) >= Fraction(1, 7), "both chains remember their state")
    network, graph = factorial(a, b, emission, steps=2), three_slices()
    sizes = [rng.integer(3, 6)] * rng.integer(3, 5)
    places = in_slices({"A": 0, "B": 1}, 3, gap=1.6)
    places |= {f"X{t + 1}": (1.6 * t + 0.8, 2) for t in range(3)}
    return two_chain_draft(
        rng,
        network,
        graph=graph,
        claims=claims(),
        statements=statements,
        sizes=sizes,
        parameters=parameters,
        decimals=decimals,
        plan=Plan(places),
    )


def factorial(a: Rows, b: Rows, emission: Rows, steps: int) -> BayesianNetwork:
    chains = {"A": Chain(EVEN, ["A"], a), "B": Chain(EVEN, ["B"], b)}
    return unroll(chains, {"X": Output(["A", "B"], emission)}, steps)


@cache
def three_slices() -> DAG:
    return factorial([EVEN] * 2, [EVEN] * 2, [EVEN] * 4, steps=3).graph


@cache
def claims() -> list[Claim]:
    """Mostly about a node of each chain, given an output and perhaps a third state."""
    graph = three_slices()
    found = [
        Claim(["X1"], ["X3"], observed) for observed in (["A2"], ["B2"], ["A2", "B2"], ["A2", "X2"])
    ]
    # Without these, observing nothing would always mean true, and observing one node false.
    for p, q in permutations("AB"):
        found += [
            Claim([p + "1"], [end], seen) for end in (p + "3", "X3") for seen in ([], [p + "2"])
        ]
        found += [Claim([p + "1"], [q + t], [p + "2"]) for t in "123"]
    for (p, q), (s, t, u) in product(permutations("AB"), product("123", repeat=3)):
        for observed in [[], ["X" + u], *[[p + v, "X" + u] for v in "123" if v != s]]:
            misled = not separated(graph, [p + s], [q + t], observed)
            found.append(
                Claim([p + s], [q + t], observed, ["chains-taken-as-independent"] * misled)
            )
    return found
