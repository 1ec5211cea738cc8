"""Filter one step of a coupled HMM for audio and video, and read independences off its graph.

Each stream's state depends on both earlier states, so the picture is evidence about the sound: a
student who keeps a separate belief for each stream gets other numbers. The optional parts compare
the size of a larger model with that of a flat HMM.
"""

from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import Annotated

from autograder.authoring import (
    Claim,
    Draft,
    Plan,
    Rng,
    between,
    conventions,
)
from autograder.authoring.parts.two_chain_drafts import COUNTS, MISCOUNTS, two_chain_draft
from autograder.pgm import DAG, BayesianNetwork, separated
from autograder.pgm.families.temporal import Chain, Output, Rows, Vector, in_slices, unroll
from autograder.pgm.families.two_chains import BINARY_ROWS, EVEN

OPTIONAL_PARTS = COUNTS
OTHER_OPTIONS = MISCOUNTS


def draw(
    rng: Rng,
    *,
    statements: Annotated[int, between(2, 4, "Independence statements to decide")] = 2,
    decimals: Annotated[int, between(3, 5, "Decimals that a rounded answer needs")] = 3,
    parameters: conventions.Parameters = "free",
    connections: conventions.Connections = "serial",
    open_paths: conventions.OpenPaths = "open",
) -> Draft:
    # Both streams are likeliest to be in state 1 after (1, 1), and least likely after (0, 0).
    ranked = (sorted(rng.sample(BINARY_ROWS, 4), reverse=True) for _ in "AV")
    audio, video = ([low, *rng.shuffled(middle), high] for low, *middle, high in ranked)
    accuracy = [Fraction(n, 10) for n in rng.sample([6, 7, 8, 9], 2)]
    network, graph = coupled(audio, video, accuracy, steps=2), three_slices()
    sizes = rng.sample(range(3, 10), 2)
    plan = Plan(in_slices({"X": 0, "A": 1, "V": 2, "Y": 3}, 3, gap=1.5))
    return two_chain_draft(
        rng,
        network,
        graph=graph,
        claims=claims(),
        statements=statements,
        sizes=sizes,
        parameters=parameters,
        decimals=decimals,
        plan=plan,
        accuracy=accuracy,
    )


def coupled(audio: Rows, video: Rows, accuracy: Vector, steps: int) -> BayesianNetwork:
    chains = {"A": Chain(EVEN, ["A", "V"], audio), "V": Chain(EVEN, ["A", "V"], video)}
    x, y = ([[right, 1 - right], [1 - right, right]] for right in accuracy)
    return unroll(chains, {"X": Output(["A"], x), "Y": Output(["V"], y)}, steps)


@cache
def three_slices() -> DAG:
    return coupled([EVEN] * 4, [EVEN] * 4, EVEN, steps=3).graph


@cache
def claims() -> list[Claim]:
    """Across the middle slice, and across the streams within a slice."""
    graph = three_slices()
    uncoupled = DAG(graph.nodes, [(t, h) for t, h in graph.edges if {t[0], h[0]} != {"A", "V"}])
    hidden = [chain + t for t in "123" for chain in "AV"]
    asked = [(p + "1", q + "3", ["A2", "V2", "X2", "Y2"]) for p, q in product("AVXY", repeat=2)]
    asked += [(p + t, q + t, hidden) for p, q in ("AV", "AY", "XV") for t in "123"]
    found = []
    for x, y, others in asked:
        for observed in combinations([node for node in others if node not in (x, y)], 2):
            misled = separated(uncoupled, [x], [y], observed) != separated(
                graph, [x], [y], observed
            )
            found.append(Claim([x], [y], observed, ["cross-links-ignored"] * misled))
    return found
