"""Find a blanket, a conditional and the best labels in a Markov random field over an image.

The labels are grey levels of noisy pixels, or high-resolution patches behind a coarse image. The
best labels of two neighbours are neither the observed ones nor found one at a time.
"""

from fractions import Fraction
from itertools import product
from math import prod
from typing import Annotated, Literal

from autograder.authoring import (
    Ask,
    Assignment,
    Claim,
    Draft,
    Matrix,
    NodeSet,
    Plan,
    Rng,
    between,
    conventions,
    described,
    independence_parts,
    require,
)
from autograder.pgm import Graph, separated
from autograder.pgm.families.images import ImageField, NeighbourPair, Patch, Site, node
from autograder.pgm.families.temporal import normalised

EXEMPT = {
    "shared-edge-omitted": "That edge matters only where the best labels are alike, "
    "and they must not always be.",
}
ROWS, COLUMNS = 3, 4
PAIR = (2, 2), (2, 3)
SQUARES = [[[a, b], [c, d]] for a, b, c, d in product((0, 1), repeat=4)]
BY_SUM = [[patch for patch in SQUARES if sum(map(sum, patch)) == total] for total in range(5)]
PLACES = {
    node(layer, (r, c)): (1.5 * c + shift, 1.4 * r + shift)
    for layer, shift in (("Z", 0), ("X", 0.65))
    for r, c in product(range(1, ROWS + 1), range(1, COLUMNS + 1))
}


def draw(
    rng: Rng,
    *,
    image: Annotated[
        Literal["pixels", "patches"],
        described("Denoising of pixels, or super-resolution by patches"),
    ] = "pixels",
    labels: Annotated[int, between(3, 4, "Grey levels or patches to choose from")] = 3,
    statements: Annotated[int, between(2, 4, "Independence statements to decide")] = 3,
    decimals: Annotated[int, between(3, 5, "Decimals that a rounded answer needs")] = 3,
    open_paths: conventions.OpenPaths = "open",
) -> Draft:
    patches: list[Patch] = [[[level]] for level in range(labels)]
    if image == "patches":
        patches = [rng.choice(alike) for alike in rng.sample(BY_SUM, labels)]
    smoothness = rng.integer(2, 3 if image == "pixels" else 2)
    field = ImageField(ROWS, COLUMNS, patches, smoothness, rng.integer(3, 7))
    free, wrong_pair = misleading_pair(rng, field)
    network, site = field.network(), rng.choice(PAIR)
    graph, target, pair = network.graph, node("Z", site), network.most_probable(free.known(PAIR))
    conditional = list(network.distribution(target, free.known([site])).values())
    require(min(conditional) >= Fraction(1, 100), "rounding keeps two digits")
    factors = field.factors(site, free.labels, free.observations[site])
    wrong_conditional = {
        "neighbours-ignored": normalised([row[0] for row in factors]),
        "ignored-evidence": normalised([prod(row[1:]) for row in factors]),
        "potentials-added": normalised([sum(row) for row in factors]),
    }
    centre = rng.choice([s for s in field.sites if len(field.neighbours(s)) > 2])
    structure = independence_parts(rng, graph, claims(rng, graph), statements)
    image_data = {"z": field.grid(free.labels), "x": field.grid(free.observations)}
    model = {"patches": patches, "alpha": field.fidelity, "beta": smoothness, **image_data}
    asked = {"blanket_of": node("Z", centre), "conditional_of": target, "pair": list(pair)}
    lookup = 1 if image == "pixels" else 2  # The minutes that one label's five potentials take.
    return Draft(
        blanket_part(field, graph, centre),
        Ask(
            "conditional",
            Matrix.of(conditional, decimals),
            wrong_conditional,
            minutes=1 + labels * lookup,
        ),
        Ask(
            "pair",
            Assignment(pair, network.states[target]),
            wrong_pair,
            minutes=1.5 * labels * lookup + labels**2 / 4,
        ),
        *structure.asks,
        given=model | asked | structure.given,
        work=labels * (13 + labels) + structure.work,
        graph=graph,
        plan=Plan(PLACES),
        verdicts=structure.verdicts,
        field=field,
        centre=node("Z", centre),
        site=site,
        factors=factors,
        free=free,
        pair=pair,
        node=node,
        prod=prod,
        conditional=conditional,
    )


def misleading_pair(rng: Rng, field: ImageField) -> tuple[NeighbourPair, dict[str, object]]:
    """An image in which the pair needs a joint search, and what each wrong method finds."""
    current = {site: rng.choice(field.labels) for site in field.sites}
    fitting = {site: k if rng.coin() else rng.choice(field.labels) for site, k in current.items()}
    free = NeighbourPair(field, PAIR, current, {s: field.sums[k] for s, k in fitting.items()})
    (best, *tied), copied = free.best(), tuple(fitting[site] for site in PAIR)
    require(not tied and (best[0] == best[1]) == rng.steady().coin(), "the planned pair is best")
    require(best != copied, "the best labels are not the observed ones")
    # The pair's current labels leave the best ones as they are, and so can be chosen to mislead.
    for start in rng.shuffled(list(product(field.labels, repeat=2))):
        current.update(zip(PAIR, start, strict=True))
        if best not in (stepwise := free.best_separately()):
            break
    require(best not in stepwise, "the best pair needs a joint search")
    found = {
        "other-label-held-fixed": stepwise,
        "neighbours-ignored": [copied],
        "shared-edge-omitted": free.best_separately(PAIR),
        "ignored-evidence": free.best(evidence=False),
    }
    return free, {name: [*map(free.named, top)] for name, top in found.items() if best not in top}


def blanket_part(field: ImageField, graph: Graph, site: Site) -> Ask:
    blanket = tuple(sorted(graph.neighbours[node("Z", site)]))
    corners = tuple(node("Z", corner) for corner in field.corners(site))
    wrong = {"observation-omitted": blanket[1:], "diagonals-added": (*sorted(blanket + corners),)}
    return Ask("blanket", NodeSet(blanket, graph.nodes), wrong, minutes=2.5, corners=corners)


def claims(rng: Rng, graph: Graph) -> list[Claim]:
    """About the two ends of a row, given a label in each row. One of them is between the ends."""
    found = []
    for row, cut in product(range(ROWS), product(range(1, COLUMNS + 1), repeat=ROWS)):
        if 1 < cut[row] < COLUMNS:
            x, y = ([node(rng.choice("ZZX"), (row + 1, column))] for column in (1, COLUMNS))
            observed = [node("Z", site) for site in enumerate(cut, start=1)]
            misled = not separated(graph, x, y, observed)
            found.append(Claim(x, y, observed, ["one-path-checked"] * misled))
    return found
