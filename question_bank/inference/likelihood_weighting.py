"""Weight given samples by the likelihood of the evidence, and estimate a posterior from them.

Every observed node has a sampled parent, so the weights vary, and the query is an ancestor of the
evidence. The samples all differ.
"""

from fractions import Fraction
from string import ascii_lowercase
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
from autograder.pgm import random_dag, random_network
from autograder.pgm.by_hand.enumeration import (
    agreeing,
    mass,
    minutes_to_multiply,
    parents_first,
    smallest_gap,
    term,
    variables_of,
)
from autograder.pgm.by_hand.sampling import possible_states, random_states


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(4, 6, "Nodes in the network")] = 5,
    observed: Annotated[int, between(1, 3, "Observed nodes")] = 2,
    samples: Annotated[int, between(3, 5, "Samples to weight")] = 4,
    decimals: Annotated[int, between(3, 6, "Decimals that a rounded answer needs")] = 3,
    model: models.Bayesian = None,
) -> Draft:
    check_options(
        model or nodes >= observed + 3, "nodes must be at least three more than observed."
    )
    graph = model.dag if model else random_dag(rng, nodes, edges=nodes, max_parents=2)
    below = [node for node in graph.nodes if graph.parents[node]]
    require(below, "the network has an edge")
    seen = sorted(rng.sample(below, min(observed, len(below), max(1, len(graph.nodes) - 2))))
    prefer(all(set(graph.parents[n]) - set(seen) for n in seen), "each has a sampled parent")
    network = parents_first(model.bayesian) if model else random_network(rng, graph)
    target = rng.choice([node for node in graph.ancestral_set(seen) if node not in seen])
    query, evidence = random_states(rng, network, [target]), random_states(rng, network, seen)
    if model:
        passes = [possible_states(rng, network, evidence) for _ in range(samples)]
        drawn = [{n: state for n, state in own.items() if n not in seen} for own in passes]
    else:
        drawn = rng.sample(network.assignments([n for n in graph.nodes if n not in seen]), samples)

    weights = [term(network, sample | evidence, seen) for sample in drawn]
    joints = [term(network, sample | evidence) for sample in drawn]
    prefer(len({weight.value for weight in weights}) >= 3, "the weights vary")
    require(model or min(w.value for w in weights) >= Fraction(1, 100), "rounding keeps two digits")
    own, total = mass(weights, query), mass(weights, {})
    require(0 < own < total, "the samples leave the query open")
    decimals = paper.decimals(model, decimals, own / total, *[w.value for w in weights])
    wrong = {
        "sampled-nodes-in-weight": mass(joints, query) / mass(joints, {}),
        "weights-ignored": Fraction(len(agreeing(weights, query)), samples),
        "not-normalised": own / samples,
    }
    gap = smallest_gap(own / total, *wrong.values())
    require(model or gap >= Fraction(1, 40), "no rounding confuses two methods")
    letters = dict(zip(ascii_lowercase, drawn, strict=False))
    hits = [letter for letter, sample in letters.items() if sample[target] == query[target]]
    follows = f"({' + '.join(hits)}) / ({' + '.join(letters)})"
    parts = [
        Ask(
            "weight",
            Probability(w.value, decimals),
            {"sampled-nodes-in-weight": j.value},
            minutes=minutes_to_multiply([w]) + (0.25 if n else 2),
            n=n,
        )
        for n, (w, j) in enumerate(zip(weights, joints, strict=True))
    ]
    estimate = Probability(own / total, decimals)
    asked = {"query": query, "evidence": evidence, "samples": drawn}
    return Draft(
        *parts,
        Ask("estimate", estimate, wrong, follows=follows, minutes=1.5, n=None),
        given={"variables": variables_of(network), **asked},
        work=samples * (len(seen) + 1),
        network=network,
        query=query,
        evidence=evidence,
        drawn=drawn,
        weights=weights,
        own=agreeing(weights, query),
        total=total,
        decimals=decimals,
    )
