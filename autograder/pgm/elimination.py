"""Variable elimination in exact arithmetic (Koller and Friedman, algorithm 9.1, with buckets).

Factors hold Python integers in numpy object arrays: int64 overflows at nine nodes with tables in
hundredths, and fractions would take a gcd at every step. The caller keeps the common denominator.
Most factors are tiny, so the code counts its calls to numpy, and passes plain pairs between steps.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.pgm.elimination_plan import (
    LARGEST_FACTOR,
    Scope,
    Table,
    elimination_order,
    quick_order,
)

__all__ = ["LARGEST_FACTOR", "Factor", "eliminate", "elimination_order"]

_WHOLE_AXIS = slice(None)


class Factor(NamedTuple):
    scope: Scope
    values: NDArray[Any]

    def restricted(self, evidence: Mapping[str, int]) -> "Factor":
        """The slice that agrees with the evidence, given as positions of states."""
        if evidence.keys().isdisjoint(self.scope):
            return self
        scope: list[str] = []
        where: list[Any] = []
        for name in self.scope:
            if name in evidence:
                where.append(evidence[name])
            else:
                where.append(_WHOLE_AXIS)
                scope.append(name)
        return Factor(tuple(scope), self.values[*where, ...])


def eliminate(
    factors: Sequence[Factor],
    keep: Sequence[str] = (),
    combine: np.ufunc = np.add,
    overhead: int = 1,
) -> NDArray[Any]:
    """The product of the factors over `keep`, the rest summed out (or maximised, by `combine`)."""
    order = quick_order(factors, keep, overhead)
    last = len(order)
    rank = dict.fromkeys(keep, last)
    buckets: list[list[Table]] = [[]]
    for position, name in enumerate(order):
        rank[name] = position
        buckets.append([])

    def file(factor: Table) -> None:
        first = last
        for name in factor[0]:
            if rank[name] < first:
                first = rank[name]
        buckets[first].append(factor)

    for factor in factors:
        file(factor)
    for position, name in enumerate(order):
        file(_sum_out(name, buckets[position], combine))
        buckets[position] = []
    return _aligned(_product(buckets[last]), tuple(keep))


def _sum_out(name: str, bucket: list[Table], combine: np.ufunc) -> Table:
    # A product is cheapest if it stays narrow for long.
    bucket.sort(key=_width)
    scope, values = bucket[-1]
    if combine is np.add and len(bucket) > 1 and len(bucket[-2][0]) == 1 < len(scope):
        # The commonest step is a table times a vector, which numpy does in one call.
        vector = bucket[0][1] if len(bucket) == 2 else _product(bucket[:-1])[1]
        if scope[-1] == name:
            return scope[:-1], values.dot(vector)
        axis = scope.index(name)
        swapped = scope[:axis] + scope[-1:] + scope[axis + 1 : -1]
        return swapped, values.swapaxes(axis, -1).dot(vector)
    scope, values = _product(bucket)
    axis = scope.index(name)
    return scope[:axis] + scope[axis + 1 :], np.asarray(combine.reduce(values, axis), object)


def _width(factor: Table) -> int:
    return len(factor[0])


def _product(factors: Sequence[Table]) -> Table:
    if not factors:
        return (), np.array(1, object)
    scope, values = factors[0]
    for own, other in factors[1:]:
        if scope != own:
            # With the new variables in front, broadcasting aligns the other factor.
            joint = own
            for name in scope:
                if name not in own:
                    joint = (name, *joint)
            scope, values = joint, _aligned((scope, values), joint)
        values = np.asarray(values * other, object)
    return scope, values


def _aligned(factor: Table, scope: Scope) -> NDArray[Any]:
    own, values = factor
    if own == scope:
        return values
    axes, shape, sizes = [], [], values.shape
    for name in scope:
        if name in own:
            axis = own.index(name)
            axes.append(axis)
            shape.append(sizes[axis])
        else:
            shape.append(1)
    return values.transpose(axes).reshape(shape)
