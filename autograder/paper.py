"""What printing and scanning agree on: the code on a page, and where its boxes are.

Lengths are in PDF points, from the page's top left corner.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from msgspec import Struct

Point = tuple[float, float]
Rect = tuple[float, float, float, float]
"""Left, top, right and bottom."""

MARK_SIDE = 10
"""Of a corner mark, which is a black square."""
CODE_SIDE = 45
"""Of the QR code, without the white around it."""
BAND = 68
"""What the codes take at the top and at the bottom of a page."""
EXTRA = "EXTRA"
"""Stands in place of the variant's code on an extra sheet."""
_MARK_INSET = 28
_CODE = re.compile(r"PGM:([0-9A-Z-]+):([0-9A-F]+):(\d{1,6}):(X?)(\d{1,3})")


class PageCode(Struct, frozen=True):
    """What a page's QR code says. It names nobody."""

    variant: str
    layout: str
    """The id of the `Layout` that it was printed with, as a reprint may have another."""
    copy: int
    """Each shared version counts its own copies, from 1, and so do the extra sheets.

    It is 0 if the copy has no number: a student's own exam, or a version's own PDF, large print or
    reprint, which several students may have been given.
    """
    page: int
    """From 1."""
    is_extra: bool = False
    """Whether it is an extra sheet, which has no boxes for answers.

    Anyone may be handed one, so its `variant` is `EXTRA`. It is a small paper of its own, with a
    `Layout` that is loaded like any other. Page 1 has the name and the grid for the id, and page 2
    is its back.
    """

    @property
    def text(self) -> str:
        """It has only characters that a QR code holds in its compact mode."""
        page = f"X{self.page}" if self.is_extra else str(self.page)
        return f"PGM:{self.variant}:{self.layout.upper()}:{self.copy}:{page}"

    @classmethod
    def read(cls, text: str) -> "PageCode | None":
        if not (found := _CODE.fullmatch(text)):
            return None
        variant, layout, copy, extra, page = found.groups()
        return cls(variant, layout.lower(), int(copy), int(page), bool(extra))


class Box(Struct, frozen=True, omit_defaults=True):
    """A printed frame, whose line of 0.8 points lies just inside `rect`. Nothing is printed in it.

    The cover tells students to tick or cross a box, and to take a tick back by filling its box in
    completely. Such a box goes to a person.
    """

    page: int
    rect: Rect
    value: str | None = None
    """What ticking it says. A box to write in has none."""


class Layout(Struct, omit_defaults=True):
    """Of one printing of one variant."""

    id: str
    size: Point
    pages: int
    parts: dict[str, list[Box]]
    """By the part's name on this paper. A matrix has a box for each entry, row by row.

    `answers.boxes` turns what they hold into an answer. A course's own template may leave a part
    without boxes. It is then absent here, and a person has to read it from the page.
    """
    name: Box | None = None
    """Where the student's name is written or printed."""
    written_id: Box | None = None
    id_grid: list[list[Box]] = []
    """For each character of an id, the boxes of which one is ticked, or none once it has ended.

    It need not spell the whole id, so go by `id_ticks` and `ids_ticked`.
    """
    id_start: int = 0
    """How many characters at the start of an id the grid leaves out, since everyone shares them."""
    printed: list[tuple[int, Rect]] = []
    """By page, the print in the `surroundings` of the parts' boxes, without their own frames."""

    def id_ticks(self, student: str) -> list[str]:
        """The value that this student ticks in each row of the grid, or "" for none."""
        characters = id_characters(student)[self.id_start :]
        return [characters[row : row + 1] for row in range(len(self.id_grid))]

    def ids_ticked(self, ticks: Sequence[str], students: Iterable[str]) -> list[str]:
        """Those who would tick this. Unless it is exactly one, a person has to decide."""
        return [s for s in students if any(ticks) and self.id_ticks(s) == list(ticks)]


def id_characters(student: str) -> str:
    """What the grid asks of an id: its digits and plain letters, as capitals."""
    return re.sub("[^0-9A-Z]", "", unicodedata.normalize("NFKD", student).upper())


def surroundings(box: Box) -> Rect:
    """Where handwriting may add to what is in the box, or take it back."""
    left, top, right, bottom = box.rect
    # A box to tick has its label on the right, and one to write in stands at the page's margin.
    return left - 36, top - 14, right + (24 if box.value is None else 64), bottom + 20


def corner_marks(size: Point) -> list[Point]:
    """Their centres, clockwise from the top left."""
    near, right, bottom = _MARK_INSET, size[0] - _MARK_INSET, size[1] - _MARK_INSET
    return [(near, near), (right, near), (right, bottom), (near, bottom)]


def code_rects(size: Point) -> list[Rect]:
    """The code stands twice, at the top right and bottom left, so a torn corner leaves one."""
    gap, edge = _MARK_INSET + 2 * MARK_SIDE, _MARK_INSET - MARK_SIDE
    corners = [(size[0] - gap - CODE_SIDE, edge), (gap, size[1] - edge - CODE_SIDE)]
    return [(left, top, left + CODE_SIDE, top + CODE_SIDE) for left, top in corners]


def free_area(size: Point) -> Rect:
    """Where text keeps clear of the marks and the codes."""
    side = _MARK_INSET + MARK_SIDE
    return side, BAND, size[0] - side, size[1] - BAND
