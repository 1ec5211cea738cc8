"""Random draws that depend on a key and on nothing else.

Python and numpy promise nothing about their generators across versions, so every draw is an
integer taken from a SHAKE-256 stream.
"""

import json
import struct
from collections.abc import Iterator, Sequence
from hashlib import shake_256
from itertools import count
from typing import TypeVar

T = TypeVar("T")

_BLOCK = struct.Struct("<64Q")


def _words(key: bytes) -> Iterator[int]:
    for block in count():
        yield from _BLOCK.unpack(shake_256(b"%d:%b" % (block, key)).digest(_BLOCK.size))


class Rng:
    """A stream of draws, named by a key such as (seed, assignment, student, question)."""

    def __init__(self, *key: str) -> None:
        self._key = key
        self._words = _words(json.dumps(key).encode())

    def steady(self) -> "Rng":
        """A second stream that starts afresh at each call, and so is the same in every redraw.

        A coin flipped inside a redraw loop is biased toward the side that is easier to satisfy.
        Flip it here.
        """
        return Rng(*self._key, "steady")

    def afresh(self) -> "Rng":
        """A new stream, with a new `steady` one."""
        return Rng(*self._key, "afresh")

    def below(self, bound: int) -> int:
        """An integer from 0 to `bound - 1`. The bias is under `bound / 2**64`."""
        return next(self._words) % bound

    def integer(self, lowest: int, highest: int) -> int:
        return lowest + self.below(highest - lowest + 1)

    def coin(self) -> bool:
        return self.below(2) == 1

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def sample(self, items: Sequence[T], size: int) -> list[T]:
        """Distinct items in random order."""
        pool = list(items[:])  # Slicing refuses a set, whose order follows the hash seed.
        for position in range(size):
            other = position + next(self._words) % (len(pool) - position)
            pool[position], pool[other] = pool[other], pool[position]
        return pool[:size]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.sample(items, len(items))
