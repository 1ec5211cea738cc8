"""Draw samples from a Bayesian network, parents first, with given uniform numbers.

Each variable has its own number, so every topological order gives the same sample. No number lies
on the boundary between two states.
"""

from fractions import Fraction
from itertools import accumulate
from typing import Annotated

from autograder.authoring import (
    Ask,
    Assignment,
    Draft,
    Rng,
    between,
    check_options,
    models,
    prefer,
    require,
)
from autograder.pgm import BayesianNetwork, random_dag, random_network
from autograder.pgm.by_hand import sampling
from autograder.pgm.by_hand.enumeration import parents_first, variables_of

HUNDREDTHS = [Fraction(n, 100) for n in range(100) if n % 10]
RULE = "take the first state at which the running total of the row exceeds the number"


def draw(
    rng: Rng,
    *,
    nodes: Annotated[int, between(4, 7, "Nodes in the network")] = 5,
    states: Annotated[int, between(2, 3, "States of each variable")] = 2,
    samples: Annotated[int, between(1, 3, "Samples to draw")] = 2,
    model: models.Bayesian = None,
) -> Draft:
    if model:
        network = parents_first(model.bayesian)
        graph = network.graph
        uniforms = [sampling.varied_uniforms(rng, network) for _ in range(samples)]
    else:
        check_options(samples <= nodes - 2, "three samples need at least five nodes.")
        parents = 2 if states == 2 else 1  # Tables of nine rows would overflow the page.
        graph = random_dag(rng, nodes, edges=nodes + parents - 2, max_parents=parents)
        network = random_network(rng, graph, states)
        uniforms = [{name: rng.choice(HUNDREDTHS) for name in graph.nodes} for _ in range(samples)]
    for name, variable in network.variables.items() if model else ():
        cuts = [total for row in variable.rows for total in accumulate(row)]
        on_cut = any(own[name] in cuts or 1 - own[name] in cuts for own in uniforms)
        require(not on_cut, "no number lies on the boundary between two states")
    drawn = [sampling.ancestral_sample(network, numbers) for numbers in uniforms]
    prefer(all(drawn.count(sample) == 1 for sample in drawn), "the samples differ")
    return Draft(
        *[ask(network, *pair, n) for n, pair in enumerate(zip(uniforms, drawn, strict=True), 1)],
        given={"variables": variables_of(network), "uniforms": uniforms, "rule": RULE},
        work=len(graph.nodes) * samples,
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
    prefer(backward != greedy, "the wrong methods give different samples")
    misread = [other for other in misread if other not in (backward, greedy)]
    wrong = {"wrong-row": misread, "states-reversed": backward, "greedy-choice": greedy}
    answer = Assignment.among({name: sample[name] for name in numbers}, network.states)
    minutes = 0.4 * len(numbers) + (1.5 if number == 1 else 0)
    return Ask(
        "sample", answer, wrong, minutes=minutes, number=number, numbers=numbers, sample=sample
    )
