"""Tells a digit that is crossed out or overwritten, which the recogniser reads all the same."""

from statistics import median

import cv2
import numpy as np

from autograder.scanning.numbers_glyphs import Mask, Spelling

# Any other digit may have one loop.
_MOST_LOOPS = {"1": 0, "7": 0, "8": 2}
_BOLDEST = 1.42
"""How many times as wide as the other digits' strokes those of one digit may be."""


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
    return False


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
