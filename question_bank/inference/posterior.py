"""Compute a posterior probability in a Bayesian network, by way of the joint and the evidence.

Variables are binary and tables are in tenths. Every observation matters, and at least one is a
descendant of the query, so the answer cannot be read off a table.
"""

from fractions import Fraction
from typing import Annotated

from autograder.authoring import Ask, Draft, Probability, Rng, between, check_options, require
from autograder.pgm import enumeration, random_dag, random_network
from autograder.pgm.sampling import random_states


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
    queries = enumeration.diagnostic_queries(graph, observed, min(summed, nodes - observed - 1))
    require(queries, "every observation matters, and the number of terms is right")
    target, seen, hidden = rng.choice(queries)
    network = random_network(rng, graph)
    query, evidence = random_states(rng, network, [target]), random_states(rng, network, seen)

    terms = enumeration.enumerate_terms(network, [target, *hidden], evidence)
    own = enumeration.agreeing(terms, query)
    joint, total, prior = network.p(query | evidence), network.p(evidence), network.p(query)
    require(joint >= Fraction(1, 50) and total >= Fraction(1, 10), "rounding keeps two digits")
    posterior = joint / total
    wrong = {"not-normalised": joint, "ignored-evidence": prior, "reversed": joint / prior}
    gap = enumeration.smallest_gap(posterior, *wrong.values())
    require(gap >= Fraction(1, 40), "no rounding confuses two methods")
    require(abs(2 * posterior - 1) >= Fraction(1, 50), "the answer is not about a half")

    wrong_joint: dict[str, object] = {"reversed": joint / prior}
    if hidden:
        wrong_joint["sum-omitted"] = sorted(set(own))
    multiplied = enumeration.multiplied_marginals(network, evidence)
    wrong_total = {"marginals-multiplied": multiplied} if observed > 1 else {}
    return Draft(
        Ask("joint", Probability(joint, decimals), wrong_joint),
        Ask("evidence", Probability(total, decimals), wrong_total),
        Ask("posterior", Probability(posterior, decimals), wrong, follows="a / b"),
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
    )
