"""Draw samples from a Bayesian network, parents first, with given uniform numbers.

Each variable has its own number, so every topological order gives the same sample. No number lies
on the boundary between two states.
"""

from fractions import Fraction
from typing import Annotated

from autograder.authoring import Ask, Assignment, Draft, Rng, between, check_options, require
from autograder.pgm import BayesianNetwork, random_dag, random_network, sampling
from autograder.pgm.enumeration import variables_of

HUNDREDTHS = [Fraction(n, 100) for n in range(100) if n % 10]
RULE = "take the first state at which the running total of the row exceeds the number"


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(4, 7, "Nodes in the network")] = 5,
    states: Annotated[int, between(2, 3, "States of each variable")] = 2,
    samples: Annotated[int, between(1, 3, "Samples to draw")] = 2,
) -> Draft:
    check_options(samples <= nodes - 2, "three samples need at least five nodes.")
    parents = 2 if states == 2 else 1  # Tables of nine rows would overflow the page.
    graph = random_dag(rng, nodes, edges=nodes + parents - 2, max_parents=parents)
    network = random_network(rng, graph, states)
    uniforms = [{name: rng.choice(HUNDREDTHS) for name in graph.nodes} for _ in range(samples)]
    drawn = [sampling.ancestral_sample(network, numbers) for numbers in uniforms]
    require(all(drawn.count(sample) == 1 for sample in drawn), "the samples differ")
    return Draft(
        *[ask(network, *pair, n) for n, pair in enumerate(zip(uniforms, drawn, strict=True), 1)],
        given={"variables": variables_of(network), "uniforms": uniforms, "rule": RULE},
        work=nodes * samples,
        network=network,
        uniforms=uniforms,
        drawn=drawn,
        sampling=sampling,
    )


def ask(
    network: BayesianNetwork, numbers: dict[str, Fraction], sample: dict[str, str], number: int
) -> Ask:
    misread = [
        sampling.ancestral_sample(network, numbers, {name: state})
        for name, u in numbers.items()
        for state in sorted(
            {sampling.inverse_cdf(row, u) for row in sampling.other_rows(network, name, sample)}
        )
        if state != sample[name]
    ]
    backward = sampling.forward_pass(
        network, lambda name, row: sampling.inverse_cdf(row[::-1], numbers[name])
    )
    greedy = sampling.greedy_assignment(network)
    require(backward != greedy, "the wrong methods give different samples")
    misread = [other for other in misread if other not in (backward, greedy)]
    require(misread, "reading another row changes the sample")
    wrong = {"wrong-row": misread, "states-reversed": backward, "greedy-choice": greedy}
    answer = Assignment({n: sample[n] for n in numbers}, next(iter(network.states.values())))
    return Ask("sample", answer, wrong, number=number, numbers=numbers, sample=sample)
