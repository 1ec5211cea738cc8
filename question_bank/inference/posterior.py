"""Compute a posterior probability in a Bayesian network, by way of the joint and the evidence.

Variables are binary and tables are in tenths. Every observation matters, and at least one is a
descendant of the query, so the answer cannot be read off a table.
"""

from fractions import Fraction
from itertools import combinations
from math import prod
from typing import Annotated, NamedTuple

from autograder.authoring import Ask, Draft, Probability, Rng, between, check_options, require
from autograder.pgm import DAG, BayesianNetwork, random_dag, random_network, separated


class Term(NamedTuple):
    assignment: dict[str, str]
    entries: list[Fraction]
    value: Fraction


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(2, 8, "Nodes in the network")] = 4,
    observed: Annotated[int, between(1, 3, "Observed nodes")] = 2,
    summed: Annotated[int, between(0, 2, "Nodes to sum out, if there are that many to spare")] = 1,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
) -> Draft:
    check_options(observed < nodes, "observed must be less than nodes.")
    graph = random_dag(rng, nodes, edges=nodes if nodes > 3 else nodes - 1, max_parents=2)
    roles = list_roles(graph, observed, min(summed, nodes - observed - 1))
    require(roles, "every observation matters, and the number of terms is right")
    target, seen, hidden = rng.choice(roles)
    network = random_network(rng, graph)
    query = {target: rng.choice(network.states[target])}
    evidence = {name: rng.choice(network.states[name]) for name in seen}

    terms = [term(network, rest | evidence) for rest in network.assignments([target, *hidden])]
    own = [t.value for t in terms if t.assignment[target] == query[target]]
    joint, total, prior = network.p(query | evidence), network.p(evidence), network.p(query)
    require(joint >= Fraction(1, 50) and total >= Fraction(1, 10), "rounding keeps two digits")
    posterior = joint / total
    wrong = {"not-normalised": joint, "ignored-evidence": prior, "reversed": joint / prior}
    apart = [abs(a - b) for a, b in combinations([posterior, *wrong.values()], 2)]
    require(min(apart) >= Fraction(1, 40), "no rounding confuses two methods")
    require(abs(2 * posterior - 1) >= Fraction(1, 50), "the answer is not about a half")

    wrong_joint: dict[str, object] = {"reversed": joint / prior}
    if hidden:
        wrong_joint["sum-omitted"] = sorted(set(own))
    marginals = [network.p({name: state}) for name, state in evidence.items()]
    wrong_total = {"evidence-multiplied": prod(marginals)} if observed > 1 else {}
    variables = [vars(variable) for variable in network.variables.values()]
    return Draft(
        Ask("joint", Probability(joint, decimals), wrong_joint),
        Ask("evidence", Probability(total, decimals), wrong_total),
        Ask("posterior", Probability(posterior, decimals), wrong, follows="a / b"),
        given={"variables": variables, "query": query, "evidence": evidence},
        work=sum(len(term.entries) for term in terms),
        network=network,
        query=query,
        evidence=evidence,
        target=target,
        hidden=hidden,
        terms=terms,
        own=own,
        joint=joint,
        total=total,
    )


def list_roles(graph: DAG, observed: int, summed: int) -> list[tuple[str, list[str], list[str]]]:
    """Each choice of query and evidence that leaves this many nodes to sum out."""
    roles = []
    for target in graph.nodes:
        for seen in combinations([node for node in graph.nodes if node != target], observed):
            hidden = [n for n in graph.ancestral_set([target, *seen]) if n not in (target, *seen)]
            if (
                len(hidden) == summed
                and any(node in seen for node in graph.descendants(target))
                and not any(separated(graph, [target], [n], set(seen) - {n}) for n in seen)
            ):
                roles.append((target, list(seen), hidden))
    return roles


def term(network: BayesianNetwork, assignment: dict[str, str]) -> Term:
    entries = [network.entry(name, assignment) for name in network.variables if name in assignment]
    return Term(assignment, entries, prod(entries, start=Fraction(1)))
