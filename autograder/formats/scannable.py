"""An exam as pdflatex set it becomes one that can be scanned: stamped, and with its layout."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from hashlib import sha256
from io import BytesIO

import msgspec
from pikepdf import Pdf

from autograder.answers import Answer
from autograder.answers.boxes import entry_count, tick_values
from autograder.formats.id_grid import IdGrid
from autograder.formats.pdf import Compiled
from autograder.formats.pdf_frames import Frame
from autograder.formats.printed_areas import printed_areas
from autograder.formats.stamps import Fit, page_size, stamp
from autograder.paper import EXTRA, Box, Layout, PageCode, Rect, surroundings

_ID_LENGTH = 6
"""With more, the QR code would need smaller modules or correct fewer errors."""


def scannable(
    compiled: Compiled, source: str, code: str, answers: Mapping[str, Answer], grid: IdGrid | None
) -> tuple[bytes, Layout]:
    """The layout's id follows from the `source` and from where the boxes are."""
    with Pdf.open(BytesIO(compiled.pdf)) as pdf:
        sizes = list(map(page_size, pdf.pages))
        if len(sizes) % 2:  # Each copy begins on a new sheet, whatever its template does.
            pdf.add_blank_page(page_size=sizes[0])
        fit = Fit.of(compiled.text_area, sizes[0])
        frames = [
            frame._replace(rect=fit.moved(frame.rect))
            for frame in compiled.frames
            if sizes[frame.page - 1] == sizes[0]
        ]
        cover = {frame.owner: frame for frame in frames if frame.role == "cover"}
        layout = Layout("", sizes[0], len(pdf.pages), _parts(frames, answers))
        if "name" in cover:
            layout.name = _box(cover["name"])
        if "written id" in cover:
            layout.written_id = _box(cover["written id"])
        if grid and (rows := _grid_rows(cover, grid)):
            layout.id_grid, layout.id_start = rows, len(grid.prefix)
        layout.id = sha256(msgspec.json.encode([source, layout])).hexdigest()[:_ID_LENGTH]
        layout.printed = _print_near_boxes(pdf, layout, fit)
        stamp(pdf, PageCode(code, layout.id, 0, 1, is_extra=code == EXTRA), fit)
        pdf.save(saved := BytesIO(), deterministic_id=True, fix_metadata_version=False)
    return saved.getvalue(), layout


def _print_near_boxes(pdf: Pdf, layout: Layout, fit: Fit) -> list[tuple[int, Rect]]:
    boxes = [box for own in layout.parts.values() for box in own]
    printed = []
    for number in sorted({box.page for box in boxes}):
        own = [box for box in boxes if box.page == number]
        near = list(map(surroundings, own))
        printed += [
            (number, area)
            for area in dict.fromkeys(map(fit.moved, printed_areas(pdf.pages[number - 1])))
            if any(_overlap(area, rect) for rect in near)
            and not any(_is_frame_of(area, box) for box in own)
        ]
    return printed


def _overlap(one: Rect, other: Rect) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _is_frame_of(area: Rect, box: Box) -> bool:
    left, top, right, bottom = box.rect
    return area[0] > left - 1 and area[1] > top - 1 and area[2] < right + 1 and area[3] < bottom + 1


def _box(frame: Frame, value: str | None = None) -> Box:
    return Box(frame.page, frame.rect, value)


def _grid_rows(cover: Mapping[str, Frame], grid: IdGrid) -> list[list[Box]]:
    """Empty unless the template has printed all of it."""
    try:
        return [
            [_box(cover[f"id {number} {character}"], character) for character in row]
            for number, row in enumerate(grid.rows, start=1)
        ]
    except KeyError:
        return []


def _parts(frames: Sequence[Frame], answers: Mapping[str, Answer]) -> dict[str, list[Box]]:
    by_part: dict[str, list[Frame]] = defaultdict(list)
    for frame in frames:
        by_part[re.sub(r"[(). ]", "", frame.owner)].append(frame)
    boxes = {name: _boxes(answer, by_part[name]) for name, answer in answers.items()}
    return {name: own for name, own in boxes.items() if own}


def _boxes(answer: Answer, frames: Sequence[Frame]) -> list[Box]:
    """Empty unless it is certain what each stands for."""
    if all(frame.role == "write" for frame in frames):
        return list(map(_box, frames)) if len(frames) in (1, entry_count(answer)) else []
    values = [_value(answer, frame) for frame in frames]
    if sorted(values) != sorted(tick_values(answer)):
        return []
    return list(map(_box, frames, values))


def _value(answer: Answer, frame: Frame) -> str:
    if frame.role == "value":
        return {str(n): own for n, own in enumerate(tick_values(answer), 1)}.get(frame.label, "")
    if frame.role != "tick":
        return ""
    return frame.label if frame.label in tick_values(answer) else str(answer.reading(frame.label))
