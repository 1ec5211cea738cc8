"""Compute a posterior probability in a Bayesian network, by way of the joint and the evidence.

Variables are binary and tables are in tenths. Every observation matters, and at least one is a
descendant of the query, so the answer cannot be read off a table.
"""

from fractions import Fraction
from typing import Annotated

from autograder.authoring import (
    Ask,
    Draft,
    Probability,
    Rng,
    between,
    check_options,
    models,
    paper,
    prefer,
    require,
)
from autograder.pgm import BayesianNetwork, random_dag, random_network
from autograder.pgm.by_hand import enumeration
from autograder.pgm.by_hand.sampling import random_states

MOST_TERMS = 18


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(2, 8, "Nodes in the network")] = 4,
    observed: Annotated[int, between(1, 3, "Observed nodes")] = 2,
    summed: Annotated[int, between(0, 2, "Nodes to sum out, if there are that many to spare")] = 1,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    model: models.Bayesian = None,
) -> Draft:
    if model:
        network = enumeration.parents_first(model.bayesian)
        target, seen, hidden = nearest_query(rng, network, observed, summed)
    else:
        check_options(observed < nodes, "observed must be less than nodes.")
        graph = random_dag(rng, nodes, edges=nodes if nodes > 3 else nodes - 1, max_parents=2)
        queries = enumeration.diagnostic_queries(graph, observed, min(summed, nodes - observed - 1))
        require(queries, "every observation matters, and the number of terms is right")
        target, seen, hidden = rng.choice(queries)
        network = random_network(rng, graph)
    query, evidence = random_states(rng, network, [target]), random_states(rng, network, seen)

    terms = enumeration.enumerate_terms(network, [target, *hidden], evidence)
    own = enumeration.agreeing(terms, query)
    joint, total, prior = network.p(query | evidence), network.p(evidence), network.p(query)
    require(0 < joint < total < 1, "the evidence is possible, and leaves the query open")
    large = joint >= Fraction(1, 50) and total >= Fraction(1, 10)
    require(model or large, "rounding keeps two digits")
    posterior = joint / total
    decimals = paper.decimals(model, decimals, joint, total, posterior)
    wrong = {"not-normalised": joint, "ignored-evidence": prior, "reversed": joint / prior}
    gap = enumeration.smallest_gap(posterior, *wrong.values())
    require(model or gap >= Fraction(1, 40), "no rounding confuses two methods")
    prefer(abs(2 * posterior - 1) >= Fraction(1, 50), "the answer is not about a half")

    wrong_joint: dict[str, object] = {"reversed": joint / prior}
    if hidden:
        wrong_joint["sum-omitted"] = sorted(set(own) - {0})
    multiplied = enumeration.multiplied_marginals(network, evidence)
    wrong_total = {"marginals-multiplied": multiplied} if len(seen) > 1 else {}
    each = enumeration.minutes_to_multiply(terms) / len(terms)
    rest = len(terms) - len(own)
    return Draft(
        Ask("joint", Probability(joint, decimals), wrong_joint, minutes=1.5 + each * len(own)),
        Ask("evidence", Probability(total, decimals), wrong_total, minutes=0.5 + each * rest),
        Ask("posterior", Probability(posterior, decimals), wrong, follows="a / b", minutes=0.5),
        given={
            "variables": enumeration.variables_of(network),
            "query": query,
            "evidence": evidence,
        },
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
        decimals=decimals,
    )


def nearest_query(
    rng: Rng, network: BayesianNetwork, observed: int, summed: int
) -> tuple[str, list[str], list[str]]:
    """About a random target, with as nearly these numbers of nodes as the network allows."""
    graph = network.graph
    require(graph.edges, "the network has an edge")
    target = rng.choice([node for node in graph.nodes if graph.children[node]])
    for count in range(observed, 0, -1):
        if queries := [
            (target, seen, hidden)
            for _, seen, hidden in enumeration.diagnostic_queries(graph, count, None, [target])
            if enumeration.count_assignments(network.states, [target, *hidden]) <= MOST_TERMS
        ]:
            break
    require(queries, f"some query has at most {MOST_TERMS} terms")
    target, seen, hidden = min(rng.shuffled(queries), key=lambda q: abs(len(q[2]) - summed))
    prefer(len(seen) == observed, "the number of observed nodes is right")
    prefer(len(hidden) == summed, "the number of terms is right")
    return target, seen, hidden
