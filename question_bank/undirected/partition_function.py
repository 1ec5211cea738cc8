"""Compute the partition function of a Markov network, and then two probabilities.

Variables are binary, and each edge has a potential in whole numbers. The marginal cannot be read
off any one table.
"""

from fractions import Fraction
from math import prod
from typing import Annotated

from autograder.authoring import (
    Ask,
    Count,
    Draft,
    Probability,
    Rng,
    between,
    check_options,
    described,
    require,
)
from autograder.pgm import MarkovNetwork, Potential
from autograder.pgm.cliques import complete_sets
from autograder.pgm.random_undirected import random_graph_where

MISREAD = "potentials-as-probabilities"


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(3, 4, "Variables in the network")] = 3,
    largest: Annotated[int, between(3, 9, "Largest entry of a potential")] = 5,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    cycle: Annotated[bool, described("Whether four variables form a cycle, not a tree")] = False,
) -> Draft:
    check_options(nodes == 4 or not cycle, "a cycle needs nodes = 4.")
    graph = random_graph_where(rng, nodes, nodes - 1 + cycle, lambda g: not complete_sets(g, 3))
    tables = {edge: [rng.integer(1, largest) for _ in range(4)] for edge in graph.edges}
    require(all(a * d != b * c for a, b, c, d in tables.values()), "every edge matters")
    states = dict.fromkeys(graph.nodes, ("0", "1"))
    network = MarkovNetwork(states, [Potential(*table) for table in tables.items()])
    rows = [
        (world, [table[int(world[a] + world[b], 2)] for (a, b), table in tables.items()])
        for world in network.assignments(graph.nodes)
    ]
    z, sums = int(network.partition_function()), [sum(table) for table in tables.values()]
    (world, entries), target, state = rng.choice(rows), rng.choice(graph.nodes), rng.choice("01")
    weight, own = prod(entries), [prod(e) for w, e in rows if w[target] == state]
    require(weight > 1 and 50 * weight >= z, "rounding keeps two digits")
    require(abs(z - 100) > 10, "a weight does not look like a percentage")

    marginal = Fraction(sum(own), z)
    alone = [MarkovNetwork(states, [p]) for p in network.potentials if target in p.scope]
    local = sorted({table.p({target: state}) for table in alone})
    apart = [abs(value - marginal) for value in (*local, Fraction(1, 2))]
    require(min(apart) >= Fraction(1, 50), "the marginal is in no table, and is not about a half")
    wrong_z = {"potentials-added": sum(sum(e) for _, e in rows), "totals-multiplied": prod(sums)}
    require(len(set(wrong_z.values())) == 2, "each method has its own sum")
    wrong_joint = {MISREAD: Fraction(weight, prod(sums)), "not-normalised": Fraction(weight)}
    wrong_sum = {MISREAD: local, "not-normalised": Fraction(sum(own))}
    joint, query = Fraction(weight, z), {target: state}
    factors = [
        {"scope": edge, "values": list(map(Fraction, table))} for edge, table in tables.items()
    ]
    return Draft(
        Ask("z", Count(z), wrong_z),
        Ask("joint", Probability(joint, decimals), wrong_joint, follows=f"{weight} / a"),
        Ask("marginal", Probability(marginal, decimals), wrong_sum, follows=f"{sum(own)} / a"),
        given={"states": states, "factors": factors, "assignment": world, "query": query},
        work=len(rows) * len(tables),
        graph=graph,
        network=network,
        rows=[(*row, prod(row[1])) for row in rows],
        z=z,
        sums=sums,
        world=world,
        weight=weight,
        query=query,
        own=own,
        joint=joint,
        marginal=marginal,
    )
