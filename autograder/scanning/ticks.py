"""Whether a box is ticked or written in. Whatever is not plainly so or plainly empty is doubtful.

Read all the boxes of one page before those of the next, as its ink is worked out once.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from autograder.paper import Box
from autograder.scanning.ink import PLAIN, PageInk, grown, ink_on
from autograder.scanning.pages import StraightPage
from autograder.scanning.picture import SCALE
from autograder.scanning.strokes import is_tick

Tick = Literal["ticked", "empty", "doubtful"]
Ink = Literal["empty", "written", "doubtful"]

_TALLEST_PRINT = 12.5 * SCALE
_BESIDE = round(36 * SCALE)


def read_tick(page: StraightPage, box: Box) -> Tick:
    """Only a cross or a check mark is "ticked"."""
    if not page.shows(box):
        return "doubtful"
    ink = ink_on(page)
    left, top, right, bottom = page.frames[box]
    side = (right - left + bottom - top) / 2
    if ink.is_bare(box):
        return "doubtful" if _is_marked_beside(ink, box, side) else "empty"
    inside = ink.sharpened(ink.inner(box))
    darkness = np.sort(inside, axis=None)[-6:].min(initial=255)
    # Blur makes the printed line paler as much as it does a stroke.
    line = 255 - np.median(page.pixels[max(0, top - 1) : top + 3, left:right].min(axis=0))
    faintest = max(60, 0.42 * line)
    if darkness < faintest or min(inside.shape) < 0.4 * side:
        return "doubtful"
    around = ink.sharpened(grown((left, top, right + 1, bottom + 1), round(1.8 * side)))
    outer = (ink.outer(box)[2] - ink.outer(box)[0]) / 2 / side
    inner = np.sqrt(inside.size) / 2 / side
    return "ticked" if is_tick(around > 0.42 * darkness, side, inner, outer) else "doubtful"


def read_id(page: StraightPage, grid: Sequence[Sequence[Box]]) -> list[str | None]:
    """For each character, the value that is ticked: "" if none is, and None if it is in doubt."""
    characters: list[str | None] = []
    for boxes in grid:
        ticks = [read_tick(page, box) for box in boxes]
        ticked = [box.value for box, tick in zip(boxes, ticks, strict=True) if tick == "ticked"]
        if "doubtful" in ticks or len(ticked) > 1:
            characters.append(None)
        else:
            characters.append(ticked[0] if ticked else "")
    return characters


def ink_in(page: StraightPage, box: Box) -> Ink:
    """Doubtful if the box is not shown whole, its ink is faint, or it is empty with ink beside."""
    if not page.shows(box):
        return "doubtful"
    ink = ink_on(page)
    if ink.is_bare(box):
        return "doubtful" if _is_written_beside(ink, box) else "empty"
    return "written" if np.count_nonzero(ink.part(ink.inner(box)) > PLAIN) >= 12 else "doubtful"


def _is_written_beside(ink: PageInk, box: Box) -> bool:
    return any(blot.height > _TALLEST_PRINT for blot in ink.blots(grown(ink.outer(box), _BESIDE)))


def _is_marked_beside(ink: PageInk, box: Box, side: float) -> bool:
    """Whether it or its label is circled or underlined, or a tick has missed it."""
    left, top, right, bottom = ink.outer(box)
    near = round(0.4 * side)
    for blot in ink.blots((left - near, top - near, right + round(2 * side), bottom + near)):
        is_line = blot.width > 1.3 * side and blot.area < 4.5 * blot.width
        if is_line or blot.height > 1.35 * side:
            return True
    on_the_left = ink.blots((left - round(0.6 * side), top, left, bottom))
    return any(blot.height > 0.4 * side for blot in on_the_left)
