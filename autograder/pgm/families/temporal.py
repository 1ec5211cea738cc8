"""Temporal models, unrolled into Bayesian networks. The node `Z3` is the variable Z at time 3."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple

from autograder.pgm.networks import BayesianNetwork, Variable

Vector = Sequence[Fraction]
Rows = Sequence[Vector]


class Chain(NamedTuple):
    """A hidden variable, whose parents are in the slice before."""

    initial: Vector
    parents: Sequence[str]
    rows: Rows


class Output(NamedTuple):
    """A visible variable, whose parents are in its own slice."""

    parents: Sequence[str]
    rows: Rows


def unroll(
    chains: Mapping[str, Chain], outputs: Mapping[str, Output], steps: int
) -> BayesianNetwork:
    """The same tables at every step. States are numbered from 0."""

    def variable(name: str, parents: Sequence[str], time: int, rows: Rows) -> Variable:
        states = [str(state) for state in range(len(rows[0]))]
        return Variable(name, states, [f"{parent}{time}" for parent in parents], rows)

    variables = []
    for t in range(1, steps + 1):
        for name, (initial, parents, rows) in chains.items():
            if t == 1:
                variables.append(variable(f"{name}1", [], 0, [initial]))
            else:
                variables.append(variable(f"{name}{t}", parents, t - 1, rows))
        variables += [variable(f"{name}{t}", o.parents, t, o.rows) for name, o in outputs.items()]
    return BayesianNetwork(variables)


def in_slices(rows: Mapping[str, float], steps: int, gap: float) -> dict[str, tuple[float, float]]:
    """Each node's column and row in a picture where time runs from left to right."""
    return {f"{name}{t + 1}": (gap * t, row) for name, row in rows.items() for t in range(steps)}


def normalised(weights: Sequence[Fraction | int]) -> list[Fraction]:
    total = sum(weights)
    return [Fraction(weight) / total for weight in weights]


def transition_parameters(sizes: Sequence[int], *, coupled: bool = False, free: bool = True) -> int:
    """Of chains with these numbers of states. A coupled chain has all the chains as parents."""
    return sum((prod(sizes) if coupled else size) * (size - free) for size in sizes)
