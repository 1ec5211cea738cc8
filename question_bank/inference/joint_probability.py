"""Compute the probability of one full assignment in a Bayesian network.

The printed tables give only the probability of a 1, so each variable that is 0 needs a complement.
Half of the variables are 0, rounded up, and some node has two parents.
"""

from fractions import Fraction
from typing import Annotated

from autograder.authoring import Ask, Draft, Probability, Rng, between, require
from autograder.pgm import random_dag, random_network
from autograder.pgm.enumeration import multiplied_marginals, smallest_gap, term, variables_of
from autograder.pgm.sampling import other_rows


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(3, 7, "Nodes in the network")] = 5,
    decimals: Annotated[int, between(4, 7, "Decimals that a rounded answer needs")] = 4,
) -> Draft:
    graph = random_dag(rng, nodes, edges=nodes, max_parents=2)
    network = random_network(rng, graph)
    ones = rng.sample(graph.nodes, nodes // 2)
    assignment = {name: "1" if name in ones else "0" for name in graph.nodes}
    _, entries, joint = term(network, assignment)
    require(joint >= Fraction(1, 400), "rounding keeps two digits")

    as_printed, misread = Fraction(1), set()
    for name, entry in zip(network.variables, entries, strict=True):
        as_printed *= entry if name in ones else 1 - entry
        rows = other_rows(network, name, assignment)
        misread |= {joint / entry * dict(row)[assignment[name]] for row in rows}
    multiplied = multiplied_marginals(network, assignment)
    gap = min(smallest_gap(as_printed, multiplied, value) for value in misread)
    require(gap >= Fraction(2, 10**decimals), "no rounding confuses two methods")
    wrong = {
        "wrong-row": sorted(misread),
        "complement-missed": as_printed,
        "marginals-multiplied": multiplied,
    }
    printed = {
        name: [
            [*parents.values(), row[1]]
            for parents, row in zip(network.assignments(v.parents), v.rows, strict=True)
        ]
        for name, v in network.variables.items()
    }
    return Draft(
        Ask("joint", Probability(joint, decimals), wrong),
        given={"variables": variables_of(network), "assignment": assignment},
        work=nodes + nodes - len(ones),
        network=network,
        printed=printed,
        assignment=assignment,
        rows={n: {p: assignment[p] for p in graph.parents[n]} for n in network.variables},
        entries=entries,
        joint=joint,
    )
