"""Where a page has print, so that any other ink on its scan is known to be handwriting.

It follows the drawing commands that pdflatex writes. Print that it overlooks is taken for
handwriting, which only sends a box to a person.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from pikepdf import Matrix, Page, Rectangle, String, parse_content_stream

from autograder.formats.stamps import page_size
from autograder.paper import Point, Rect

_ASCENT, _DESCENT = 0.75, 0.25
"""Of a line of text, in shares of its font's size."""
_WIDEST_SPACE = 900
"""In thousandths of the font's size. A wider gap has room to write in."""
_COMMANDS = "q Q cm BT Tf Td Tm Tj TJ m l c re n S s f F f* B B* b b* Do"


def printed_areas(page: Page) -> Iterator[Rect]:
    """A rectangle for each run of text, piece of a line and included picture."""
    height = page_size(page)[1]
    for corners in _drawn(page):
        across, up = zip(*corners, strict=True)
        yield min(across), height - max(up), max(across), height - min(up)


def _drawn(page: Page) -> Iterator[Sequence[Point]]:
    space, saved, line = Matrix(), list[Matrix](), Matrix()
    fonts = {name: _widths(font) for name, font in page.resources.get("/Font", {}).items()}
    widths, size = dict[int, float](), 0.0
    path: list[Sequence[Point]] = []
    pen: Point = (0, 0)
    for instruction in parse_content_stream(page, _COMMANDS):
        operands: Any = instruction.operands
        match str(instruction.operator):
            case "q":
                saved.append(space)
            case "Q":
                space = saved.pop() if saved else space
            case "cm":
                space = Matrix(*map(float, operands)) @ space
            case "BT":
                line = Matrix()
            case "Tf":
                widths, size = fonts.get(str(operands[0]), {}), float(operands[1])
            case "Td":
                line = Matrix(1, 0, 0, 1, *map(float, operands)) @ line
            case "Tm":
                line = Matrix(*map(float, operands))
            case "Tj" | "TJ" as command:
                for start, end in _runs(operands[0] if command == "TJ" else operands, widths):
                    run = start * size, -_DESCENT * size, end * size, _ASCENT * size
                    yield _corners(run, line @ space)
            case "m" | "l" | "c" as command:
                numbers = list(map(float, operands))
                points = list(map(space.transform, list(pairwise(numbers))[::2]))
                if command != "m":
                    path.append([pen, *points])
                pen = points[-1]
            case "re":
                left, bottom, width, height = map(float, operands)
                # Only its edges, as there may be writing within a frame or on a tint.
                corners = _corners((left, bottom, left + width, bottom + height), space)
                path += pairwise([*corners, corners[0]])
            case "Do":
                yield _corners(_extent(page.resources.XObject[operands[0]]), space)
            case command:
                yield from path if command != "n" else ()
                path = []


def _widths(font: Any) -> dict[int, float]:
    """In thousandths of its size. A font of bitmaps has a unit of its own."""
    unit = 1000 * float(font.FontMatrix[0]) if "/FontMatrix" in font else 1
    widths = enumerate(font.get("/Widths", ()), int(font.get("/FirstChar", 0)))
    return {code: unit * float(width) for code, width in widths}


def _runs(pieces: Any, widths: dict[int, float]) -> Iterator[tuple[float, float]]:
    """Where each starts and ends, in sizes of the font."""
    start = end = 0.0
    for piece in pieces:
        if isinstance(piece, String):
            end += sum(widths.get(code, 0) for code in bytes(piece))
        elif abs(gap := -float(piece)) < _WIDEST_SPACE:
            end += gap
        else:
            yield start / 1000, end / 1000
            start = end = end + gap
    yield start / 1000, end / 1000


def _extent(picture: Any) -> Rect:
    if "/BBox" not in picture:
        return 0, 0, 1, 1
    box = Matrix(*map(float, picture.get("/Matrix", ()))).transform(Rectangle(picture.BBox))
    return box.llx, box.lly, box.urx, box.ury


def _corners(rect: Rect, space: Matrix) -> list[Point]:
    left, bottom, right, top = rect
    return list(map(space.transform, [(left, bottom), (right, bottom), (right, top), (left, top)]))
