"""Write a function that computes a posterior probability in a discrete Bayesian network."""

from typing import Annotated

from autograder.authoring import Draft, Probability, Rng, Trial, described, function_draft
from autograder.pgm import DAG, random_dag, random_network
from autograder.pgm.by_hand.enumeration import variables_of
from autograder.pgm.by_hand.sampling import random_states

SOLUTION = '''
def posterior(variables, query, evidence):
    """Return the probability of `query` given `evidence`, as a number.

    variables is a list of dicts with "name", "states", "parents" and "rows", parents
    before children. There is a row for each setting of the parents, the last parent
    changing fastest. query and evidence are dicts from names to states.
    """
    from itertools import product

    states = {variable["name"]: variable["states"] for variable in variables}

    def joint(world):
        result = 1
        for variable in variables:
            row = 0
            for parent in variable["parents"]:
                row = row * len(states[parent]) + states[parent].index(world[parent])
            column = variable["states"].index(world[variable["name"]])
            result *= variable["rows"][row][column]
        return result

    def p(event):
        choices = [[event[name]] if name in event else states[name] for name in states]
        return sum(joint(dict(zip(states, values))) for values in product(*choices))

    return p({**query, **evidence}) / p(evidence)
'''
SLIPS = {
    "not-normalised": (" / p(evidence)", ""),
    "ignored-evidence": ("p({**query, **evidence}) / p(evidence)", "p(query)"),
    "reversed": ("/ p(evidence)", "/ p(query)"),
    "rows-misordered": ('in variable["parents"]:', 'in variable["parents"][::-1]:'),
}
# Nodes, edges, most states and observed nodes. The complete graphs have a node with three parents.
HIDDEN = [(2, 1, 2, 1), (2, 1, 3, 1), (3, 2, 2, 0), (3, 2, 2, 1), (3, 3, 2, 2), (3, 3, 3, 1)]
HIDDEN += [(4, 4, 3, 1), (4, 6, 2, 2), (4, 4, 3, 2), (4, 6, 3, 3), (5, 6, 3, 2), (6, 8, 2, 3)]


def draw(
    rng: Rng, *, libraries: Annotated[bool, described("Allow libraries that do the work")] = False
) -> Draft:
    hidden = [trial(rng, *size) for size in HIDDEN]
    examples = [trial(rng, *size) for size in (HIDDEN[0], HIDDEN[4], HIDDEN[5])]
    ruled_out: list[str] | None = None if libraries else []
    return function_draft(SOLUTION, SLIPS, examples=examples, hidden=hidden, ruled_out=ruled_out)


def trial(rng: Rng, nodes: int, edges: int, states: int, observed: int) -> Trial:
    graph = random_dag(rng, nodes, edges)
    # Parents come in reverse alphabetical order, and their numbers of states are mixed.
    counts = {node: (states, 2)[n % 2] for n, node in enumerate(graph.topological_order)}
    network = random_network(rng, DAG(graph.nodes, graph.edges[::-1]), counts, steps=20)
    # The last node is observed, or else asked for, so that no table is idle for want of it.
    *earlier, last = network.graph.topological_order
    target, *seen = [*rng.sample(earlier, observed), last]
    query = random_states(rng, network, [target])
    evidence = random_states(rng, network, sorted(seen))
    arguments = {"variables": variables_of(network), "query": query, "evidence": evidence}
    return Trial(Probability(network.p(query, given=evidence), 6), arguments, network=network)
