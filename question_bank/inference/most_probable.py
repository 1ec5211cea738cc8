"""Find the most probable joint assignment to the unobserved variables (MAP).

The winner is clear. It is neither made of each variable's own best value, nor found by taking the
largest entry of each table in turn.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Annotated

from autograder.authoring import Ask, Assignment, Draft, Rng, between, require
from autograder.pgm import BayesianNetwork, random_dag, random_network
from autograder.pgm.enumeration import Term, enumerate_terms, mass, variables_of
from autograder.pgm.sampling import greedy_assignment

States = dict[str, str]


def draw(
    rng: Rng,
    *,
    unobserved: Annotated[int, between(3, 4, "Variables to assign")] = 3,
    observed: Annotated[int, between(1, 2, "Observed nodes")] = 1,
) -> Draft:
    nodes = unobserved + observed
    network = random_network(rng, random_dag(rng, nodes, edges=nodes, max_parents=2))
    fitting = list(telling_evidence(network, observed))
    require(fitting, "some evidence makes every wrong method fail")
    evidence, terms, best, wrong = rng.choice(fitting)
    return Draft(
        Ask("assignment", Assignment(best), wrong),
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


def telling_evidence(
    network: BayesianNetwork, observed: int
) -> Iterator[tuple[States, list[Term], States, dict[str, States]]]:
    """Each observation on which the right and the wrong methods all differ, with their answers."""
    nodes = sorted(network.variables)
    joint = enumerate_terms(network, nodes, {})
    for seen in combinations([node for node in nodes if network.graph.parents[node]], observed):
        free = [node for node in nodes if node not in seen]
        for evidence in network.assignments(seen):
            terms = [term for term in joint if evidence.items() <= term.assignment.items()]
            *_, second, first = sorted(terms, key=lambda term: term.value)
            greedy = greedy_assignment(network, evidence)
            if greedy == first.assignment or first.value < second.value * Fraction(21, 20):
                continue
            leads = {name: 2 * mass(terms, {name: "1"}) - mass(terms, {}) for name in free}
            own = {name: "1" if lead > 0 else "0" for name, lead in leads.items()}
            best, greedy = ({name: a[name] for name in free} for a in (first.assignment, greedy))
            untied = all(network.entry(name, greedy | evidence) * 2 != 1 for name in free)
            if untied and all(leads.values()) and own not in (best, greedy):
                yield evidence, terms, best, {"separate-maxima": own, "greedy-choice": greedy}
