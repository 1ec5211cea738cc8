"""The forward, backward and Viterbi recursions of a hidden Markov model (Rabiner, 1989).

Each table has a row for each time and an entry for each state.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

from autograder.pgm.families.temporal import Chain, Output, Rows, Vector, normalised, unroll
from autograder.pgm.networks import BayesianNetwork

Table = list[list[Fraction]]


def total(terms: Iterable[Fraction]) -> Fraction:
    first, *rest = terms
    return sum(rest, first)


def leaders(weights: Sequence[Fraction | int]) -> list[int]:
    """The positions of the largest entry."""
    most = max(weights)
    return [position for position, weight in enumerate(weights) if weight == most]


def sole_leaders(table: Table) -> list[int] | None:
    """The position of each row's largest entry, unless a row has a tie."""
    found = [position for row in table for position in leaders(row)]
    return found if len(found) == len(table) else None


class HMM(NamedTuple):
    initial: Vector
    transition: Rows
    """A row for the state now, a column for the next state."""
    emission: Rows
    """A row for the state, a column for the output."""

    @property
    def states(self) -> range:
        return range(len(self.initial))

    def scaled(self) -> "HMM":
        """In whole numbers, which are quicker. Its tables rank the states as this one's do."""
        rows = [self.initial, *self.transition, *self.emission]
        scale = lcm(*[p.denominator for row in rows for p in row])
        whole: list[Any] = [[p.numerator * scale // p.denominator for p in row] for row in rows]
        return HMM(whole[0], whole[1 : 1 + len(self.initial)], whole[1 + len(self.initial) :])

    def unrolled(self, steps: int) -> BayesianNetwork:
        chain = Chain(self.initial, ["Z"], self.transition)
        return unroll({"Z": chain}, {"X": Output(["Z"], self.emission)}, steps)

    def arrivals(self, before: Vector, state: int) -> list[Fraction]:
        """The weight that each state passes on to this one."""
        return [weight * row[state] for weight, row in zip(before, self.transition, strict=True)]

    def forward(
        self, outputs: Sequence[int], combine: Callable[[Vector], Fraction] = total
    ) -> Table:
        """Alpha: the probability of the state and the outputs so far. With `max`, it is delta."""
        table = [[self.initial[k] * self.emission[k][outputs[0]] for k in self.states]]
        for x in outputs[1:]:
            reaching = [combine(self.arrivals(table[-1], k)) for k in self.states]
            table.append([reaching[k] * self.emission[k][x] for k in self.states])
        return table

    def backward(self, outputs: Sequence[int]) -> Table:
        """Beta: the probability of the later outputs, given the state."""
        table = [[type(p)(1) for p in self.initial]]  # Whole numbers stay whole.
        for x in outputs[:0:-1]:
            onward = [self.emission[k][x] * table[0][k] for k in self.states]
            table.insert(0, [total(r[k] * onward[k] for k in self.states) for r in self.transition])
        return table

    def forward_backward(self, outputs: Sequence[int]) -> Table:
        """Alpha times beta: the probability of the state and all the outputs."""
        rows = zip(self.forward(outputs), self.backward(outputs), strict=True)
        return [[alpha[k] * beta[k] for k in self.states] for alpha, beta in rows]

    def beliefs(self, outputs: Sequence[int], time: int) -> tuple[Vector, Vector]:
        """The filtered and the smoothed distribution of a state. Time counts from 0."""
        alpha, joint = self.forward(outputs), self.forward_backward(outputs)
        return normalised(alpha[time]), normalised(joint[time])

    def best_paths(self, delta: Table) -> list[list[int]]:
        """Every most probable sequence of states, traced back through the Viterbi table."""
        paths = [[last] for last in leaders(delta[-1])]
        for row in delta[-2::-1]:
            paths = [[k, *path] for path in paths for k in leaders(self.arrivals(row, path[0]))]
        return paths
