"""Compute probabilities in a sigmoid belief network, and read independences off its graph.

One factor is asked for, and then a hidden unit's probability given all other units, which uses that
factor. The optional parts count what weights save over tables in a larger network of three layers.
"""

from fractions import Fraction
from itertools import combinations
from math import prod
from typing import Annotated

from autograder.authoring import (
    Ask,
    Count,
    Draft,
    Plan,
    Probability,
    Rng,
    between,
    conventions,
    require,
)
from autograder.authoring.parts.structure_parts import Claim, independence_parts
from autograder.pgm import DAG, Statement
from autograder.pgm.by_hand.enumeration import smallest_gap
from autograder.pgm.fallacies import collider_as_chain, fails
from autograder.pgm.families.sigmoid_networks import (
    SigmoidNetwork,
    layered_table_rows,
    layered_weights,
)

OPTIONAL_PARTS = ("weights", "tables")
OTHER_OPTIONS = ["entries-counted", "free-parameters-counted", "parent-states-added"]
HALVES = [Fraction(n, 2) for n in range(-4, 5) if n]


def draw(
    rng: Rng,
    *,
    parents: Annotated[int, between(2, 3, "Parents of each visible unit")] = 3,
    children: Annotated[int, between(1, 3, "Children of the hidden unit that is asked for")] = 2,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    parameters: conventions.Parameters = "free",
) -> Draft:
    hidden = [f"H{n + 1}" for n in range(parents + 1)]
    visible = [f"V{n + 1}" for n in range(children + 1)]
    (target, *others), (child, spare, *_) = rng.shuffled(hidden), rng.shuffled(visible)
    above = {
        v: others if v == spare else [target, *rng.sample(others, parents - 1)] for v in visible
    }
    weights = {v: {h: rng.choice(HALVES) for h in sorted(above[v])} for v in visible}
    network = SigmoidNetwork({unit: rng.choice(HALVES) for unit in hidden + visible}, weights)
    # The child and one of its parents are off, so that complements and zeros both matter.
    state = {unit: rng.below(2) for unit in hidden + visible}
    state |= {target: 1, child: 0, above[child][1]: 0}
    off, on = factors = network.blanket_factors(target, state)
    products = [prod(row, start=Fraction(1)) for row in factors]
    is_large = sum(products) >= Fraction(3, 20) and min(off + on) > Fraction(1, 25)
    require(is_large, "rounding is harmless")

    def solve(network: SigmoidNetwork, state: dict[str, int]) -> tuple[Fraction, Fraction]:
        return network.entry(child, state), network.full_conditional(target, state)

    factor, posterior = solve(network, state)
    slips = {
        "bias-omitted": solve(network._replace(biases=dict.fromkeys(state, Fraction(0))), state),
        "complement-missed": solve(network, state | dict.fromkeys(visible, 1)),
        "inactive-parents-counted": (network.entry(child, state | dict.fromkeys(hidden, 1)), on[0]),
    }
    wrong_factor, wrong = ({name: pair[n] for name, pair in slips.items()} for n in (0, 1))
    wrong |= {"children-omitted": on[0], "not-normalised": products[1]}
    gaps = smallest_gap(factor, *wrong_factor.values()), smallest_gap(posterior, *{*wrong.values()})
    require(min(gaps) >= Fraction(1, 100), "no rounding confuses two methods")
    graph, rest = network.graph, f"({products[1] / factor})"
    structure = independence_parts(rng, graph, claims(rng, graph, hidden, visible))
    require(any(ask.mistakes for ask in structure.asks), "a collider decides some statement")

    layers, free = [rng.integer(3, 6), rng.integer(5, 9), rng.integer(8, 16)], parameters == "free"
    edges, rows, in_row = layered_weights(layers), layered_table_rows(layers), 1 if free else 2
    wrong_tables = {
        "entries-counted" if free else "free-parameters-counted": rows * (3 - in_row),
        "parent-states-added": (layers[0] + 2 * edges) * in_row,
    }
    places = {h: (1.2 * n, 0.0) for n, h in enumerate(hidden)}
    places |= {v: (1.2 * n + (parents - children) * 0.6, 1.5) for n, v in enumerate(visible)}
    seen = {unit: state[unit] for unit in state if unit != target}
    asked = {"factor": child, "query": target, "evidence": seen, "layers": layers}
    follows = f"a * {rest} / (a * {rest} + ({products[0]}))"
    return Draft(
        Ask("factor", Probability(factor, decimals), wrong_factor, minutes=3),
        Ask(
            "posterior",
            Probability(posterior, decimals),
            wrong,
            follows=follows,
            minutes=1.5 + 2.5 * children,
        ),
        *structure.asks,
        Ask("weights", Count(edges + sum(layers)), {"bias-omitted": edges}, minutes=1.5),
        Ask("tables", Count(rows * in_row), wrong_tables, minutes=2),
        given={**structure.given, **network._asdict(), **asked, "parameters": parameters},
        work=2 * (1 + children * (parents + 1)) + structure.work + 2 * len(layers),
        network=network,
        graph=graph,
        plan=Plan(places),
        hidden=hidden,
        verdicts=structure.verdicts,
        target=target,
        child=child,
        state=state,
        seen=seen,
        products=products,
        layers=layers,
        posterior=posterior,
        edges=edges,
        rows=rows,
    )


def claims(rng: Rng, graph: DAG, hidden: list[str], visible: list[str]) -> list[Claim]:
    """About two units of one layer, given some of the other."""
    found = []
    # Colliders decide the first two, of which one is true and one false.
    sizes = [(hidden, 0), (hidden, len(visible)), (visible, len(hidden) - 1)]
    sizes += [(hidden, rng.integer(1, len(visible) - 1)) for _ in range(2)]
    sizes += [(visible, rng.below(len(hidden))) for _ in range(3)]
    for layer, size in sizes:
        x, y = rng.choice(list(combinations(layer, 2)))
        s = Statement.about(
            graph, [x], [y], rng.sample(visible if layer is hidden else hidden, size)
        )
        found.append(
            Claim(s.x, s.y, s.observed, ["collider-as-chain"] * fails(collider_as_chain, s))
        )
    return found
