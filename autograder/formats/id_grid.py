"""The grid in which students tick their ids, cut to fit those of the roster."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from string import ascii_uppercase, digits

from msgspec import Struct

from autograder.paper import id_characters

_FEW_ROWS, _MOST_ROWS = 6, 12
_TOLD_APART = 0.95
"""A grid with the alphabet has more than a few rows only until it tells this share apart."""
_FEW_LETTERS = 4
"""If the ids have no more than these, the rest of the alphabet is left out."""
_CAPTION, _HEADER, _GAP = 13, 11, 5


class IdGrid(Struct, frozen=True, omit_defaults=True):
    rows: list[str]
    """The characters that have a box in each."""
    prefix: str = ""
    """What every id begins with, which nobody ticks."""
    is_whole: bool = True
    """Whether there is a row for each character of the longest id."""
    has_signs: bool = False
    """Whether an id has characters that are not ticked, such as a dot."""

    @property
    def columns(self) -> list[str]:
        return sorted(set("".join(self.rows)))

    @property
    def is_wide(self) -> bool:
        """Whether it goes below the name, for lack of room beside it."""
        return len(self.columns) > len(digits) + _FEW_LETTERS

    @property
    def is_tall(self) -> bool:
        """Whether the characters stand below it as well as above."""
        return len(self.rows) > _FEW_ROWS

    @property
    def pitch(self) -> int:
        """From one box to the next, in points."""
        return 13 if self.is_wide or self.is_tall else 15

    @property
    def height(self) -> int:
        """In points, as templates/id-grid.tex sets it."""
        has_more_to_say = self.has_signs or not self.is_whole
        lines = 2 if has_more_to_say and not self.is_wide else 1
        headers = 2 if self.is_tall else 1
        return _GAP + lines * _CAPTION + headers * _HEADER + self.pitch * len(self.rows)


def id_grid_for(students: Sequence[str]) -> IdGrid | None:
    """None if no id has a digit or a plain letter."""
    if not (whole := set(map(id_characters, students)) - {""}):
        return None
    prefix = _prefix(whole)
    ids = {characters[len(prefix) :] for characters in whole}
    letters = sorted(set("".join(ids)) - set(digits))
    alphabet = ascii_uppercase if len(letters) > _FEW_LETTERS else "".join(letters)
    longest = max(map(len, ids))
    count = min(longest, _MOST_ROWS)
    if alphabet == ascii_uppercase:
        count = next((n for n in range(_FEW_ROWS, count) if _is_enough(n, ids)), count)
    return IdGrid(
        [_row({own[n] for own in ids if n < len(own)}, alphabet) for n in range(count)],
        prefix,
        is_whole=count == longest,
        has_signs=not all(student.isalnum() for student in students),
    )


def _is_enough(rows: int, ids: set[str]) -> bool:
    starts = Counter(own[:rows] for own in ids)
    return list(starts.values()).count(1) >= _TOLD_APART * len(ids)


def _prefix(ids: set[str]) -> str:
    """Shared digits are ticked if there is room, since the next to enrol may not share them."""
    places = map(set, zip(*[own[:-1] for own in ids], strict=False))
    shared = "".join(map(min, takewhile(lambda used: len(used) == 1, places)))
    if max(map(len, ids)) > _MOST_ROWS:
        return shared
    return shared[: len(shared) - len(shared.lstrip(ascii_uppercase))]


def _row(used: set[str], alphabet: str) -> str:
    return "".join(kind for kind in (digits, alphabet) if not used.isdisjoint(kind))
