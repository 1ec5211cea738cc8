"""Compute the probability of one full assignment in a Bayesian network.

The printed tables give only the probability of a 1, so each variable that is 0 needs a complement.
Half of the variables are 0, rounded up, and some node has two parents.
"""

from fractions import Fraction
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    Probability,
    Rng,
    between,
    models,
    paper,
    prefer,
    require,
)
from autograder.pgm import random_dag, random_network
from autograder.pgm.by_hand.enumeration import (
    multiplied_marginals,
    parents_first,
    smallest_gap,
    term,
    variables_of,
)
from autograder.pgm.by_hand.sampling import other_rows, possible_states


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(3, 7, "Nodes in the network")] = 5,
    decimals: Annotated[int, between(4, 7, "Decimals that a rounded answer needs")] = 4,
    model: models.Bayesian = None,
) -> Draft:
    if model:
        network = parents_first(model.bayesian)
        graph, assignment = network.graph, possible_states(rng, network)
    else:
        graph = random_dag(rng, nodes, edges=nodes, max_parents=2)
        network = random_network(rng, graph)
        ones = rng.sample(graph.nodes, nodes // 2)
        assignment = {name: "1" if name in ones else "0" for name in graph.nodes}
    printed = {
        n: "1" if "1" in own else own[0] for n, own in network.states.items() if len(own) == 2
    }
    complemented = [name for name in printed if assignment[name] != printed[name]]
    _, entries, joint = term(network, assignment)
    require(joint < 1, "the assignment is not certain")
    require(model or joint >= Fraction(1, 400), "rounding keeps two digits")
    decimals = paper.decimals(model, decimals, joint)
    prefer(decimals <= 7, "the probability is not tiny")

    as_printed, misread = Fraction(1), set()
    for name, entry in zip(network.variables, entries, strict=True):
        as_printed *= 1 - entry if name in complemented else entry
        rows = other_rows(network, name, assignment)
        misread |= {joint / entry * dict(row)[assignment[name]] for row in rows}
    multiplied, answer = multiplied_marginals(network, assignment), Probability(joint, decimals)
    gaps = (smallest_gap(as_printed, multiplied, value) for value in misread)
    require(model or min(gaps) >= Fraction(2, 10**decimals), "no rounding confuses two methods")
    wrong = {
        "wrong-row": paper.failing(model, answer, sorted(misread)),
        "complement-missed": as_printed,
        "marginals-multiplied": multiplied,
    }
    return Draft(
        Ask("joint", answer, wrong, minutes=1 + len(entries) / 3),
        given={"variables": variables_of(network), "assignment": assignment},
        work=len(entries) + len(complemented),
        network=network,
        printed=printed,
        assignment=assignment,
        rows={n: {p: assignment[p] for p in graph.parents[n]} for n in network.variables},
        entries=entries,
        joint=joint,
        complemented=complemented,
        decimals=decimals,
    )
