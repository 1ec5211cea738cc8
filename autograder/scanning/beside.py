"""Whether there is handwriting beside a box. It is told from print by its size and shape."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from autograder.scanning.frames import Frame
from autograder.scanning.ink import grown
from autograder.scanning.picture import SCALE, Picture, window

_LEAST_DARKNESS = 38
_NEAR = round(36 * SCALE)
_CAPITAL = 9.3 * SCALE
"""No printed letter or digit is taller, even if it is blurred."""
_PARENTHESIS = 12.5 * SCALE
_FIGURE = 45 * SCALE


class Blot(NamedTuple):
    """A connected piece of print or ink."""

    left: int
    top: int
    width: int
    height: int
    is_line: bool


def is_written_beside(darkness: Picture, frame: Frame) -> bool:
    near = _blots(darkness, grown(frame, _NEAR))
    tall = [blot for blot in near if _CAPITAL < blot.height < _FIGURE and not _is_bracket(blot)]
    return not all(_is_in_printed_line(blot, darkness) for blot in tall)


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


def _is_bracket(blot: Blot) -> bool:
    """Of a vector or a matrix."""
    return blot.height > 18 * SCALE and blot.width < 5 * SCALE


def _is_in_printed_line(blot: Blot, darkness: Picture) -> bool:
    """A parenthesis, or letters that have run together, stand among smaller letters."""
    if blot.height > _PARENTHESIS:
        return False
    bottom = blot.top + blot.height
    line = _blots(darkness, (blot.left - _NEAR, blot.top, blot.left + blot.width + _NEAR, bottom))
    letters = [
        other
        for other in line
        if 4 * SCALE < other.height <= _CAPITAL
        and other.top >= blot.top - 2
        and other.top + other.height <= bottom + 2
    ]
    return sum(letter.width for letter in letters) > 12 * SCALE
