"""Each solver in three steps that can be timed apart.

`solver(tables)` builds a network and returns `start`. `start()` makes an inference engine and
returns `posterior`. `posterior(name, evidence)` answers a query.

A table is `(name, states, parents, rows)`, and parents come before their children. We are given
fractions and check that each row sums to 1. The peers are given floats.
"""

from functools import partial

import pyagrum
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

from autograder.pgm import BayesianNetwork, Variable

pyagrum.setNumberOfThreads(1)


def tables_of(network, number):
    variables = [network.variables[name] for name in network.graph.topological_order]
    return [
        (v.name, v.states, v.parents, [[number(p) for p in row] for row in v.rows])
        for v in variables
    ]


def with_autograder(tables):
    network = BayesianNetwork([Variable(*table) for table in tables])
    return lambda: network.distribution


def with_pyagrum(method, tables):
    network = pyagrum.BayesNet()
    for name, states, parents, rows in tables:
        node = network.add(pyagrum.LabelizedVariable(name, "", states))
        for parent in reversed(parents):
            network.addArc(parent, name)
        network.cpt(node).fillWith([p for row in rows for p in row])

    def posterior(engine, name, evidence):
        engine.setEvidence(evidence)
        engine.setTargets({name})
        return engine.posterior(name)

    return lambda: partial(posterior, method(network))


def with_pgmpy(tables):
    network, states = DiscreteBayesianNetwork(), {name: list(own) for name, own, _, _ in tables}
    for name, own, parents, rows in tables:
        network.add_node(name)
        network.add_edges_from([(parent, name) for parent in parents])
        sizes = [len(states[parent]) for parent in parents]
        names = {node: states[node] for node in (name, *parents)}
        columns = list(zip(*rows, strict=True))
        network.add_cpds(TabularCPD(name, len(own), columns, list(parents), sizes, names))

    def posterior(engine, name, evidence):
        return engine.query([name], evidence, show_progress=False).values

    return lambda: partial(posterior, VariableElimination(network))


def as_floats(posterior):
    return list(map(float, posterior.values())) if type(posterior) is dict else posterior.tolist()


SOLVERS = {
    "autograder": with_autograder,
    "pyAgrum, LazyPropagation": partial(with_pyagrum, pyagrum.LazyPropagation),
    "pyAgrum, VariableElimination": partial(with_pyagrum, pyagrum.VariableElimination),
    "pgmpy": with_pgmpy,
}
