"""Variable elimination in exact arithmetic.

Factors hold Python integers in numpy object arrays: int64 overflows at nine nodes with tables in
hundredths, and fractions would take a gcd at every step. The caller keeps the common denominator.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from heapq import heapify, heappop, heappush
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.errors import InputError

LARGEST_FACTOR = 2**22


class Factor(NamedTuple):
    scope: tuple[str, ...]
    values: NDArray[Any]

    def restricted(self, evidence: Mapping[str, int]) -> "Factor":
        """The slice that agrees with the evidence, given as positions of states."""
        if evidence.keys().isdisjoint(self.scope):
            return self
        where: tuple[Any, ...] = (*[evidence.get(name, slice(None)) for name in self.scope], ...)
        return Factor(tuple(n for n in self.scope if n not in evidence), self.values[where])


def elimination_order(factors: Sequence[Factor], keep: Collection[str] = ()) -> list[str]:
    """A greedy order: next is the variable that adds the fewest edges, then the smallest factor."""
    sizes: dict[str, int] = {}
    neighbours: dict[str, set[str]] = {}
    for scope, values in factors:
        sizes.update(zip(scope, values.shape, strict=True))
        for name in scope:
            neighbours.setdefault(name, set()).update(scope)

    def cost(name: str) -> tuple[int, int, str]:
        clique = neighbours[name]
        fill = sum([len(clique - neighbours[other]) for other in clique])
        return fill, prod([sizes[other] for other in clique]), name

    costs = {name: cost(name) for name in neighbours if name not in keep}
    queue = list(costs.values())
    heapify(queue)
    order = []
    while queue:
        _, size, name = entry = heappop(queue)
        if costs.get(name) != entry:
            continue
        if size > LARGEST_FACTOR:
            raise InputError(
                f"Summing out {name!r} needs a factor of {size:,} entries; "
                f"the limit is {LARGEST_FACTOR:,}."
            )
        order.append(name)
        del costs[name]
        clique = neighbours.pop(name) - {name}
        for other in clique:
            neighbours[other] |= clique
            neighbours[other].remove(name)
        for other in clique & costs.keys():
            costs[other] = cost(other)
            heappush(queue, costs[other])
    return order


def eliminate(
    factors: Sequence[Factor], keep: Sequence[str] = (), combine: np.ufunc = np.add
) -> NDArray[Any]:
    """The product of the factors over `keep`, the rest summed out (or maximised, by `combine`)."""
    order = elimination_order(factors, keep)
    rank = {name: position for position, name in enumerate([*order, *keep])}
    buckets: list[list[Factor]] = [[] for _ in range(len(order) + 1)]

    def file(factor: Factor) -> None:
        buckets[min([len(order), *[rank[name] for name in factor.scope]])].append(factor)

    for factor in factors:
        file(factor)
    for bucket in buckets[:-1]:
        scope = sorted({name for factor in bucket for name in factor.scope}, key=rank.__getitem__)
        values = combine.reduce(_product(bucket, scope), axis=0, keepdims=True)
        bucket.clear()
        file(Factor(tuple(scope[1:]), values[0, ...]))
    return _product(buckets[-1], keep)


def _product(factors: Sequence[Factor], scope: Sequence[str]) -> NDArray[Any]:
    # The leading axis stops numpy from turning a product of constants into an int64.
    aligned = [_aligned(factor, scope)[np.newaxis] for factor in factors]
    aligned.sort(key=lambda values: values.size)
    return reduce(np.multiply, aligned or [np.ones(1, dtype=object)])[0, ...]


def _aligned(factor: Factor, scope: Sequence[str]) -> NDArray[Any]:
    own, values = factor
    axes = [own.index(name) for name in scope if name in own]
    shape = [values.shape[own.index(name)] if name in own else 1 for name in scope]
    return values.transpose(axes).reshape(shape)
