"""From the pictures in a file to what is kept of each. Only this module needs the extra."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from autograder.answers import Answer, Matrix, UnreadableError
from autograder.answers.boxes import is_right, text_from_boxes
from autograder.answers.numbers import Numeric
from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.paper import Box, Layout, id_characters
from autograder.question import Variant
from autograder.scanning.files import pictures
from autograder.scanning.likeness import have_same_ink
from autograder.scanning.numbers import NumberReading, read_numbers, with_margin
from autograder.scanning.pages import StraightPage, is_blank, locate, straighten
from autograder.scanning.picture import Picture, as_jpeg
from autograder.scanning.ticks import ink_in, is_written_beside, read_id, read_tick
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.layouts import load_layout
from autograder.workflow.intake.scans.stored import UNCLEAR, PartSeen, ScannedPage, picture_path

_Check = Callable[[str], bool]


class PageReader:
    def __init__(self, assignment: Assignment, variant_of: Callable[[str], Variant]) -> None:
        self._assignment = assignment
        self._layout = cache(partial(load_layout, assignment))
        self._answers = cache(lambda code: variant_of(code).answers)

    def read(self, path: Path, file: str, numbers: Sequence[int]) -> list[ScannedPage]:
        """It keeps the picture of each. `file` is a digest."""
        pages = [ScannedPage(file, number, "damaged") for number in numbers]
        for page, picture in zip(pages, pictures(path, numbers), strict=True):
            if picture is None:
                continue
            try:
                kept = self._read(page, picture)
            except (InputError, OSError):
                raise
            except Exception:  # No one page may stop the class. A person can read it.
                page.state, page.code, page.parts, page.ticked_id = "unreadable", None, {}, []
                kept = as_jpeg(picture)
            write_atomically(picture_path(self._assignment, page), kept)
        return pages

    def _read(self, page: ScannedPage, picture: Picture) -> bytes:
        """Fills the page in, and returns the picture to keep."""
        if not (located := locate(picture)):
            page.state = "blank" if is_blank(picture) else "unreadable"
            return as_jpeg(picture)
        page.code = code = located.code
        layout = self._layout(code.variant, code.layout)
        if not (layout and 1 <= code.page <= layout.pages):
            page.state = "unknown"
            return as_jpeg(picture)
        straight = straighten(picture, located, layout)
        page.state, page.length = "read", layout.pages
        for name, boxes in layout.parts.items():
            if all(box.page == code.page for box in boxes):
                seen = _seen(straight, self._answers(code.variant)[name], boxes)
                if not seen.flaw and is_written_beside(straight, layout, boxes):
                    unsettled = seen if seen.state == "written" else PartSeen("doubtful")
                    seen = replace(unsettled, flaw="ink beside")
                page.parts[name] = seen
            elif any(box.page == code.page for box in boxes):
                page.parts[name] = PartSeen("doubtful")
        if layout.id_grid and code.page == 1:
            ticks = read_id(straight, layout.id_grid)
            page.ticked_id = [UNCLEAR if tick is None else tick for tick in ticks]
            written = _written_id(straight, layout, page.ticked_id)
            page.written_id, page.is_id_written = written.text, written.is_sure
        return straight.jpeg()


def _seen(page: StraightPage, answer: Answer, boxes: Sequence[Box]) -> PartSeen:
    if boxes[0].value is not None:
        return _ticks(page, answer, boxes)
    inks = [ink_in(page, box) for box in boxes]
    if set(inks) == {"empty"}:
        return PartSeen("empty")
    checks = _checks(answer)
    if len(checks) != len(boxes) or set(inks) != {"written"}:
        return (
            PartSeen("doubtful", flaw="ink unclear") if "doubtful" in inks else PartSeen("written")
        )
    numbers = _numbers(page, boxes, checks)
    text = _text(answer, boxes, [number.text for number in numbers])
    if all(number.is_sure for number in numbers) and is_right(answer, text):
        return PartSeen("confirmed", text, answer.key_text())
    is_corrected = any(number.is_corrected for number in numbers)
    return PartSeen("written", text, flaw="corrected" if is_corrected else "")


def _ticks(page: StraightPage, answer: Answer, boxes: Sequence[Box]) -> PartSeen:
    ticks = [read_tick(page, box) for box in boxes]
    if set(ticks) == {"empty"}:
        return PartSeen("empty")
    pairs = zip(boxes, ticks, strict=True)
    text = _text(answer, boxes, [b.value or "" if tick == "ticked" else "" for b, tick in pairs])
    # The plain tick may be the one that was taken back, so nothing is proposed.
    if "doubtful" in ticks:
        return PartSeen("doubtful", flaw="tick unclear")
    return PartSeen("ticked", text) if text else PartSeen("doubtful", flaw="ticks contradict")


def _text(answer: Answer, boxes: Sequence[Box], contents: Sequence[str]) -> str:
    """Empty if they make no answer."""
    with suppress(UnreadableError):
        return text_from_boxes(answer, boxes, contents)
    return ""


def _checks(answer: Answer) -> list[_Check]:
    """For each number that it asks for, whether a text is right."""
    if isinstance(answer, Numeric):
        return [partial(is_right, answer)]
    if isinstance(answer, Matrix):
        return [partial(is_right, replace(answer.entry, key=entry)) for entry in answer.key]
    return []


def _numbers(
    page: StraightPage, boxes: Sequence[Box], checks: Sequence[_Check]
) -> list[NumberReading]:
    return read_numbers([page.crop(with_margin(box.rect)) for box in boxes], checks)


def _written_id(page: StraightPage, layout: Layout, ticks: Sequence[str]) -> NumberReading:
    ticked = "".join(ticks)
    if not layout.written_id:
        return NumberReading("", is_sure=False)

    def agrees(text: str) -> bool:
        return text.isdigit() and id_characters(text)[layout.id_start :] == ticked

    return _numbers(page, [layout.written_id], [agrees])[0]


def _differ(one: PartSeen, other: PartSeen) -> bool:
    """A stroke that turns a 3 into an 8 may be too small for the pictures to tell."""
    states = {one.state, other.state}
    if "doubtful" in states or states == {"written"}:
        return False
    return one.text != other.text or ("empty" in states and len(states) > 1)


def is_rescan(assignment: Assignment, page: ScannedPage, earlier: ScannedPage) -> bool:
    """Whether two pages with one code surely show the same piece of paper, unchanged."""
    if any(_differ(seen, earlier.parts.get(name, seen)) for name, seen in page.parts.items()):
        return False
    ticks = zip(page.ticked_id, earlier.ticked_id, strict=False)
    if any(UNCLEAR not in pair and len(set(pair)) > 1 for pair in ticks):
        return False
    paths = [picture_path(assignment, own) for own in (page, earlier)]
    return all(map(Path.exists, paths)) and have_same_ink(*map(Path.read_bytes, paths))
