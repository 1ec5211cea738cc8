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
    Number,
    Probability,
    Rng,
    between,
    check_options,
    described,
    models,
    paper,
    prefer,
    require,
)
from autograder.pgm import MarkovNetwork, Model, Potential
from autograder.pgm.by_hand.enumeration import MINUTES_PER_ENTRY, count_assignments
from autograder.pgm.drawing.excerpts import part_where
from autograder.pgm.drawing.random_undirected import random_graph_where
from autograder.pgm.structure.cliques import complete_sets

MISREAD = "potentials-as-probabilities"


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(3, 4, "Variables in the network")] = 3,
    largest: Annotated[int, between(3, 9, "Largest entry of a potential")] = 5,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    cycle: Annotated[bool, described("Whether four variables form a cycle, not a tree")] = False,
    model: models.Markov = None,
) -> Draft:
    network = part_where(rng, model, fits).markov if model else planted(rng, nodes, largest, cycle)
    names, states, potentials = network.graph.nodes, network.states, network.potentials
    covered = {name for potential in potentials for name in potential.scope}
    require(
        network.graph.edges and covered == {*names}, "a small part has a potential on each node"
    )
    tables = [list(zip(network.assignments(p.scope), p.values, strict=True)) for p in potentials]
    rows = [
        (world, [value for table in tables for own, value in table if own.items() <= world.items()])
        for world in network.assignments(names)
    ]
    z, sums = network.partition_function(), [sum(p.values, Fraction(0)) for p in potentials]
    (world, entries), target = rng.choice(rows), rng.choice(names)
    state = rng.choice(states[target])
    weight, own = product_of(entries), [product_of(e) for w, e in rows if w[target] == state]
    require(weight and 0 < sum(own) < z, "the probabilities are neither 0 nor 1")
    require(model or (weight > 1 and 50 * weight >= z), "rounding keeps two digits")
    prefer(abs(z - 100) > 10, "a weight does not look like a percentage")

    joint, marginal, query = weight / z, sum(own) / z, {target: state}
    decimals = paper.decimals(model, decimals, joint, marginal, z)
    alone = [MarkovNetwork(states, [p]) for p in potentials if target in p.scope]
    local = sorted({table.p(query) for table in alone})
    apart = min(abs(value - marginal) for value in (*local, Fraction(1, 2)))
    require(model or apart >= Fraction(1, 50), "the marginal is in no table, nor about a half")
    wrong_z = {"potentials-added": sum(sum(e) for _, e in rows), "totals-multiplied": prod(sums)}
    prefer(len(set(wrong_z.values())) == 2, "each method has its own sum")
    share = Probability(marginal, decimals)
    wrong_joint = {MISREAD: weight / product_of(sums), "not-normalised": weight}
    wrong_sum = {MISREAD: paper.failing(model, share, local), "not-normalised": sum(own)}
    whole = all(value.denominator == 1 for p in potentials for value in p.values)
    factors = [{"scope": p.scope, "values": list(p.values)} for p in potentials]
    total = Count(int(z)) if whole else Number(z, decimals, positive=True)
    single = Probability(joint, decimals)
    return Draft(
        Ask("z", total, wrong_z, minutes=1.5 + len(rows) * len(potentials) * MINUTES_PER_ENTRY),
        Ask("joint", single, wrong_joint, follows=f"{weight} / a", minutes=0.5, single=True),
        Ask("marginal", share, wrong_sum, follows=f"{sum(own)} / a", minutes=1, single=False),
        given={"states": states, "factors": factors, "assignment": world, "query": query},
        work=len(rows) * len(potentials),
        graph=network.graph,
        network=network,
        rows=[(*row, product_of(row[1])) for row in rows],
        whole=whole,
        decimals=decimals,
        z=z,
        sums=sums,
        world=world,
        weight=weight,
        query=query,
        own=own,
        joint=joint,
        marginal=marginal,
    )


def product_of(entries: list[Fraction]) -> Fraction:
    return prod(entries, start=Fraction(1))


def fits(model: Model) -> bool:
    return count_assignments(model.states, model.graph.nodes) <= 32


def planted(rng: Rng, nodes: int, largest: int, cycle: bool) -> MarkovNetwork:
    check_options(nodes == 4 or not cycle, "a cycle needs nodes = 4.")
    graph = random_graph_where(rng, nodes, nodes - 1 + cycle, lambda g: not complete_sets(g, 3))
    tables = {edge: [rng.integer(1, largest) for _ in range(4)] for edge in graph.edges}
    require(all(a * d != b * c for a, b, c, d in tables.values()), "every edge matters")
    states = dict.fromkeys(graph.nodes, ("0", "1"))
    return MarkovNetwork(states, [Potential(*table) for table in tables.items()])
