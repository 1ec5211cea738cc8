"""Parts the writing in a box from the paper and from the box's printed border."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from autograder.scanning.picture import SCALE, Picture

Ink = NDArray[np.float32]
"""How dark each pixel is: 0 for paper, and 1 for the pen at its usual strength."""

MARGIN = 6
"""How many points around a box are cropped with it, to see ink that leaves it."""
_ZOOM = 1.5
POINT = SCALE * _ZOOM
"""Pixels of `Ink` in a point."""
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
    """False if there is ink across or beside the border, or a mark too faint to be a stroke."""


def writing_in(crop: Picture) -> Writing | None:
    """None if the box is empty, blacked out or too small to write in."""
    if min(crop.shape) < 4 * MARGIN * SCALE:
        return None
    darkness = _darkness(crop)
    # Each view has another side of the box at its top.
    sides = [darkness, darkness[::-1], darkness.T, darkness.T[::-1]]
    top, bottom, left, right = borders = [_border(side) for side in sides]
    across, down = slice(left.stop, -right.stop), slice(top.stop, -bottom.stop)
    inside = darkness[down, across]
    is_marked = inside > _FAINTEST
    if not POINT**2 < np.count_nonzero(is_marked) < 0.7 * inside.size:
        return None
    pen = float(np.percentile(inside[is_marked], 85))
    ink = (inside / pen).clip(0, 1)
    leaves = any(
        _leaves(side[:, span], border, pen)
        for side, span, border in zip(sides, (across, across, down, down), borders, strict=True)
    )
    near_strokes = cv2.dilate((ink > STROKE).astype(np.uint8), np.ones((round(3 * POINT),) * 2))
    has_faint_mark = np.count_nonzero(is_marked & (near_strokes == 0)) > 2 * POINT**2
    return Writing(ink, not (leaves or has_faint_mark))


def _darkness(crop: Picture) -> Ink:
    """Enlarged and sharpened, which parts the strokes that a scanner has run together."""
    white = max(float(np.percentile(crop, 60)), 1)
    darkness = 1 - crop.astype(np.float32) / white
    large = cv2.resize(darkness, None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_CUBIC)
    blurred = cv2.GaussianBlur(large, (0, 0), 0.7 * POINT)
    return np.asarray(large + 0.8 * (large - blurred), np.float32).clip(0, 1)


def _border(darkness: Ink) -> range:
    """The rows of the top border, with two to spare on either side for a ragged or tilted line."""
    first, last = (round((MARGIN + shift) * POINT) for shift in (-_BORDER_SHIFT, _BORDER_SHIFT))
    rows = darkness[: last + round(POINT)]
    is_line = _are_lines(rows)
    darker_halves = np.sort(rows[first:last], axis=1)[:, rows.shape[1] // 2 :]
    start = stop = first + int(darker_halves.mean(axis=1).argmax())
    while start > 1 and is_line[start]:
        start -= 1
    while stop < len(is_line) - 1 and is_line[stop]:
        stop += 1
    return range(start - 1, stop + 2)


def _are_lines(rows: Ink, share: float = 1 / 3) -> NDArray[np.bool]:
    return np.asarray(np.mean(rows > _FAINTEST, axis=1) > share)


def _leaves(darkness: Ink, border: range, pen: float) -> bool:
    """Whether ink crosses the top border, runs along it or stands above it. It may touch it."""
    strokes = darkness > max(_FAINTEST, STROKE * pen)
    touching = strokes[border.stop]
    above = slice(max(0, border.start - round(3 * POINT)), border.start)
    if touching.sum() > 4 * POINT or (touching.any() and strokes[above][-1:].any()):
        return True
    # In a matrix the next box begins there.
    next_border = np.flatnonzero(_are_lines(darkness[above], share=0.6))
    between = strokes[above][next_border.max(initial=-3) + 3 :]
    return bool(np.count_nonzero(between) > 1.5 * POINT**2)
