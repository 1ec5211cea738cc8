"""Parts the writing in a box from the paper and from the box's printed border."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Ink = NDArray[np.float32]
"""How dark each pixel is: 0 for paper, and 1 for the pen at its usual strength."""

MARGIN = 6
"""How many points around a box are looked at, for ink that leaves it."""
STROKE = 0.4
"""Ink that is darker than this belongs to a stroke."""
_BORDER_SHIFT = 2.5
"""How many points the printed border may be from its place."""
_FAINTEST = 0.12
"""The share of the paper's light that a mark has to take away, to be told from noise."""


class Writing(NamedTuple):
    ink: Ink
    """Of the inside of the box."""
    is_whole: bool
    """False if there is ink on or beside the border, or a mark too faint to count as a stroke."""


def writing_in(crop: NDArray[np.uint8], dpi: float) -> Writing | None:
    point = dpi / 72
    if min(crop.shape) < 4 * MARGIN * point:
        return None
    darkness = _darkness(crop, point)
    # Each view has another side of the box at its top.
    sides = [darkness, darkness[::-1], darkness.T, darkness.T[::-1]]
    top, bottom, left, right = borders = [_border(side, point) for side in sides]
    inside = darkness[top.stop : -bottom.stop, left.stop : -right.stop]
    marked = inside[inside > _FAINTEST]
    if len(marked) < point**2:
        return None
    pen = float(np.percentile(marked, 85))
    ink = (inside / pen).clip(0, 1)
    across, down = np.s_[left.stop : -right.stop], np.s_[top.stop : -bottom.stop]
    is_outside = any(
        _leaves(side[:, span] > max(_FAINTEST, STROKE * pen), border, point)
        for side, span, border in zip(sides, (across, across, down, down), borders, strict=True)
    )
    near_strokes = cv2.dilate((ink > STROKE).astype(np.uint8), np.ones((round(3 * point),) * 2))
    is_faint = np.count_nonzero((inside > _FAINTEST) & (near_strokes == 0)) > 2 * point**2
    return Writing(ink, not (is_outside or is_faint))


def _darkness(crop: NDArray[np.uint8], point: float) -> Ink:
    # Each column has its own white, as a photograph may have a shadow.
    white = np.sort(crop, axis=0)[len(crop) * 4 // 5]
    white = cv2.medianBlur(white[None], 2 * round(4 * point) + 1)
    return np.asarray(1 - crop / np.maximum(white, 1), np.float32).clip(0, 1)


def _border(darkness: Ink, point: float) -> range:
    """The rows of the top border, with one to spare on either side."""
    first, last = (round((MARGIN + shift) * point) for shift in (-_BORDER_SHIFT, _BORDER_SHIFT))
    rows = np.sort(darkness[: last + round(point)], axis=1)
    length = rows.shape[1]
    start = stop = first + int(rows[first:last, length // 2 :].mean(axis=1).argmax())
    is_line = rows[:, length * 2 // 3] > _FAINTEST
    while start > 0 and is_line[start]:
        start -= 1
    while stop < len(is_line) - 1 and is_line[stop]:
        stop += 1
    return range(start, stop + 1)


def _leaves(strokes: NDArray[np.bool], border: range, point: float) -> bool:
    """Whether ink crosses the top border, runs along it or stands above it. It may touch it."""
    touching = strokes[border.stop]
    above = strokes[: border.start][-round(4 * point) :]
    if touching.sum() > 4 * point or (touching.any() and above[-1:].any()):
        return True
    # The border of the next box may be there.
    is_line = np.convolve([False, *(above.mean(axis=1) > 0.6)], np.ones(3))[2:-1] > 0
    return bool(np.count_nonzero(above[~is_line]) > 1.5 * point**2)
