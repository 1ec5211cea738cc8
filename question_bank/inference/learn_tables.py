"""Estimate an entry of a table from counts: by maximum likelihood, and with a Dirichlet prior.

The data are complete. The prior is on one row of the table, and its parameters are at least two, so
the posterior's mean and mode both differ from the maximum-likelihood estimate.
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
    require,
)
from autograder.pgm import random_dag
from autograder.pgm.enumeration import smallest_gap, tableless_variables
from autograder.pgm.estimation import Dirichlet, matching_counts
from autograder.pgm.random_models import NAMES


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(2, 4, "Nodes in the network")] = 3,
    parents: Annotated[int, between(1, 2, "Parents of the variable that is asked about")] = 1,
    states: Annotated[int, between(2, 4, "States of that variable; the others have two")] = 3,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
) -> Draft:
    check_options(parents < nodes, "parents must be less than nodes.")
    check_options(states * 2 ** (nodes - 1) <= 16, "with four nodes, states must be 2.")
    target, *above = rng.sample(NAMES[:nodes], parents + 1)
    graph = random_dag(rng, nodes, nodes - 1, parents, [(parent, target) for parent in above])
    values = {node: "0123"[: states if node == target else 2] for node in graph.nodes}
    cases = [dict(zip(values, case, strict=True)) for case in product(*values.values())]
    data = [(case, rng.integer(1, 9)) for case in cases]
    state, setting = rng.choice(values[target]), {p: rng.choice("01") for p in sorted(above)}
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
        "variables": tableless_variables(graph, {node: len(values[node]) for node in values}),
        "data": [{"case": case, "count": count} for case, count in data],
        "query": {target: state},
        "parent_states": setting,
        "prior": list(prior.alpha.values()),
    }
    return Draft(
        Ask("likeliest", Probability(likeliest, decimals), wrong),
        Ask("parameter", Count(alpha), {"prior-ignored": own}),
        Ask("total", Count(posterior.total), wrong_total),
        Ask("mean", Probability(mean, decimals), wrong_mean, follows="b / c"),
        Ask("mode", Probability(mode, decimals), wrong_mode, follows=f"(b - 1) / (c - {states})"),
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
    )
