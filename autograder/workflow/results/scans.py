"""A student's scanned paper, for a page to show. It only reads, and does not need the extra.

The class's open problems are `state.papers.problems`, and `state.papers.likely_owners` proposes
students for a paper. A `Row` has the parts that are `unread`, and those that are `confirmed`.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from io import BytesIO
from itertools import groupby
from typing import NamedTuple

from autograder.paper import BAND, Box, Layout, Point, Rect
from autograder.question import Variant
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.layouts import load_layout
from autograder.workflow.decisions.work import OnPaper
from autograder.workflow.intake.scans.stored import Flaw, ScannedPage, load_batch, picture_path
from autograder.workflow.marking.papers import State, read_part

_BESIDE, _ABOVE = 50, 14
"""Points around a part's boxes, so that a correction beside them shows."""
_BEFORE_TICKS, _ABOVE_TICKS = 110, 5
"""The row of the next part is close, and must not be taken for this one."""
_ABOVE_LINE = 36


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
    is_blank: bool
    """Whether the machine or staff have found no answer in its boxes."""
    flaw: Flaw


class PaperView:
    def __init__(self, assignment: Assignment, paper: OnPaper, variant: Variant) -> None:
        self._paper, self._answers = paper, variant.answers
        self._by_id = {id_: _load(assignment, scan) for id_, scan in paper.scans.items()}
        self.pages = list(self._by_id.values())
        """In their order, with the extra sheets last."""
        self.extra_sheets = [self._by_id[id_] for id_ in paper.extra_sheets]
        self.layout = load_layout(assignment, variant.code, paper.layout)

    def part(self, name: str) -> PartView:
        """By its name on this paper, such as `q3a`."""
        part, layout = self._paper.part(name), self.layout
        boxes = layout.parts.get(name, []) if layout else []
        cuttings = [cutting_of(self._by_id[id_], layout, boxes) for id_ in part.pages]
        state = read_part(self._answers[name], name, self._paper).state
        is_blank = part.state in ("empty", "read") and not part.text
        seen = [own for cutting in cuttings if (own := cutting.page.parts.get(name))]
        flaw = seen[0].flaw if seen else ""
        return PartView(state, part.text, boxes, cuttings, is_blank, flaw)

    def with_working(self, cutting: Cutting, names: Collection[str]) -> Cutting:
        """The page's whole width, down to the next question. `names` are this question's parts."""
        if not (cutting.rect and self.layout and cutting.page.code):
            return cutting
        (_, top, _, bottom), (width, height) = cutting.rect, cutting.size
        following = [
            box.rect[1]
            for name, boxes in self.layout.parts.items()
            for box in boxes
            if name not in names and box.page == cutting.page.code.page and box.rect[1] > bottom
        ]
        end = max(min(following, default=height - BAND), bottom)
        return cutting._replace(rect=(0, max(top - _ABOVE_LINE, 0), width, end))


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
    if any(box.value is not None for box in boxes):
        left, right, above = min(lefts) - _BEFORE_TICKS, width, _ABOVE_TICKS
    else:
        left, right, above = min(lefts) - _BESIDE, max(rights) + _BESIDE, _ABOVE
    top, bottom = min(tops) - above, max(bottoms) + above
    rect = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    return Cutting(page, rect, layout.size)


def name_cutting(page: ScannedPage, layout: Layout | None) -> Cutting:
    """Of a cover: the name and the handwritten id."""
    boxes = [box for box in (layout.name, layout.written_id) if box] if layout else []
    return cutting_of(page, layout, boxes)


def picture_of(assignment: Assignment, cutting: Cutting) -> bytes:
    """A grey JPEG."""
    [content] = pictures_of(assignment, [cutting])
    return content


def pictures_of(assignment: Assignment, cuttings: Iterable[Cutting]) -> Iterator[bytes]:
    """A page is decoded once for the cuttings of it that follow each other."""
    from PIL import Image

    for path, own in groupby(cuttings, lambda cutting: picture_path(assignment, cutting.page)):
        with Image.open(path) as picture:
            for cutting in own:
                if not cutting.rect:
                    yield path.read_bytes()
                    continue
                scale, content = picture.width / cutting.size[0], BytesIO()
                left, top, right, bottom = (round(length * scale) for length in cutting.rect)
                picture.crop((left, top, right, bottom)).save(content, "JPEG", quality=80)
                yield content.getvalue()
