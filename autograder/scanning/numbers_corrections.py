"""Tells a digit that is crossed out or overwritten, which the recogniser reads all the same."""

from statistics import median

import cv2
import numpy as np

from autograder.scanning.numbers_glyphs import Mask, Spelling
from autograder.scanning.picture import Points

# Any other digit may have one loop.
_MOST_LOOPS = {"1": 0, "7": 0, "8": 2}
_BOLDEST = 1.42
"""How many times as wide as the other digits' strokes those of one digit may be."""
_LONGEST = 1.4
"""How many times as long as the digits are high a straight stroke of one of them may be."""


def is_corrected(spelling: Spelling) -> bool:
    digits = [(text, glyph.mask) for text, glyph in spelling if text not in ".-/"]
    pens = [_stroke_width(mask) for _, mask in digits]
    for place, (text, mask) in enumerate(digits):
        others = pens[:place] + pens[place + 1 :]
        is_bold = bool(others) and pens[place] > _BOLDEST * median(others)
        # Two digits that touch may enclose a loop between them.
        most_loops = sum(_MOST_LOOPS.get(digit, 1) for digit in text) + len(text) - 1
        if is_bold or _loops(mask) > most_loops or _is_struck(text, mask, is_alone=not others):
            return True
        heights = [len(other) for _, other in digits[:place] + digits[place + 1 :]]
        if "/" not in text and _is_slashed(mask, heights):
            return True
    return False


def _is_slashed(mask: Mask, other_heights: list[int]) -> bool:
    """Whether it has a straight stroke, at any angle, that is too long to be a digit's own."""
    start, way = _longest_stroke(mask)
    length = float(np.hypot(*way))
    if other_heights:
        return length > _LONGEST * median(other_heights)
    # A lone digit's height is that of what lies on the two sides of the stroke.
    points = np.argwhere(mask)
    across = (points - start) @ (way[::-1] * (1, -1)) / max(length, 1)
    is_off = np.abs(across) > _stroke_width(mask)
    is_crossed = min(np.mean(is_off & (across > 0)), np.mean(is_off & (across < 0))) > 0.08
    return bool(is_crossed and length > _LONGEST * np.ptp(points[is_off, 0]))


def _longest_stroke(mask: Mask) -> tuple[Points, Points]:
    """Its start, and the way to its end. Only those that stick out at both ends are tried."""
    tips = cv2.convexHull(np.argwhere(mask).astype(np.int32)).reshape(-1, 2)
    starts, ends = (tips[places] for places in np.triu_indices(len(tips)))
    rows, columns = np.linspace(starts, ends, 40).round().astype(int).T
    is_inked = cv2.dilate(mask, np.ones((3, 3), np.uint8))[rows, columns].mean(axis=1) > 0.94
    longest = (np.hypot(*(ends - starts).T) * is_inked).argmax()
    return starts[longest], ends[longest] - starts[longest]


def _stroke_width(mask: Mask) -> float:
    outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return 2 * int(mask.sum()) / max(sum(cv2.arcLength(line, True) for line in outlines), 1)


def _loops(mask: Mask) -> int:
    outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    # A hole's outline runs the other way round, so its area has the other sign.
    return sum(cv2.contourArea(line, oriented=True) > 0.008 * len(mask) ** 2 for line in outlines)


def _is_struck(text: str, mask: Mask, *, is_alone: bool) -> bool:
    """Whether a line may have been drawn through it. Such a line joins all that it crosses."""
    if len(text) > 1:
        return is_alone or _has_line_across(mask)
    # A 4 or a 7 has a stroke across its middle anyway, but it does not make it this wide.
    widest = 1.2 if text in "47" else 0.75 if is_alone else 1
    return mask.shape[1] > widest * len(mask) and _has_line_across(mask)


def _has_line_across(mask: Mask) -> bool:
    """Whether a straight stroke runs through the middle, and sticks out on both sides."""
    height, width = mask.shape
    columns = np.arange(width // 16, width - width // 16)
    starts, ends = (np.flatnonzero(mask[:, column]) for column in columns[[0, -1]])
    start, end = (grid.ravel() for grid in np.meshgrid(starts, ends))
    through = (abs(start - height / 2) < 0.22 * height) & (abs(end - height / 2) < 0.22 * height)
    rows = np.linspace(start[through], end[through], len(columns)).round().astype(int)
    sticks_out = max(len(starts), len(ends)) < 0.3 * height
    return sticks_out and bool(mask[rows, columns[:, None]].all(axis=0).any())
