"""New numbers for a model."""

from fractions import Fraction
from math import prod

from autograder.pgm.cliques import maximal_cliques
from autograder.pgm.models import Model
from autograder.pgm.networks import BayesianNetwork, MarkovNetwork, Potential, Variable
from autograder.pgm.random_models import random_network
from autograder.rng import Rng


def with_fresh_tables(rng: Rng, model: Model) -> Model:
    states = {node: model.states.get(node, ("0", "1")) for node in model.graph.nodes}
    counts = {node: len(names) for node, names in states.items()}
    if model.graph.directed:
        drawn = random_network(rng, model.dag, counts).variables.values()
        variables = [Variable(v.name, states[v.name], v.parents, v.rows) for v in drawn]
        return Model.of(BayesianNetwork(variables), model.description)
    potentials = [
        Potential(c, [Fraction(rng.integer(1, 5)) for _ in range(prod(map(counts.__getitem__, c)))])
        for c in maximal_cliques(model.undirected)
    ]
    return Model.of(MarkovNetwork(states, potentials), model.description)
