"""How a count comes from the graph or the sets that a student gave in earlier parts."""

from collections.abc import Sequence
from math import prod
from typing import Any

from msgspec import Struct


class TableSizes(Struct, frozen=True, gc=False, tag="table sizes"):
    """The parameters of a network, from its arrows."""

    states: dict[str, int]
    free: bool

    def of(self, earlier: Sequence[Any]) -> int:
        (arrows,) = earlier
        return sum(
            (states - self.free)
            * prod([self.states[tail] for tail, head in arrows if head == node])
            for node, states in self.states.items()
        )


class LargestTable(Struct, frozen=True, gc=False, tag="largest table"):
    """The most entries that a table over one of the sets has."""

    states: dict[str, int]
    at_least: int
    """The size of the largest table whose set is not asked for."""

    def of(self, earlier: Sequence[Any]) -> int:
        sizes = [prod([self.states[node] for node in nodes]) for nodes in earlier]
        return max(self.at_least, *sizes)
