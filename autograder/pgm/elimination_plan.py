"""The order in which the solver eliminates variables, and whether it can afford to.

Nothing here builds a factor, so a query past the limits is refused at once.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import prod
from typing import Any, NamedTuple

from numpy.typing import NDArray

from autograder.errors import InputError

Scope = tuple[str, ...]
Table = tuple[Scope, NDArray[Any]]

LARGEST_FACTOR = 2**22
"""In entries."""
MOST_BYTES = 2**29
"""For all the factors held at one time. Exact numbers grow with each table multiplied in."""
MOST_STEPS = 10**10
"""Products of two machine words, in all. One takes about a nanosecond."""

_REMEDY = "Observe more variables, ask about fewer, or use a smaller model."


class _Plan(NamedTuple):
    too_large: bool
    """If so, the order ends at the variable whose product is past the limit."""
    work: int
    order: list[str]


def elimination_order(factors: Sequence[Table], keep: Collection[str] = ()) -> list[str]:
    """A greedy order: next is the variable that adds the fewest edges, then the smallest factor."""
    sizes = _sizes(factors)
    plan = _fewest_edges([set(scope) for scope, _ in factors], sizes, keep)
    if plan.too_large:
        _check_limits(factors, sizes, plan.order, overhead=1)
    return plan.order


def quick_order(factors: Sequence[Table], keep: Collection[str], overhead: int) -> list[str]:
    """An order chosen with only as much care as the work warrants.

    `overhead` is how many times the time and memory of a small integer an entry takes.
    """
    sizes = _sizes(factors)
    if len(sizes) < 8 and prod(sizes.values()) <= 128:
        # Any order costs less than choosing one would.
        return [name for name in reversed(sizes) if name not in keep]

    order, core = _leaves_first(factors, sizes, keep)
    work = prod([sizes.get(name, 1) for name in keep])
    if core:
        plan = _greedy(_neighbours(core), sizes, keep, cost=len)
        if plan.too_large or plan.work > 1000 * len(plan.order):
            plan = min(plan, _fewest_edges(core, sizes, keep))
        order += plan.order
        work += plan.work
    # Numbers are about as long as the tables are many. Most queries are far from any limit.
    if (work + sum([values.size for _, values in factors])) * len(factors) * overhead > 2**21:
        _check_limits(factors, sizes, order, overhead)
    return order


def _sizes(factors: Sequence[Table]) -> dict[str, int]:
    sizes = {}
    for scope, values in factors:
        shape = values.shape
        for axis, name in enumerate(scope):
            sizes[name] = shape[axis]
    return sizes


def _leaves_first(
    factors: Sequence[Table], names: Iterable[str], keep: Collection[str]
) -> tuple[list[str], list[set[str]]]:
    """The variables that can go without joining two tables, and the scopes that then remain.

    That is every variable of a polytree, and most of any other sparse network.
    """
    scopes = [set(scope) for scope, _ in factors if len(scope) > 1]
    homes: dict[str, set[int]] = {name: set() for name in names}
    for number, scope in enumerate(scopes):
        for name in scope:
            homes[name].add(number)
    order = [name for name, own in homes.items() if len(own) < 2 and name not in keep]
    for name in order:
        for number in homes[name]:
            scope = scopes[number]
            scope.remove(name)
            if len(scope) == 1:
                other = scope.pop()
                homes[other].remove(number)
                if len(homes[other]) == 1 and other not in keep:
                    order.append(other)
    return order, [scope for scope in scopes if scope]


def _fewest_edges(
    scopes: Iterable[set[str]], sizes: Mapping[str, int], keep: Collection[str]
) -> _Plan:
    neighbours = _neighbours(scopes)

    def fill_then_size(clique: set[str]) -> int:
        if len(clique) > 64 or (size := prod([sizes[name] for name in clique])) > LARGEST_FACTOR:
            return (64**2 + len(clique)) * LARGEST_FACTOR  # After all that are within the limit.
        return sum([len(clique - neighbours[name]) for name in clique]) * LARGEST_FACTOR + size

    return _greedy(neighbours, sizes, keep, cost=fill_then_size)


def _neighbours(scopes: Iterable[set[str]]) -> dict[str, set[str]]:
    """Each variable with all that share a factor with it, itself included."""
    neighbours: dict[str, set[str]] = {}
    for scope in scopes:
        for name in scope:
            if name in neighbours:
                neighbours[name] |= scope
            else:
                neighbours[name] = scope.copy()
    return neighbours


def _greedy(
    neighbours: dict[str, set[str]],
    sizes: Mapping[str, int],
    keep: Collection[str],
    cost: Callable[[set[str]], int],
) -> _Plan:
    """Take the cheapest variable and join its neighbours (Koller and Friedman, algorithm 9.4)."""
    costs = {name: cost(clique) for name, clique in neighbours.items() if name not in keep}
    queue = [(price, name) for name, price in costs.items()]
    heapify(queue)
    order, work = [], 0
    while costs:
        price, name = heappop(queue)
        if costs.get(name) != price:
            continue
        del costs[name]
        clique, size = neighbours[name], sizes[name]
        clique.remove(name)
        for other in clique:
            size *= sizes[other]
        order.append(name)
        work += size
        if size > LARGEST_FACTOR:
            return _Plan(True, work, order)
        for other in clique:
            around = neighbours[other]
            around |= clique
            around.remove(name)
        for other in clique:
            if other in costs and (price := cost(neighbours[other])) != costs[other]:
                costs[other] = price
                heappush(queue, (price, other))
    return _Plan(False, work, order)


def _check_limits(
    factors: Sequence[Table], sizes: Mapping[str, int], order: Sequence[str], overhead: int
) -> None:
    """Go through the buckets with the lengths of the numbers in place of the numbers."""
    last = len(order)
    rank = {name: position for position, name in enumerate(order)}
    scopes: list[set[str]] = [set() for _ in range(last + 1)]
    lengths: list[list[int]] = [[] for _ in range(last + 1)]
    stored = [0] * (last + 1)

    def file(scope: Collection[str], bits: int, memory: int = 0) -> None:
        first = min([rank.get(name, last) for name in scope], default=last)
        scopes[first].update(scope)
        lengths[first].append(bits)
        stored[first] += memory

    for scope, values in factors:
        file(scope, int(max(values.flat)).bit_length())
    steps = held = peak = 0
    for name, joint, bits, freed in zip([*order, None], scopes, lengths, stored, strict=True):
        size = prod([sizes[other] for other in joint])
        if size > LARGEST_FACTOR:
            step = "The answer" if name is None else f"Summing out {name!r}"
            count = f"{size:,}" if size < 10**30 else "over 10^30"
            raise InputError(
                f"{step} needs a factor of {count} entries; the limit is {LARGEST_FACTOR:,}. "
                f"{_REMEDY}"
            )
        # CPython keeps 30 bits to a word of 4 bytes.
        words, longest = sum(bits) // 30 + 1, max(bits, default=0) // 30
        steps += size * (100 * overhead + (longest + 1) * (words - longest + 1))
        memory = size * (40 * overhead + 4 * words)
        peak = max(peak, held + memory * 3 // 2)
        if name is not None:
            file(joint - {name}, sum(bits) + 1, memory // sizes[name])
            held += memory // sizes[name] - freed
    # Putting the answer in lowest terms takes the square of its length.
    if steps + words**2 > MOST_STEPS or peak > MOST_BYTES:
        raise InputError(
            f"An exact answer needs numbers of up to {9 * words:,} digits, in tables so large that "
            f"it would take too much time or memory. {_REMEDY}"
        )
