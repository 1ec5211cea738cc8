"""Whether there is handwriting beside a box."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from autograder.paper import Rect
from autograder.scanning.frames import Frame
from autograder.scanning.ink import grown, slices
from autograder.scanning.picture import SCALE, Picture, window

_LEAST_DARKNESS = 38
_PRINT_SPREAD = 4
"""How many pixels print may be from its place, on a page that is blurred or bent."""
_SHORTEST_STROKE = 7
"""In pixels. Dust is smaller, and a minus sign is longer."""


class Blot(NamedTuple):
    """A connected piece of print or ink."""

    left: int
    top: int
    width: int
    height: int
    is_line: bool


def without_print(darkness: Picture, printed: Iterable[Rect]) -> Picture:
    handwriting = darkness.copy()
    for rect in printed:
        handwriting[slices(grown(_in_pixels(rect), _PRINT_SPREAD))] = 0
    return handwriting


def has_strokes(handwriting: Picture, area: Rect) -> bool:
    blots = _blots(handwriting, _in_pixels(area))
    return any(max(blot.width, blot.height) >= _SHORTEST_STROKE for blot in blots)


def _in_pixels(rect: Rect) -> Frame:
    left, top, right, bottom = (round(each * SCALE) for each in rect)
    return left, top, right, bottom


def is_circled(darkness: Picture, frame: Frame, side: float) -> bool:
    """Whether a box to tick or its label is circled, underlined or has other lines close by."""
    left, top, right, bottom = grown(frame, round(0.4 * side))
    blots = _blots(darkness, (left, top, right + round(1.6 * side), bottom))
    lines = [blot for blot in blots if blot.width > 1.3 * side and blot.is_line]
    is_lined = any(line.top < frame[1] or line.top + line.height > frame[3] - 2 for line in lines)
    return is_lined or any(blot.height > 1.35 * side for blot in blots)


def is_missed(darkness: Picture, frame: Frame, side: float) -> bool:
    """Whether a tick stands before its box."""
    left, top, _, bottom = frame
    blots = _blots(darkness, (left - round(0.6 * side), top, left, bottom))
    return any(min(blot.width, blot.height) > 0.3 * side for blot in blots)


def _blots(darkness: Picture, near: Frame) -> list[Blot]:
    """All that reach into `near`."""
    if window(darkness, *near, 0).max() <= _LEAST_DARKNESS:
        return []
    margin = 50
    area = grown(near, margin)
    ink = cv2.threshold(window(darkness, *area, 0), _LEAST_DARKNESS, 1, cv2.THRESH_BINARY)[1]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    reaching = labels[margin:-margin, margin:-margin]
    blots = []
    for label in set(reaching[reaching > 0].tolist()):
        left, top, width, height = stats[label, :4].tolist()
        is_line = width > 25 and _is_line(labels[top : top + height, left : left + width] == label)
        blots.append(Blot(area[0] + left, area[1] + top, width, height, is_line))
    return blots


def _is_line(blot: Picture) -> bool:
    """Letters that have run together are wide too, but are neither thin nor straight on top."""
    if np.mean(blot.sum(axis=0) <= 5) > 0.65:
        return True
    if blot.shape[1] < 40:
        return False
    tops = sliding_window_view(blot.argmax(axis=0), 40)
    chords = np.linspace(tops[:, 0], tops[:, -1], 40, axis=1)
    return bool((np.abs(tops - chords).max(axis=1) < 1.2).any())
