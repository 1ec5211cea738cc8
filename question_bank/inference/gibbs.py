"""Compute the full conditional from which a Gibbs sampler redraws one variable.

The variable has a parent, children and a co-parent, and some node lies outside its Markov blanket.
"""

from fractions import Fraction
from math import prod
from string import ascii_lowercase
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    Probability,
    Rng,
    between,
    check_options,
    models,
    paper,
    prefer,
    require,
)
from autograder.pgm import BayesianNetwork, random_dag, random_network
from autograder.pgm.by_hand.enumeration import (
    minutes_to_multiply,
    parents_first,
    smallest_gap,
    term,
    variables_of,
)
from autograder.pgm.by_hand.sampling import possible_states, random_states
from autograder.pgm.drawing.random_models import NAMES
from autograder.pgm.structure.separators import markov_blanket


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(5, 8, "Nodes in the network")] = 6,
    children: Annotated[int, between(1, 3, "Children of the variable that is redrawn")] = 2,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    model: models.Bayesian = None,
) -> Draft:
    if model:
        network = parents_first(model.bayesian)
        graph, state = network.graph, possible_states(rng, network)
        require(graph.edges, "the network has an edge")
        target = rng.choice([node for node in graph.nodes if graph.children[node]])
        prefer(len(graph.children[target]) == children, "the number of children is right")
        redrawn = rng.choice(network.states[target])
    else:
        network, target = planted(rng, nodes, children)
        state, redrawn = random_states(rng, network, sorted(network.variables)), "1"

    family, states = [target, *sorted(network.graph.children[target])], network.states[target]
    require(len(states) <= 6, "the variable has at most six states")
    terms = [term(network, state | {target: value}, family) for value in states]
    products, asked = [t.value for t in terms], states.index(redrawn)
    require(0 < products[asked] < sum(products), "the other variables leave the choice open")
    require(model or min(products) >= Fraction(1, 100), "rounding keeps two digits")
    slips = [
        {
            "children-omitted": t.entries[0],
            "own-table-omitted": prod(t.entries[1:], start=Fraction(1)),
        }
        for t in terms
    ]
    prefer(all(len(set(own.values())) == 2 for own in slips), "the wrong products differ")
    conditional = products[asked] / sum(products)
    decimals = paper.decimals(model, decimals, conditional, *products)
    wrong = {name: value / sum(own[name] for own in slips) for name, value in slips[asked].items()}
    wrong["not-normalised"] = products[asked]
    gap = smallest_gap(conditional, *wrong.values())
    require(model or gap >= Fraction(1, 40), "no rounding confuses two methods")
    prefer(2 * conditional != 1, "the answer is not a half")
    follows = f"{ascii_lowercase[asked]} / ({' + '.join(ascii_lowercase[: len(terms)])})"
    given = {"variables": variables_of(network), "state": state, "target": target}
    parts: list[Ask] = []
    for t, own in zip(terms, slips, strict=True):
        minutes = minutes_to_multiply([t]) + (0.25 if parts else 2)
        parts.append(Ask("product", Probability(t.value, decimals), own, minutes=minutes, term=t))
    return Draft(
        *parts,
        Ask("conditional", Probability(conditional, decimals), wrong, follows=follows, minutes=1),
        given={**given, "redrawn": redrawn} if model else given,
        work=len(terms) * len(family),
        network=network,
        state=state,
        target=target,
        redrawn=redrawn,
        family=family,
        blanket=sorted(markov_blanket(network.graph, target)),
        terms=terms,
        products=products,
        decimals=decimals,
    )


def planted(rng: Rng, nodes: int, children: int) -> tuple[BayesianNetwork, str]:
    """A network, and the variable to redraw."""
    check_options(nodes >= children + 4, "nodes must be at least four more than children.")
    target, parent, co_parent, *below = rng.sample(NAMES[:nodes], children + 3)
    edges = [(parent, target), (co_parent, below[0]), *[(target, child) for child in below]]
    graph = random_dag(rng, nodes, edges=nodes, max_parents=2, planted=edges)
    require(len(graph.children[target]) == children, "the number of children is right")
    outside = nodes - 1 - len(markov_blanket(graph, target))
    require(outside, "some node is outside the Markov blanket")
    return random_network(rng, graph), target
