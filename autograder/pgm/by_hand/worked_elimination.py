"""Variable elimination with each step kept, for a worked solution. Keys never come from here."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from autograder.pgm.elimination import Factor, elimination_order
from autograder.pgm.graphs import Nodes
from autograder.pgm.networks import Assignment, BayesianNetwork, MarkovNetwork

_MOST_PRODUCTS = 150


class Piece(NamedTuple):
    """A factor: a node's table, a potential, or what an earlier step left."""

    origin: str
    """`table`, `potential` or `sum`."""
    number: int
    """Counted among those of its origin."""
    family: Nodes
    """All its variables, observed or not. A table's own node comes last."""
    at: Callable[[Assignment], Fraction]


class Sum(NamedTuple):
    assignment: dict[str, str]
    terms: list[list[Fraction]]

    @property
    def value(self) -> Fraction:
        return sum([prod(term, start=Fraction(1)) for term in self.terms], Fraction(0))


class Step(NamedTuple):
    variable: str
    multiplied: list[Piece]
    result: Piece
    sums: list[Sum]
    """The entries of the result. None are listed if the whole calculation is too long."""


class Worked(NamedTuple):
    barren: Nodes
    steps: list[Step]
    last: Step
    """The product of what remains, for each assignment to the variables asked for."""


def worked_elimination(
    network: BayesianNetwork | MarkovNetwork, asked: Sequence[str], evidence: Assignment
) -> Worked:
    pieces, states = _pieces(network, [*asked, *evidence]), network.states
    scopes = [tuple([n for n in piece.family if n not in evidence]) for piece in pieces]
    shaped = [Factor(s, np.broadcast_to(0, [len(states[n]) for n in s])) for s in scopes]
    mentioned = {name for piece in pieces for name in piece.family}
    steps: list[Step] = []
    for variable in elimination_order(shaped, asked):
        multiplied = [piece for piece in pieces if variable in piece.family]
        near = dict.fromkeys(name for piece in multiplied for name in piece.family)
        scope = tuple([name for name in near if name != variable and name not in evidence])
        steps.append(_step(variable, multiplied, scope, len(steps) + 1))
        pieces = [*[piece for piece in pieces if variable not in piece.family], steps[-1].result]
    last = _step("", pieces, tuple(asked), 0)
    spans = [[*step.result.family, step.variable] for step in steps] + [list(asked)]
    if sum(prod(len(states[name]) for name in span) for span in spans) <= _MOST_PRODUCTS:
        for step in (*steps, last):
            for assignment in network.assignments(step.result.family):
                summed = network.assignments([step.variable] if step.variable else [])
                worlds = [{**evidence, **assignment, **own} for own in summed]
                terms = [[piece.at(world) for piece in step.multiplied] for world in worlds]
                step.sums.append(Sum(assignment, terms))
    return Worked(tuple([n for n in states if n not in mentioned and n not in asked]), steps, last)


def _step(variable: str, multiplied: list[Piece], scope: Nodes, number: int) -> Step:
    sums: list[Sum] = []

    def at(world: Assignment) -> Fraction:
        return next(s.value for s in sums if s.assignment.items() <= world.items())

    return Step(variable, multiplied, Piece("sum", number, scope, at), sums)


def _pieces(network: BayesianNetwork | MarkovNetwork, names: Sequence[str]) -> list[Piece]:
    if isinstance(network, BayesianNetwork):
        return [
            Piece(
                "table", 0, (*network.variables[node].parents, node), partial(network.entry, node)
            )
            for node in network.graph.ancestral_set(names)
        ]

    def entry(position: int, world: Assignment) -> Fraction:
        potential = network.potentials[position]
        own = {name: world[name] for name in potential.scope}
        return potential.values[network.assignments(potential.scope).index(own)]

    return [
        Piece("potential", position + 1, potential.scope, partial(entry, position))
        for position, potential in enumerate(network.potentials)
    ]
