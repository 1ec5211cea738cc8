"""Corner marks and codes, drawn onto the pages of a finished PDF as paths."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import segno
from msgspec.structs import replace
from pikepdf import Array, Dictionary, Name, Object, Page, Pdf

from autograder.files import replacing
from autograder.formats.letters import plain_outline
from autograder.paper import (
    CODE_SIDE,
    MARK_SIDE,
    PageCode,
    Point,
    Rect,
    code_rects,
    corner_marks,
    free_area,
)

_DARK_RUN = re.compile(rb"\x01+")
_MASK = 2
"""Choosing the best for each code would take ten times as long."""
_LABEL_SIZE = 9
_TOLERANCE = 0.5


class Fit(NamedTuple):
    """How the text of a page is scaled and then moved, to keep clear of the stamp."""

    scale: float = 1
    right: float = 0
    down: float = 0

    @classmethod
    def of(cls, text: Rect | None, size: Point) -> "Fit":
        free = free_area(size)
        if not text or all(
            free[n] - _TOLERANCE <= text[n] and text[n + 2] <= free[n + 2] + _TOLERANCE
            for n in (0, 1)
        ):
            return cls()
        scale = min(1, *[(free[n + 2] - free[n]) / (text[n + 2] - text[n]) for n in (0, 1)])

        def shift(axis: int) -> float:
            least, most = (free[n] - scale * text[n] for n in (axis, axis + 2))
            return min(max((1 - scale) * size[axis] / 2, least), most)

        return cls(round(scale, 4), round(shift(0), 2), round(shift(1), 2))

    def moved(self, rect: Rect) -> Rect:
        left, right = (round(self.scale * x + self.right, 2) for x in rect[::2])
        top, bottom = (round(self.scale * y + self.down, 2) for y in rect[1::2])
        return left, top, right, bottom

    def operator(self, size: Point) -> bytes:
        up = (1 - self.scale) * size[1] - self.down
        return b"%g 0 0 %g %g %.2f cm" % (self.scale, self.scale, self.right, up)


def page_size(page: Page) -> Point:
    box = page.mediabox
    return round(float(box[2]), 2), round(float(box[3]), 2)


def stamp(pdf: Pdf, first: PageCode, fit: Fit) -> None:
    """The stamp is each page's last stream of content, so that a copy can have its own."""
    for number, page in enumerate(pdf.pages, start=1):
        size, own = page_size(page), page.obj.Contents
        page.obj.Contents = Array(
            [
                pdf.make_stream(b"q %b\n" % fit.operator(size)),
                *(own.as_list() if isinstance(own, Array) else [own]),
                pdf.make_stream(_drawing(replace(first, page=number), size)),
            ]
        )


def write_numbered(copies: Iterable[tuple[Path, PageCode]], path: Path) -> None:
    """Copies of stamped files, each with the code of its first page. They share all else."""
    pile, pages = Pdf.new(), list[Object]()
    tree = pile.Root.Pages
    with ExitStack() as opened, replacing(path) as scratch:

        @cache
        def originals(source: Path) -> list[tuple[Point, dict[str, Object], list[Object]]]:
            pdf = opened.enter_context(Pdf.open(BytesIO(source.read_bytes())))
            return [_shared(pile, pdf, page) for page in pdf.pages]

        @cache
        def label(text: str, size: Point) -> Object:
            return pile.make_stream(_label(text, size))

        for source, first in copies:
            text = f"{'Sheet' if first.is_extra else 'Copy'} {first.copy}"
            for number, (size, entries, contents) in enumerate(originals(source), start=1):
                own = pile.make_stream(_drawing(replace(first, page=number), size))
                page = Dictionary(
                    {**entries, "/Contents": Array([*contents, own, label(text, size)])}
                )
                page.Parent = tree
                pages.append(pile.make_indirect(page))
        # Adding pages one by one takes time that grows with the square of their number.
        tree.Kids, tree.Count = Array(pages), len(pages)
        pile.save(scratch, deterministic_id=True)


def _shared(pile: Pdf, pdf: Pdf, page: Page) -> tuple[Point, dict[str, Object], list[Object]]:
    """A page's size, its entries, and its contents without the stamp, as objects of the pile."""
    page.obj.Resources = pdf.make_indirect(page.obj.Resources)
    copied = pile.copy_foreign(page.obj)
    entries = {key: copied[key] for key in sorted(copied.keys() - {"/Parent", "/Annots"})}
    return page_size(page), entries, list(copied[Name.Contents].as_list())[:-1]


def _drawing(code: PageCode, size: Point) -> bytes:
    """It ends the state of the page's own content, and measures from the top left."""
    modules = segno.make_qr(code.text, error="M", mode="alphanumeric", mask=_MASK).matrix
    runs = b"".join(
        [
            b"%d %d %d 1 re\n" % (run.start(), y, len(run[0]))
            for y, row in enumerate(modules)
            for run in _DARK_RUN.finditer(row)
        ]
    )
    unit, half = CODE_SIDE / len(modules), MARK_SIDE / 2
    lines = [b"\nQ q 0 g 1 0 0 -1 0 %g cm" % size[1]]
    for x, y in corner_marks(size):
        lines.append(b"%g %g %d %d re f" % (x - half, y - half, MARK_SIDE, MARK_SIDE))
    for left, top, _, _ in code_rects(size):
        lines.append(b"q %g 0 0 %g %g %g cm\n%bf Q" % (unit, unit, left, top, runs))
    return b"\n".join([*lines, b"Q\n"])


def _label(text: str, size: Point) -> bytes:
    """Beside the first corner mark, for staff who place a page by hand."""
    (x, y), scale = corner_marks(size)[0], _LABEL_SIZE / 1000
    left, baseline = x + 2 * MARK_SIDE, size[1] - y - _LABEL_SIZE / 3
    letters = [b"%b f 1 0 0 1 %d 0 cm\n" % plain_outline(character) for character in text]
    return b"q 0 g %g 0 0 %g %g %g cm\n%bQ" % (scale, scale, left, baseline, b"".join(letters))
