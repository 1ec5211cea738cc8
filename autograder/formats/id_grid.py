"""The grid in which students tick their ids, cut to fit those of the roster."""

from collections.abc import Sequence
from itertools import takewhile
from string import ascii_uppercase, digits

from msgspec import Struct

from autograder.paper import id_characters

_MOST_ROWS = 12
_ROWS_WITH_ALPHABET = 6
"""Such a grid takes the page's width, so it has more rows only to tell two students apart."""
_FEW_LETTERS = 4
"""If the ids have no more than these, the rest of the alphabet is left out."""
_CAPTION, _HEADER = 13, 16


class IdGrid(Struct, frozen=True, omit_defaults=True):
    rows: list[str]
    """The characters that have a box in each."""
    prefix: str = ""
    """What every id begins with, which nobody ticks."""
    is_whole: bool = True
    """Whether there is a row for each character of the longest id."""
    has_shorter: bool = False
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
    def pitch(self) -> int:
        """From one box to the next, in points."""
        return 13 if self.is_wide else 15

    @property
    def height(self) -> int:
        """In points, as templates/id-grid.tex sets it."""
        has_more_to_say = self.has_shorter or self.has_signs or not self.is_whole
        lines = 2 if has_more_to_say and not self.is_wide else 1
        return lines * _CAPTION + _HEADER + self.pitch * len(self.rows)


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
        enough = range(_ROWS_WITH_ALPHABET, count)
        count = next((n for n in enough if len({own[:n] for own in ids}) == len(ids)), count)
    return IdGrid(
        [_row({own[n] for own in ids if n < len(own)}, alphabet) for n in range(count)],
        prefix,
        is_whole=count == longest,
        has_shorter=min(map(len, ids)) < count,
        has_signs=not all(student.isalnum() for student in students),
    )


def _prefix(ids: set[str]) -> str:
    """Shared digits are ticked if there is room, since the next to enrol may not share them."""
    places = map(set, zip(*[own[:-1] for own in ids], strict=False))
    shared = "".join(map(min, takewhile(lambda used: len(used) == 1, places)))
    if max(map(len, ids)) > _MOST_ROWS:
        return shared
    return shared[: len(shared) - len(shared.lstrip(ascii_uppercase))]


def _row(used: set[str], alphabet: str) -> str:
    return "".join(kind for kind in (digits, alphabet) if not used.isdisjoint(kind))
