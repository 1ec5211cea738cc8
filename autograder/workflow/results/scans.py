"""A student's scanned paper, for a page to show. It only reads, and does not need the extra.

The class's open problems are `state.papers.problems`, and `state.papers.likely_owners` proposes
students for a paper. A `Row` has the parts that are `unread`, and those that are `confirmed`.
"""

from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from autograder.paper import Box, Layout, Point, Rect
from autograder.question import Variant
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.layouts import load_layout
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.scans.stored import ScannedPage, load_batch, picture_path
from autograder.workflow.marking.papers import State, read_part

_MARGIN = 14
"""Points around a part's boxes, so that what is written beside them shows."""


class Cutting(NamedTuple):
    """A piece of a page."""

    page: ScannedPage
    rect: Rect | None = None
    """None for the whole page, as when it could not be straightened."""
    size: Point = (0, 0)
    """Of the page, in points."""


class PartView(NamedTuple):
    state: State
    text: str
    """What counts or, if it is unread, what is proposed. It may be empty."""
    boxes: Sequence[Box]
    cuttings: Sequence[Cutting]
    """One for each page that it is on. There is none if it was not scanned."""


class PaperView:
    """Of work that has a `paper`. It needs no more than a worker has in `_grade_student`."""

    def __init__(self, assignment: Assignment, work: Work, variant: Variant) -> None:
        assert work.paper
        self._paper, self._answers = work.paper, variant.answers
        self._by_id = {id_: _load(assignment, scan) for id_, scan in work.paper.scans.items()}
        self.pages = list(self._by_id.values())
        """In their order, with the extra sheets last."""
        self.extra_sheets = [self._by_id[id_] for id_ in work.paper.extra_sheets]
        self.layout = load_layout(assignment, variant.code, work.paper.layout)

    def part(self, name: str) -> PartView:
        """By its name on this paper, such as `q3a`."""
        part, layout = self._paper.part(name), self.layout
        boxes = layout.parts.get(name, []) if layout else []
        cuttings = [cutting_of(self._by_id[id_], layout, boxes) for id_ in part.pages]
        state = read_part(self._answers[name], name, self._paper).state
        return PartView(state, part.text, boxes, cuttings)


def _load(assignment: Assignment, id_: str) -> ScannedPage:
    file, _, number = id_.partition("-")
    return next(page for page in load_batch(assignment, file, int(number)) if page.id == id_)


def cutting_of(page: ScannedPage, layout: Layout | None, boxes: Sequence[Box]) -> Cutting:
    """Around those of the boxes that are on the page."""
    code = page.code if page.state == "read" else None
    if not (code and layout and code.layout == layout.id):
        return Cutting(page)
    if not (rects := [box.rect for box in boxes if box.page == code.page]):
        return Cutting(page)
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    width, height = layout.size
    # A box to tick means nothing without the words beside it.
    has_ticks = any(box.value is not None for box in boxes)
    left, right = (0.0, width) if has_ticks else (min(lefts) - _MARGIN, max(rights) + _MARGIN)
    top, bottom = min(tops) - _MARGIN, max(bottoms) + _MARGIN
    rect = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    return Cutting(page, rect, layout.size)


def name_cutting(page: ScannedPage, layout: Layout | None) -> Cutting:
    """Of a cover: the name and the handwritten id."""
    boxes = [box for box in (layout.name, layout.written_id) if box] if layout else []
    return cutting_of(page, layout, boxes)


def picture_of(assignment: Assignment, cutting: Cutting) -> bytes:
    """A grey JPEG."""
    from PIL import Image

    path = picture_path(assignment, cutting.page)
    if not cutting.rect:
        return path.read_bytes()
    with Image.open(path) as picture:
        scale, content = picture.width / cutting.size[0], BytesIO()
        left, top, right, bottom = (round(length * scale) for length in cutting.rect)
        picture.crop((left, top, right, bottom)).save(content, "JPEG", quality=80)
    return content.getvalue()
