"""Whether a box is ticked or written in. Whatever is not plainly so or plainly empty is doubtful.

Read all the boxes of one page before those of the next, as its ink is worked out once.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import dist
from typing import Literal

import cv2
import numpy as np

from autograder.paper import Box, Layout, surroundings
from autograder.scanning.beside import has_strokes, is_circled, is_missed, without_print
from autograder.scanning.frames import Frame
from autograder.scanning.ink import PLAIN, PageInk, grown, slices
from autograder.scanning.pages import StraightPage
from autograder.scanning.picture import SCALE, Picture, Points, window
from autograder.scanning.strokes import Patch, Strokes, strokes_of

Tick = Literal["ticked", "empty", "doubtful"]
Ink = Literal["empty", "written", "doubtful"]

_PALEST = 0.6
"""A tick with less than this share of the darkness of its page's darkest may have been erased."""


def read_tick(page: StraightPage, box: Box) -> Tick:
    """Only a cross or a check mark is "ticked"."""
    reader = _reader(page)
    tick = reader.tick(box)
    return "doubtful" if tick == "empty" and reader.is_missed(box) else tick


def read_id(page: StraightPage, grid: Sequence[Sequence[Box]]) -> list[str | None]:
    """For each character, the value that is ticked: "" if none is, and None if it is in doubt."""
    characters: list[str | None] = []
    for boxes in grid:
        ticks = [_reader(page).tick(box) for box in boxes]
        ticked = [box.value for box, tick in zip(boxes, ticks, strict=True) if tick == "ticked"]
        if "doubtful" in ticks or len(ticked) > 1:
            characters.append(None)
        else:
            characters.append(ticked[0] if ticked else "")
    return characters


def ink_in(page: StraightPage, box: Box) -> Ink:
    """Doubtful if the box is not shown whole, or its ink is faint."""
    return _reader(page).writing(box)


def is_written_beside(page: StraightPage, layout: Layout, boxes: Sequence[Box]) -> bool:
    """Whether there is ink around these boxes of one page that is neither print nor a tick."""
    printed = [rect for number, rect in layout.printed if number == boxes[0].page]
    handwriting = without_print(_reader(page).beside, printed)
    return any(has_strokes(handwriting, surroundings(box)) for box in boxes)


class _Reader:
    """A page's boxes are read together, since a tick may run into another box."""

    def __init__(self, page: StraightPage) -> None:
        self._page = page
        self._ink = PageInk(page)
        self.beside = self._ink.outside()
        self._ticks: dict[Box, Strokes] = {}
        inked = [box for box in page.frames if box.value is not None and not self._ink.is_bare(box)]
        # A tick that another has run up against gets a second try, once the other is known.
        for box in inked * 2:
            if box not in self._ticks and (strokes := self._strokes(box)):
                self._ticks[box] = strokes
                self._remove_overshoots(box)
        self._darkest = max(map(self._darkness, self._ticks), default=0)

    def tick(self, box: Box) -> Tick:
        if not self._page.shows(box):
            return "doubtful"
        if is_circled(self.beside, self._ink.outer(box), self._side(box)):
            return "doubtful"
        if box in self._ticks:
            return "ticked" if self._darkness(box) > _PALEST * self._darkest else "doubtful"
        is_bare = self._ink.is_bare(box) or self._has_only_overshoots(box)
        return "empty" if is_bare else "doubtful"

    def is_missed(self, box: Box) -> bool:
        """Not for the id grid, where the name of a row stands before its first box."""
        return is_missed(self.beside, self._ink.outer(box), self._side(box))

    def writing(self, box: Box) -> Ink:
        if not self._page.shows(box):
            return "doubtful"
        if self._ink.is_bare(box):
            return "empty"
        inside = self._ink.part(self._ink.inner(box))
        return "written" if np.count_nonzero(inside > PLAIN) >= 12 else "doubtful"

    def _darkness(self, box: Box) -> int:
        return int(np.sort(self._ink.part(self._ink.inner(box)), axis=None)[-12:].min())

    def _remove_overshoots(self, box: Box) -> None:
        rows, columns = slices(grown(self._page.frames[box], round(2 * self._side(box))))
        pixels = np.argwhere(self.beside[rows, columns] > 20)[:, ::-1] + (
            columns.start,
            rows.start,
        )
        across, down = pixels[self._is_overshoot(pixels, box)].T
        self.beside[down, across] = 0

    def _has_only_overshoots(self, box: Box) -> bool:
        return bool(self._is_of_any_tick(self._ink.traces(box), box).all())

    def _is_of_any_tick(self, pixels: Points, near: Box) -> Points:
        is_of_tick = np.zeros(len(pixels), bool)
        for other in self._ticks:
            if dist(other.rect[:2], near.rect[:2]) * SCALE < 4 * self._side(near):
                is_of_tick |= self._is_overshoot(pixels, other)
        return is_of_tick

    def _is_overshoot(self, pixels: Points, ticked: Box) -> Points:
        left, top, right, bottom = self._page.frames[ticked]
        middle = np.array([left + right, top + bottom]) / 2
        return self._ticks[ticked].cover((pixels - middle) / self._side(ticked))

    def _side(self, box: Box) -> float:
        left, top, right, bottom = self._page.frames[box]
        return (right - left + bottom - top) / 2

    def _strokes(self, box: Box) -> Strokes | None:
        # In a small box every row of pixels counts, but the outermost may have bits of the frame.
        for closer in (1, 0) if self._side(box) < 10.5 * SCALE else (0,):
            patch = self._patch(box, closer)
            if patch and (strokes := strokes_of(patch)):
                return strokes
        return None

    def _patch(self, box: Box, closer: int) -> Patch | None:
        """Looking so many pixels `closer` to the frame. None if the ink is faint or covers that."""
        left, top, right, bottom = self._page.frames[box]
        side = self._side(box)
        inner, outer = self._ink.inner(box), self._ink.outer(box)
        if min(self._ink.part(inner).shape) < 0.4 * side:
            return None
        around = grown((left, top, right + 1, bottom + 1), round(1.8 * side))
        sharp = _sharpened(~window(self._page.pixels, *around, 255))
        within = _moved(inner, around)
        darkness = np.sort(sharp[slices(within)], axis=None)[-6:].min()
        # Blur makes the printed line paler as much as it does a stroke.
        line = 255 - np.median(self._page.pixels[max(0, top - 1) : top + 3, left:right].min(axis=0))
        if darkness < max(60, 0.42 * line):
            return None
        ink = sharp > 0.42 * darkness
        hidden = window(self._ink.hidden, *around, True).copy()
        visible = slices(grown(within, closer))
        hidden[visible] = False
        ink &= ~hidden
        pixels = np.argwhere(ink)[:, ::-1] + around[:2]
        is_outside = ((pixels < outer[:2]) | (pixels >= outer[2:])).any(axis=1)
        across, down = (pixels[is_outside & self._is_of_any_tick(pixels, box)] - around[:2]).T
        ink[down, across] = False
        inner_side, outer_side = ink[visible].size ** 0.5, outer[2] - outer[0]
        return Patch(ink, hidden, side, inner_side / 2 / side, outer_side / 2 / side)


_reader = lru_cache(maxsize=1)(_Reader)


def _sharpened(darkness: Picture) -> Picture:
    """Strokes that blur has run together are apart again."""
    return cv2.addWeighted(darkness, 2, cv2.GaussianBlur(darkness, (7, 7), 1.6), -1, 0)


def _moved(frame: Frame, origin: Frame) -> Frame:
    x, y = origin[:2]
    return frame[0] - x, frame[1] - y, frame[2] - x, frame[3] - y
