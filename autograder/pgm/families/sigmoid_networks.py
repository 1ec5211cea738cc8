"""Sigmoid belief networks: a unit is 1 with the logistic of a weighted sum of its parents."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from math import prod
from typing import NamedTuple

from autograder.pgm.graphs import DAG
from autograder.reals import logistic

State = Mapping[str, int]


class SigmoidNetwork(NamedTuple):
    biases: Mapping[str, Fraction]
    weights: Mapping[str, Mapping[str, Fraction]]
    """For each unit that has parents, the weight of each."""

    @property
    def graph(self) -> DAG:
        edges = [(parent, unit) for unit, parents in self.weights.items() for parent in parents]
        return DAG(self.biases, edges)

    def activation(self, unit: str, state: State) -> Fraction:
        weights = self.weights.get(unit, {})
        return self.biases[unit] + sum(w for parent, w in weights.items() if state[parent])

    def entry(self, unit: str, state: State) -> Fraction:
        """p(unit | parents), at the values that the state gives them."""
        activation = self.activation(unit, state)
        return logistic(activation if state[unit] else -activation)

    def blanket_factors(self, unit: str, state: State) -> list[list[Fraction]]:
        """The factors that mention the unit, its own first: with the unit at 0, and at 1."""
        family = [unit, *[child for child, parents in self.weights.items() if unit in parents]]
        return [[self.entry(node, {**state, unit: value}) for node in family] for value in (0, 1)]

    def full_conditional(self, unit: str, state: State) -> Fraction:
        """The probability that the unit is 1, given the state of all others."""
        off, on = (prod(row, start=Fraction(1)) for row in self.blanket_factors(unit, state))
        return on / (off + on)


def layered_weights(layers: Sequence[int]) -> int:
    """The edges, when each unit has the whole layer above as parents."""
    return sum(above * size for above, size in pairwise(layers))


def layered_table_rows(layers: Sequence[int]) -> int:
    """The rows of that network's tables, if each unit had a full one."""
    return sum(size << above for above, size in pairwise([0, *layers]))
