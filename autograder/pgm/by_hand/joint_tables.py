"""A distribution given as one full table, and the independences that its numbers have."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.errors import InputError
from autograder.pgm.graphs import DAG
from autograder.pgm.networks import Assignment, Entry, MarkovNetwork, Potential
from autograder.rng import Rng

_MOST_TABLES = 100_000


class Conditional(NamedTuple):
    """p(query | given) = joint / total."""

    query: Assignment
    given: Assignment
    joint: Fraction
    total: Fraction

    @property
    def value(self) -> Fraction:
        return self.joint / self.total


class JointTable(MarkovNetwork):
    """An entry for each joint state, last variable fastest."""

    def __init__(self, states: Mapping[str, Sequence[str]], values: Iterable[Entry]) -> None:
        super().__init__(states, [Potential(list(states), values)])
        self.values = self.potentials[0].values
        if sum(self.values) != 1:
            raise InputError(f"A joint table sums to 1, not to {sum(self.values)}.")

    def entries(self, event: Assignment) -> list[Fraction]:
        """Those that agree with the event. The sum rule adds them."""
        self._positions(event)
        cells = zip(self.assignments(list(self.states)), self.values, strict=True)
        return [value for cell, value in cells if event.items() <= cell.items()]

    def conditional(self, query: Assignment, given: Assignment) -> Conditional:
        return Conditional(query, given, self.p({**query, **given}), self.p(given))

    def factorised_cells(self, x: str, y: str, observed: Sequence[str] = ()) -> list[bool]:
        """Whether p(x, y | observed) = p(x | observed) p(y | observed), at each joint state."""
        return [bool(cell) for cell in _factorised(self._weights([*observed, x, y], {})).flat]

    def independent(self, x: str, y: str, observed: Sequence[str] = ()) -> bool:
        return all(self.factorised_cells(x, y, observed))

    def comparisons(self, x: str, y: str, observed: Sequence[str] = ()) -> list[list[Conditional]]:
        """For each state of `observed`, the probability of the first state of `x` given each `y`.

        A binary `x` is independent of `y` exactly when each list has a single value.
        """
        query = {x: self.states[x][0]}
        return [
            [self.conditional(query, {y: state, **context}) for state in self.states[y]]
            for context in self.assignments(observed)
        ]


def _factorised(weights: NDArray[Any]) -> NDArray[Any]:
    """Where the last two axes are independent, given the others."""
    rows, columns = weights.sum(-1, keepdims=True), weights.sum(-2, keepdims=True)
    return np.asarray(weights * rows.sum(-2, keepdims=True) == rows * columns)


def _numbered(sizes: Mapping[str, int]) -> dict[str, list[str]]:
    return {name: [str(state) for state in range(size)] for name, size in sizes.items()}


def _composition(rng: Rng, total: int, parts: int) -> list[int]:
    return _gaps(sorted(rng.sample(range(1, total), parts - 1)), total)


def _gaps(cuts: Sequence[int], total: int) -> list[int]:
    return [high - low for low, high in pairwise([0, *cuts, total])]


def random_table(rng: Rng, sizes: Mapping[str, int]) -> JointTable:
    """Entries in hundredths, none of them zero."""
    counts = _composition(rng, 100, prod(sizes.values()))
    return JointTable(_numbered(sizes), [Fraction(count, 100) for count in counts])


def planted_table(
    rng: Rng, names: Sequence[str], states: int, holds: Sequence[bool], near_miss: int | None = None
) -> JointTable:
    """A table in hundredths over `names` = Z, X, Y. Y has three or four `states`, the others two.

    `holds` says whether Z ⊥ Y and whether X ⊥ Y | Z. `near_miss` is the position in `holds` of a
    false one whose first cell has to factorise all the same. Just one of X ⊥ Y and X ⊥ Y | Z
    holds, except that Z ⊥ Y and X ⊥ Y | Z together imply X ⊥ Y.
    """
    if states not in (3, 4) or (near_miss is not None and holds[near_miss]):
        raise InputError("Y needs three or four states, and only a dependence can be a near miss.")
    marginal, conditional = holds
    for _ in range(_MOST_TABLES):
        counts = _planted_counts(rng, _halves(rng, states, marginal, near_miss == 0), conditional)
        cells = _factorised(counts)
        if cells.all() == conditional and (near_miss != 1 or cells.flat[0]):
            sizes = dict(zip(names, counts.shape, strict=True))
            return JointTable(_numbered(sizes), [Fraction(int(n), 100) for n in counts.flat])
    raise InputError(f"None of {_MOST_TABLES} tables had these independences. Ask for others.")


def _halves(rng: Rng, states: int, independent: bool, near_miss: bool) -> NDArray[Any]:
    """p(Z, Y) in tenths. Z is a fair coin, as no other can be independent of Y in tenths."""
    rows = [_gaps(cuts, 5) for cuts in combinations(range(1, 5), states - 1)]
    pairs = [
        (one, other)
        for one, other in product(rows, repeat=2)
        if (one == other) == independent and (one[0] == other[0] or not near_miss)
    ]
    return np.array(rng.choice(pairs))


def _planted_counts(rng: Rng, weights: NDArray[Any], conditional: bool) -> NDArray[Any]:
    """p(Z, Y) p(X | Z, Y), each in tenths, with X ⊥ Y | Z if `conditional` and else X ⊥ Y."""
    if conditional:
        one, other = rng.sample(range(1, 10), 2)
        columns = [(one, other)] * weights.shape[1]
    else:
        mean = rng.integer(2, 8)
        columns = [rng.choice(_pairs_with_mean(mean, *pair)) for pair in weights.T.tolist()]
    first = np.array(columns).T
    return np.stack([weights * first, weights * (10 - first)], axis=1)


def _pairs_with_mean(mean: int, one: int, other: int) -> list[tuple[int, int]]:
    """Pairs of tenths that have this mean, under these two weights."""
    rests = [(a, *divmod(mean * (one + other) - a * one, other)) for a in range(1, 10)]
    return [(a, b) for a, b, remainder in rests if not remainder and 1 <= b <= 9]


def random_i_map(rng: Rng, table: JointTable) -> DAG:
    """A DAG that the table factorises over: a complete one, less one edge if one can go."""
    order = rng.shuffled(list(table.states))
    edges = list(combinations(order, 2))
    for parent, child in rng.shuffled(edges):
        others = [node for node in order[: order.index(child)] if node != parent]
        if table.independent(parent, child, others):
            edges.remove((parent, child))
            break
    return DAG(sorted(order), sorted(edges))
