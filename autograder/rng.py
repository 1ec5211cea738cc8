"""Random draws that depend on a key and on nothing else.

Python and numpy promise nothing about their generators across versions, so every draw is an
integer taken from a SHAKE-256 stream.
"""

import json
import struct
from collections.abc import Sequence
from functools import lru_cache
from hashlib import shake_256
from itertools import chain, count, repeat
from typing import TypeVar

T = TypeVar("T")

_BLOCK = struct.Struct("<64Q")


@lru_cache(maxsize=32)  # A steady stream starts again at each redraw.
def _block(key: tuple[str, ...], number: int) -> tuple[int, ...]:
    return _BLOCK.unpack(shake_256(f"{number}:{json.dumps(key)}".encode()).digest(_BLOCK.size))


class Rng:
    """A stream of draws, named by a key such as (seed, assignment, student, question)."""

    def __init__(self, *key: str) -> None:
        self._key = key
        self._words = chain.from_iterable(map(_block, repeat(key), count()))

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
        for position, word in zip(range(size), self._words, strict=False):
            other = position + word % (len(pool) - position)
            pool[position], pool[other] = pool[other], pool[position]
        return pool[:size]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.sample(items, len(items))
