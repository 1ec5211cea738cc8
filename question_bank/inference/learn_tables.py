"""Estimate an entry of a table from counts: by maximum likelihood, and with a Dirichlet prior.

The data are complete. The prior is on one row of the table, and its parameters are at least two, so
the posterior's mean and mode both differ from the maximum-likelihood estimate. The parts
`parameter` and `total` lead to them in small steps, and are asked only if you list them.
"""

from fractions import Fraction
from itertools import product
from typing import Annotated

from autograder.authoring import (
    Ask,
    Count,
    Draft,
    Probability,
    Rng,
    between,
    check_options,
    models,
    prefer,
    require,
)
from autograder.pgm import DAG, random_dag
from autograder.pgm.by_hand.enumeration import count_assignments, smallest_gap, tableless_variables
from autograder.pgm.by_hand.estimation import Dirichlet, matching_counts
from autograder.pgm.drawing.random_models import NAMES

OPTIONAL_PARTS = ("parameter", "total")


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(2, 4, "Nodes in the network")] = 3,
    parents: Annotated[int, between(1, 2, "Parents of the variable that is asked about")] = 1,
    states: Annotated[int, between(2, 4, "States of that variable; the others have two")] = 3,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    model: models.Directed = None,
) -> Draft:
    if model:
        graph = model.dag
        named = {node: model.states.get(node, ("0", "1")) for node in graph.nodes}
        target, counted = family(rng, graph, named, nodes, parents)
    else:
        check_options(parents < nodes, "parents must be less than nodes.")
        check_options(states * 2 ** (nodes - 1) <= 16, "with four nodes, states must be 2.")
        target, *above = rng.sample(NAMES[:nodes], parents + 1)
        graph = random_dag(rng, nodes, nodes - 1, parents, [(parent, target) for parent in above])
        named = {node: tuple("0123"[: states if node == target else 2]) for node in graph.nodes}
        counted = list(graph.nodes)
    values, states = {node: named[node] for node in counted}, len(named[target])
    cases = [dict(zip(values, case, strict=True)) for case in product(*values.values())]
    data = [(case, rng.integer(1, 9)) for case in cases]
    state = rng.choice(values[target])
    setting = {parent: rng.choice(values[parent]) for parent in sorted(graph.parents[target])}
    prior = Dirichlet({s: rng.integer(2, 6) for s in values[target]})

    cells = {s: matching_counts(data, setting | {target: s}) for s in values[target]}
    counts = {s: sum(cell) for s, cell in cells.items()}
    posterior, size = prior.updated(counts), sum(matching_counts(data, {}))
    own, row, column = counts[state], sum(counts.values()), matching_counts(data, {target: state})
    likeliest, mean, mode = Fraction(own, row), posterior.mean(state), posterior.mode(state)
    alpha, too_many = posterior.alpha[state], prior.total + size
    wrong = {"wrong-denominator": Fraction(own, size), "reversed": Fraction(own, sum(column))}
    wrong_total = {"wrong-denominator": too_many, "prior-ignored": row}
    wrong_mean = {"wrong-denominator": Fraction(alpha, too_many), "prior-ignored": likeliest}
    wrong_mode = {"wrong-denominator": Fraction(alpha - 1, too_many - states)}
    wrong_mode |= {"prior-ignored": likeliest, "mean-for-mode": mean}
    for right, others in (likeliest, wrong), (mean, wrong_mean), (mode, wrong_mode):
        require(smallest_gap(right, *others.values()) >= Fraction(1, 200), "the methods differ")
    given = {
        "variables": tableless_variables(graph, {n: len(named[n]) for n in named}, named),
        "data": [{"case": case, "count": count} for case, count in data],
        "query": {target: state},
        "parent_states": setting,
        "prior": list(prior.alpha.values()),
    }
    to_mode = f"(b - 1) / (c - {states})"
    return Draft(
        Ask("maximum-likelihood", Probability(likeliest, decimals), wrong, minutes=2 + states / 3),
        Ask("parameter", Count(alpha), {"prior-ignored": own}, minutes=0.5),
        Ask("total", Count(posterior.total), wrong_total, minutes=0.5),
        Ask("mean", Probability(mean, decimals), wrong_mean, follows="b / c", minutes=1.5),
        Ask("mode", Probability(mode, decimals), wrong_mode, follows=to_mode, minutes=1),
        given=given,
        work=len(matching_counts(data, setting)) + states + 3,
        graph=graph,
        data=data,
        target=target,
        state=state,
        setting=setting,
        prior=prior,
        posterior=posterior,
        cells=cells,
        counts=counts,
        likeliest=likeliest,
        counted=counted,
        states=states,
    )


def family(
    rng: Rng, graph: DAG, states: dict[str, tuple[str, ...]], nodes: int, parents: int
) -> tuple[str, list[str]]:
    """A node, and those that the data are counted by: it, its parents, and others if they fit."""
    fitting = [
        node
        for node in graph.nodes
        if graph.parents[node]
        and len(states[node]) > 1
        and count_assignments(states, [node, *graph.parents[node]]) <= 30
    ]
    require(fitting, "some node has a parent, and at most 30 entries in its table")
    target = rng.choice(fitting)
    counted = [target, *graph.parents[target]]
    prefer(len(counted) == parents + 1, "the number of parents is right")
    for node in rng.shuffled([node for node in graph.nodes if node not in counted]):
        if len(counted) < nodes and count_assignments(states, [*counted, node]) <= 18:
            counted.append(node)
    return target, [node for node in graph.nodes if node in counted]
