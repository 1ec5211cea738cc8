"""New numbers for a model, round enough for paper, that still tell the model's story.

A table is rounded to hundredths, and probability is then moved at random within each row. An entry
stays near the model's own and never passes another in its row or its column. Zeros and ones stay,
and rows that were alike stay alike. Entries less than a hundredth or two apart may come out level,
or with more than two states a hundredth the wrong way round.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

from autograder.pgm.models import Model
from autograder.pgm.networks import BayesianNetwork, MarkovNetwork, Potential, Variable
from autograder.pgm.structure.cliques import maximal_cliques
from autograder.rng import Rng

_SWEEPS = 2
_REACH = 20
"""The furthest that an entry moves, in hundredths."""

Row = Sequence[Fraction]
Cell = tuple[int, int]


def with_fresh_tables(rng: Rng, model: Model) -> Model:
    """The same graph and states with new numbers. A variable without stated states is binary."""
    own, states = model.network, {n: model.states.get(n, ("0", "1")) for n in model.graph.nodes}
    if model.graph.directed:
        if isinstance(own, BayesianNetwork):
            variables = [_varied(rng, variable) for variable in own.variables.values()]
        else:
            variables = []
            for node in model.dag.topological_order:
                parents = model.dag.parents[node]
                rows = _random_rows(rng, prod(len(states[p]) for p in parents), len(states[node]))
                variables.append(Variable(node, states[node], parents, rows))
        return Model.of(BayesianNetwork(variables), model.description)
    if isinstance(own, MarkovNetwork):
        potentials = [_reweighted(rng, potential) for potential in own.potentials]
    else:
        potentials = [
            Potential(
                c, [Fraction(rng.integer(1, 5)) for _ in product(*map(states.__getitem__, c))]
            )
            for c in maximal_cliques(model.undirected)
        ]
    return Model.of(MarkovNetwork(states, potentials), model.description)


def _reweighted(rng: Rng, potential: Potential) -> Potential:
    """Small whole numbers in the order of the old values. Zeros stay."""
    levels = sorted({value for value in potential.values if value})
    weights = sorted(rng.sample(range(1, max(10, len(levels) + 4)), len(levels)))
    fresh = dict(zip(levels, map(Fraction, weights), strict=True))
    return Potential(potential.scope, [fresh.get(value, value) for value in potential.values])


def _steps(states: int, coarsest: int) -> int:
    """The denominator of a row's entries: it leaves room for each state to vary."""
    steps = coarsest
    while steps < 2 * states:
        steps = 20 if steps == 10 else 100 if steps == 20 else 10 * steps
    return steps


def _random_rows(rng: Rng, count: int, states: int) -> list[Row]:
    """Rows with no zero and, as far as a few tries find them, no two alike."""
    steps, drawn = _steps(states, 10), list[list[int]]()
    for _ in range(count):
        for _ in range(20):
            if (cuts := sorted(rng.sample(range(1, steps), states - 1))) not in drawn:
                break
        drawn.append(cuts)
    return [[Fraction(b - a, steps) for a, b in pairwise((0, *cuts, steps))] for cuts in drawn]


class _Limits(NamedTuple):
    """What holds one entry in place."""

    lowest: int
    highest: int
    smaller: list[Cell]
    larger: list[Cell]

    def span(self, table: list[list[int]], partner: Cell) -> tuple[int, int]:
        """The values that it may take, if its order against `partner` is left aside."""
        return (
            max([self.lowest] + [table[r][c] + 1 for r, c in self.smaller if (r, c) != partner]),
            min([self.highest] + [table[r][c] - 1 for r, c in self.larger if (r, c) != partner]),
        )


class _Outline(NamedTuple):
    """A table's distinct rows in whole steps, and which of them each of its rows is."""

    steps: int
    rows: list[list[int]]
    positions: list[int]
    limits: dict[Cell, _Limits]


@lru_cache(maxsize=256)
def _outline(variable: Variable) -> _Outline:
    own, steps = list(dict.fromkeys(variable.rows)), _steps(len(variable.states), 100)
    rows, limits = [_rounded(row, steps) for row in own], {}
    for r, c in product(range(len(own)), range(len(variable.states))):
        rivals = [(r, k) for k in range(len(own[r]))] + [(k, c) for k in range(len(own))]
        limits[r, c] = _Limits(
            max(1, rows[r][c] // 2, rows[r][c] - _REACH),
            min(2 * rows[r][c] + 5, rows[r][c] + _REACH),
            [(i, j) for i, j in rivals if own[i][j] < own[r][c]],
            [(i, j) for i, j in rivals if own[i][j] > own[r][c]],
        )
    return _Outline(steps, rows, [own.index(row) for row in variable.rows], limits)


def _rounded(row: Row, steps: int) -> list[int]:
    """Whole steps that sum to `steps`, by largest remainders. What was possible stays possible."""
    counts = [max(1, int(p * steps)) if p else 0 for p in row]
    while excess := sum(counts) - steps:
        movable = [k for k, count in enumerate(counts) if count > (excess > 0)]
        neediest = max(movable, key=lambda k: excess * (counts[k] - row[k] * steps))
        counts[neediest] -= 1 if excess > 0 else -1
    return counts


def _varied(rng: Rng, variable: Variable) -> Variable:
    steps, start, positions, limits = _outline(variable)
    table = [row.copy() for row in start]
    for r in rng.shuffled(range(len(table))) * _SWEEPS:
        row = table[r]
        for a, b in pairwise(rng.shuffled([c for c, count in enumerate(row) if count])):
            one, other, total = limits[r, a], limits[r, b], row[a] + row[b]
            (low, high), (least, most) = one.span(table, (r, b)), other.span(table, (r, a))
            low = max(low, total - most, total // 2 + 1 if (r, b) in one.smaller else 1)
            high = min(high, total - least, (total - 1) // 2 if (r, b) in one.larger else total)
            allowed = range(low, high + 1)
            round_ = [n for n in allowed if n % 5 == 0 or min(n, total - n) < 10]
            if allowed:
                row[a] = rng.choice(round_ if len(round_) > 1 else allowed)
                row[b] = total - row[a]
    rows = [[Fraction(count, steps) for count in row] for row in table]
    return Variable(variable.name, variable.states, variable.parents, [rows[r] for r in positions])
