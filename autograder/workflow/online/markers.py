"""Who has which item open, so that markers are given different ones. It is kept in memory only."""

from collections.abc import Hashable, Iterable
from threading import RLock
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

SECONDS_OPEN = 120
"""For so long after its page was last heard of, an item is the marker's."""


class Markers:
    def __init__(self) -> None:
        self._open: dict[str, tuple[Hashable, float]] = {}
        self._lock = RLock()

    def note(self, marker: str, unit: Hashable) -> list[str]:
        """The marker has this open, and nothing else. Returns the colleagues who have it too."""
        with self._lock:
            self._open[marker] = unit, monotonic() + SECONDS_OPEN
            return [name for name, theirs in self._colleagues(marker).items() if theirs == unit]

    def give(self, marker: str, choices: Iterable[tuple[T, Hashable]]) -> T | None:
        """The first whose unit no colleague has open."""
        with self._lock:
            self.leave(marker)
            taken = self.taken(marker)
            for choice, unit in choices:
                if unit not in taken:
                    self.note(marker, unit)
                    return choice
        return None

    def taken(self, marker: str) -> set[Hashable]:
        """What the marker's colleagues have open."""
        with self._lock:
            return set(self._colleagues(marker).values())

    def leave(self, marker: str) -> None:
        with self._lock:
            self._open.pop(marker, None)

    def _colleagues(self, marker: str) -> dict[str, Hashable]:
        now = monotonic()
        return {
            name: unit for name, (unit, end) in self._open.items() if name != marker and now < end
        }
