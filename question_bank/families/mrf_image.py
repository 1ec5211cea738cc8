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
from autograder.pgm.images import ImageField, NeighbourPair, Patch, node
from autograder.pgm.temporal import normalised

EXEMPT = {
    "shared-edge-omitted": "That edge matters only where the best labels are alike, "
    "and they must not always be."
}
ROWS, COLUMNS = 3, 4
PAIR = (2, 2), (2, 3)
SQUARES = [[[a, b], [c, d]] for a, b, c, d in product((0, 1), repeat=4)]
BY_SUM = [[patch for patch in SQUARES if sum(map(sum, patch)) == total] for total in range(5)]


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
    field = ImageField(
        ROWS, COLUMNS, patches, rng.integer(2, 3 if image == "pixels" else 2), rng.integer(3, 7)
    )
    current = {site: rng.below(labels) for site in field.sites}
    fitting = {site: k if rng.coin() else rng.below(labels) for site, k in current.items()}
    seen = {site: field.sums[k] for site, k in fitting.items()}

    free = NeighbourPair(field, PAIR, current, seen)
    best, *tied = free.best()
    require(
        not tied and (best[0] == best[1]) == rng.steady().coin(), "one pair is best, as planned"
    )
    copied = tuple(fitting[site] for site in PAIR)
    require(best != copied, "the best labels are not the observed ones")
    # The pair's current labels leave the best ones as they are, and so can be chosen to mislead.
    for start in rng.shuffled(list(product(field.labels, repeat=2))):
        current.update(zip(PAIR, start, strict=True))
        if best not in (stepwise := free.best_separately()):
            break
    require(best not in stepwise, "the best pair needs a joint search")
    chosen = {"other-label-held-fixed": stepwise, "neighbours-ignored": [copied]}
    chosen |= {
        "shared-edge-omitted": free.best_separately(PAIR),
        "ignored-evidence": free.best(evidence=False),
    }
    names = [node("Z", site) for site in PAIR]
    wrong_pair = {
        name: [dict(zip(names, map(str, top), strict=True)) for top in tops]
        for name, tops in chosen.items()
        if best not in tops
    }

    site = rng.choice(PAIR)
    factors = field.factors(site, current, seen[site])
    require(
        min(normalised([prod(row) for row in factors])) >= Fraction(1, 100),
        "rounding keeps two digits",
    )
    weights = {
        "neighbours-ignored": [row[0] for row in factors],
        "ignored-evidence": [prod(row[1:]) for row in factors],
        "potentials-added": [sum(row) for row in factors],
    }
    network, target = field.network(), node("Z", site)
    known = {
        node(layer, s): str(v[s]) for layer, v in (("Z", current), ("X", seen)) for s in field.sites
    }
    conditional = network.distribution(target, {n: v for n, v in known.items() if n != target})
    pair = network.most_probable({n: v for n, v in known.items() if n not in names})

    graph, (r, c) = (
        network.graph,
        rng.choice([s for s in field.sites if len(field.neighbours(s)) > 2]),
    )
    centre = node("Z", (r, c))
    blanket = sorted(graph.neighbours[centre])
    corners = [node("Z", s) for s in field.sites if abs(s[0] - r) == abs(s[1] - c) == 1]
    wrong_blanket = {
        "observation-omitted": tuple(blanket[1:]),
        "diagonals-added": tuple(sorted(blanket + corners)),
    }
    structure = independence_parts(rng, graph, claims(rng, graph), statements)
    z, x = (
        [[v[r, c] for c in range(1, COLUMNS + 1)] for r in range(1, ROWS + 1)]
        for v in (current, seen)
    )
    places = {
        node(layer, (r, c)): (1.5 * c + shift, 1.4 * r + shift)
        for layer, shift in (("Z", 0), ("X", 0.65))
        for r, c in field.sites
    }
    return Draft(
        Ask("blanket", NodeSet(tuple(blanket), graph.nodes), wrong_blanket),
        Ask(
            "conditional",
            Matrix.of(conditional.values(), decimals),
            {name: normalised(w) for name, w in weights.items()},
        ),
        Ask("pair", Assignment(pair, network.states[target]), wrong_pair),
        *structure.asks,
        given={
            "patches": patches,
            "alpha": field.fidelity,
            "beta": field.smoothness,
            "z": z,
            "x": x,
            "blanket_of": centre,
            "conditional_of": target,
            "pair": list(pair),
            **structure.given,
        },
        work=labels * (13 + labels) + structure.work,
        graph=graph,
        plan=Plan(places),
        verdicts=structure.verdicts,
        field=field,
        z=z,
        x=x,
        centre=centre,
        blanket=blanket,
        corners=corners,
        site=site,
        target=target,
        known=known,
        factors=factors,
        free=free,
        best=best,
        pair=pair,
        node=node,
        prod=prod,
        conditional=list(conditional.values()),
    )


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
