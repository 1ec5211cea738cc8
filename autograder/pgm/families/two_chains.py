"""One step of exact filtering in a network with two binary hidden chains.

The chains depend on each other once outputs are seen, so the belief is a joint distribution. Each
list has an entry for the pairs of states (0, 0), (0, 1), (1, 0) and (1, 1).
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from autograder.pgm.by_hand.enumeration import term
from autograder.pgm.families.hidden_markov import total
from autograder.pgm.families.temporal import Vector, normalised
from autograder.pgm.networks import Assignment, BayesianNetwork

PAIRS = list(product((0, 1), repeat=2))
EVEN = [Fraction(1, 2)] * 2
BINARY_ROWS = [[Fraction(n, 10), Fraction(10 - n, 10)] for n in range(1, 10)]


def multiplied(joint: Vector) -> list[Fraction]:
    """The product of the two marginals."""
    first, second = (
        (joint[0] + joint[1], joint[2] + joint[3]),
        (joint[0] + joint[2], joint[1] + joint[3]),
    )
    return [first[i] * second[j] for i, j in PAIRS]


class FilteringStep(NamedTuple):
    """From time 1 to time 2."""

    belief: Vector
    moves: Sequence[Sequence[Vector]]
    """For each new pair and each old pair, the two chains' transition probabilities."""
    likelihoods: Vector
    """Of the outputs at time 2."""

    @classmethod
    def of(
        cls, network: BayesianNetwork, chains: Sequence[str], first: Assignment, second: Assignment
    ) -> "FilteringStep":
        old, new = (network.assignments([f"{chain}{t}" for chain in chains]) for t in (1, 2))
        return cls(
            normalised([term(network, {**pair, **first}).value for pair in old]),
            [[[network.entry(name, o | n) for name in n] for o in old] for n in new],
            [term(network, {**pair, **second}, list(second)).value for pair in new],
        )

    def predict(self, belief: Vector) -> list[Fraction]:
        return [
            total(weight * one * other for weight, (one, other) in zip(belief, moves, strict=True))
            for moves in self.moves
        ]

    def weigh(self, predicted: Vector) -> list[Fraction]:
        return [p * likelihood for p, likelihood in zip(predicted, self.likelihoods, strict=True)]

    def update(self, predicted: Vector) -> Fraction:
        """The posterior probability that the first chain is in state 1."""
        return total(normalised(self.weigh(predicted))[2:])

    def update_formula(self, predicted: str) -> str:
        """`update` as arithmetic on the entries of a vector of this name."""
        terms = [f"{predicted}{n} * ({value})" for n, value in enumerate(self.likelihoods, start=1)]
        return f"({' + '.join(terms[2:])}) / ({' + '.join(terms)})"

    def wrong_updates(self, predictions: Mapping[str, Vector]) -> dict[str, Fraction]:
        """What follows from each wrong prediction, and from two slips after the right one."""
        predicted = self.predict(self.belief)
        return {name: self.update(wrong) for name, wrong in predictions.items()} | {
            "not-normalised": total(self.weigh(predicted)[2:]),
            "ignored-evidence": total(predicted[2:]),
        }
