"""Compute the full conditional from which a Gibbs sampler redraws one variable.

The variable has a parent, children and a co-parent, and some node lies outside its Markov blanket.
"""

from fractions import Fraction
from typing import Annotated

from autograder.authoring import Ask, Draft, Probability, Rng, between, check_options, require
from autograder.pgm import random_dag, random_network
from autograder.pgm.enumeration import smallest_gap, term, variables_of
from autograder.pgm.random_models import NAMES
from autograder.pgm.sampling import random_states
from autograder.pgm.separators import markov_blanket


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(5, 8, "Nodes in the network")] = 6,
    children: Annotated[int, between(1, 3, "Children of the variable that is redrawn")] = 2,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
) -> Draft:
    check_options(nodes >= children + 4, "nodes must be at least four more than children.")
    target, parent, co_parent, *below = rng.sample(NAMES[:nodes], children + 3)
    planted = [(parent, target), (co_parent, below[0]), *[(target, child) for child in below]]
    graph = random_dag(rng, nodes, edges=nodes, max_parents=2, planted=planted)
    require(len(graph.children[target]) == children, "the number of children is right")
    blanket = markov_blanket(graph, target)
    require(len(blanket) < nodes - 1, "some node is outside the Markov blanket")
    network = random_network(rng, graph)
    state = random_states(rng, network, graph.nodes)

    family = [target, *sorted(below)]
    off, on = terms = [term(network, state | {target: value}, family) for value in "01"]
    require(min(off.value, on.value) >= Fraction(1, 100), "rounding keeps two digits")
    slips = [
        {"children-omitted": t.entries[0], "own-table-omitted": t.value / t.entries[0]}
        for t in terms
    ]
    require(all(len(set(own.values())) == 2 for own in slips), "the wrong products differ")
    conditional = on.value / (off.value + on.value)
    wrong = {name: value / (slips[0][name] + value) for name, value in slips[1].items()}
    wrong["not-normalised"] = on.value
    gap = smallest_gap(conditional, *wrong.values())
    require(gap >= Fraction(1, 40), "no rounding confuses two methods")
    require(2 * conditional != 1, "the answer is not a half")
    return Draft(
        Ask("product", Probability(off.value, decimals), slips[0], term=off),
        Ask("product", Probability(on.value, decimals), slips[1], term=on),
        Ask("conditional", Probability(conditional, decimals), wrong, follows="b / (a + b)"),
        given={"variables": variables_of(network), "state": state, "target": target},
        work=2 * len(family),
        network=network,
        state=state,
        target=target,
        family=family,
        blanket=blanket,
        terms=terms,
    )
