"""Find the most probable joint assignment to the unobserved variables (MAP).

The winner is clear. It is neither made of each variable's own best value, nor found by taking the
largest entry of each table in turn.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Annotated

from autograder.authoring import (
    Ask,
    Assignment,
    Draft,
    Rng,
    between,
    models,
    prefer,
    require,
)
from autograder.pgm import BayesianNetwork, random_dag, random_network
from autograder.pgm.by_hand.enumeration import (
    Term,
    count_assignments,
    enumerate_terms,
    mass,
    minutes_to_multiply,
    parents_first,
    sole_best,
    variables_of,
)
from autograder.pgm.by_hand.sampling import greedy_assignment, possible_states, table_row
from autograder.pgm.drawing.excerpts import connected_part

States = dict[str, str]


def draw(
    rng: Rng,
    *,
    unobserved: Annotated[int, between(3, 4, "Variables to assign")] = 3,
    observed: Annotated[int, between(1, 2, "Observed nodes")] = 1,
    model: models.Bayesian = None,
) -> Draft:
    nodes = unobserved + observed
    if model:
        network = parents_first(connected_part(rng, model, max(nodes, 6), nodes).bayesian)
        evidence, terms = random_evidence(rng, network, unobserved)
    else:
        network = random_network(rng, random_dag(rng, nodes, edges=nodes, max_parents=2))
        fitting = list(telling_evidence(network, observed))
        require(fitting, "some evidence makes every wrong method fail")
        evidence, terms = rng.choice(fitting)
    best, wrong = answers(network, evidence, terms)
    minutes = 1.5 + minutes_to_multiply(terms)
    return Draft(
        Ask("assignment", Assignment.among(best, network.states), wrong, minutes=minutes),
        given={"variables": variables_of(network), "evidence": evidence},
        work=sum(len(term.entries) for term in terms),
        network=network,
        evidence=evidence,
        free=list(best),
        terms=terms,
        best=best,
        own_best=wrong["separate-maxima"],
        mass=mass,
    )


def is_clear(terms: list[Term]) -> bool:
    *_, second, first = sorted(term.value for term in terms)
    return first >= second * Fraction(21, 20)


def answers(
    network: BayesianNetwork, evidence: States, terms: list[Term]
) -> tuple[States, dict[str, list[States]]]:
    """The best assignment, and that of each wrong method unless it meets a tie."""
    best = max(terms, key=lambda term: term.value).assignment
    free = [name for name in best if name not in evidence]
    greedy = greedy_assignment(network, evidence)
    methods = {
        "separate-maxima": {n: {s: mass(terms, {n: s}) for s in network.states[n]} for n in free},
        "greedy-choice": {n: dict(table_row(network, n, greedy)) for n in free},
    }
    wrong = {}
    for method, weights in methods.items():
        chosen = {n: state for n in free if (state := sole_best(weights[n])) is not None}
        wrong[method] = [chosen] if len(chosen) == len(free) else []
    return {name: best[name] for name in free}, wrong


def telling_evidence(
    network: BayesianNetwork, observed: int
) -> Iterator[tuple[States, list[Term]]]:
    """Each observation on which the right and the wrong methods all differ, with its terms."""
    nodes = sorted(network.variables)
    joint = enumerate_terms(network, nodes, {})
    for seen in combinations([node for node in nodes if network.graph.parents[node]], observed):
        for evidence in network.assignments(seen):
            terms = [term for term in joint if evidence.items() <= term.assignment.items()]
            winner = max(terms, key=lambda term: term.value).assignment
            if winner != greedy_assignment(network, evidence) and is_clear(terms):
                best, wrong = answers(network, evidence, terms)
                own, greedy = wrong.values()
                if own and greedy and own not in ([best], greedy):
                    yield evidence, terms


def random_evidence(
    rng: Rng, network: BayesianNetwork, unobserved: int
) -> tuple[States, list[Term]]:
    """Possible states for all but so many variables, or for more if that leaves too many terms."""
    nodes = network.graph.nodes
    left = rng.sample(nodes, min(unobserved, len(nodes) - 1))
    while count_assignments(network.states, left) > 18:
        left.pop()
    require(len(left) > 1, "two variables with few states can be left unobserved")
    prefer(len(left) == unobserved, "the number of unobserved variables is right")
    evidence = {n: state for n, state in possible_states(rng, network).items() if n not in left}
    terms = enumerate_terms(network, [node for node in nodes if node in left], evidence)
    require(sum(term.value > 0 for term in terms) > 1 and is_clear(terms), "the winner is clear")
    return evidence, terms
