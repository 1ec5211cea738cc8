"""Whether the ink at a box has the shape of a cross or a check mark.

Both are two strokes that meet in the box. A correction has more, and a stray line has one, or
comes from far away. Lengths are in sides of the box, from its middle, unless called pixels.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from autograder.scanning.picture import Picture, Points

_ANGLES = np.radians(np.arange(0, 180, 4))
_NORMALS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class Patch(NamedTuple):
    """A box and its surroundings."""

    ink: Picture
    """True where there is any. The box is in the middle."""
    hidden: Picture
    """True where a printed frame would hide it."""
    side: float
    """In pixels."""
    inner: float
    outer: float
    """The box's own frame hides all from `inner` to here."""


class Strokes(NamedTuple):
    meeting: Points
    arms: Points
    """The direction of each, from where they meet."""
    reach: float
    """How far ink lies to either side of an arm."""

    def cover(self, points: Points) -> NDArray[np.bool_]:
        """Which of the points an arm could have reached, if it overshot."""
        along = (points - self.meeting) @ self.arms.T
        across = np.abs((points - self.meeting) @ _turned(self.arms).T)
        is_on = (along > 0) & (along < 2.15) & (across < self.reach + 0.11 * along)
        return np.asarray(is_on.any(axis=1))


class _Line(NamedTuple):
    normal: Points
    offset: float

    def distances(self, points: Points) -> Points:
        return np.asarray(np.abs(points @ self.normal - self.offset))


def strokes_of(patch: Patch) -> Strokes | None:
    """None unless the ink in the box is a cross or a check mark, and nothing else."""
    points = (np.argwhere(patch.ink) - (np.array(patch.ink.shape) - 1) / 2)[:, ::-1] / patch.side
    away = np.abs(points).max(axis=1)
    inside, close = points[away < 0.5], points[away < patch.outer + 0.12]
    pen = _pen_width(patch)
    if len(inside) < 6 or pen > 0.24 * patch.side or np.ptp(close, axis=0).max() < 0.35:
        return None
    reach = (pen / 2 + 0.7) / patch.side
    lines = _two_lines(close, reach)

    def misses(points: Points) -> Points:
        return np.asarray(np.min([line.distances(points) for line in lines], axis=0))

    # The fuller the box is, the more of any scribble lies on two broad lines by chance.
    fullness = len(inside) / (2 * patch.inner * patch.side) ** 2
    if np.mean(misses(inside) > reach) > min(0.12, (0.52 - fullness) / 2.5):
        return None
    # A ring around a tick, or lines through it, can take it back. Its label is on the right.
    around = points[(away > 0.5) & (away < 0.85) & (points[:, 0] < 0.5)]
    if np.count_nonzero(misses(around) > reach + 0.12) > 0.9 * patch.side * pen:
        return None
    before = points[(points[:, 0] < -0.5) & (away < 0.95) & (np.abs(points[:, 1]) < 0.25)]
    if len(before) > 0.25 * patch.side * pen:
        return None
    if _is_stroke(inside[misses(inside) > reach], reach, patch.side):
        return None
    normals = np.array([line.normal for line in lines])
    on_first, on_second = (line.distances(close) < reach for line in lines)
    shorter = min(np.sum(on_first & ~on_second), np.sum(on_second & ~on_first))
    if abs(np.linalg.det(normals)) < 0.3 or shorter < 1.5 * pen:
        return None
    meeting = np.linalg.solve(normals, [line.offset for line in lines])
    ways = np.vstack([_turned(normals), -_turned(normals)])
    along, across = ((close - meeting) @ each.T for each in (ways, _turned(ways)))
    arms = ways[((np.abs(across) < reach) & (along > 1.3 * reach)).sum(axis=0) >= 2]
    is_slanted = np.abs(ways[:, 1]).min() > 0.25
    is_cross = len(arms) == 4 and is_slanted and np.abs(meeting).max() < 0.35
    is_rising = np.count_nonzero(arms[:, 1] < -0.1) == 2
    is_check = is_rising and abs(meeting[0]) < 0.36 and -0.25 < meeting[1] < 0.65
    if not (is_cross or is_check):
        return None
    # A line of working may turn or cross in a box too, but only a check mark has a long arm.
    strokes = Strokes(meeting, arms, reach)
    longest = 1.65 if is_cross else 1.15
    long_arms = [way for way in arms if _length(patch, points, strokes, way) > longest]
    is_tick = len(long_arms) <= 1 and (is_cross or all(way[1] < -0.45 for way in long_arms))
    return strokes if is_tick else None


def _is_stroke(points: Points, reach: float, side: float) -> bool:
    """Whether what two strokes leave over lines up across the box, as a third one."""
    if len(points) < 4:
        return False
    line = _best_line(points, reach)
    along = points[line.distances(points) < reach] @ (line.normal[::-1] * (1, -1))
    return len(set(np.rint(along * side).tolist())) >= 4 and bool(np.ptp(along) > 0.45)


def _length(patch: Patch, points: Points, strokes: Strokes, way: Points) -> float:
    """How far an arm runs before bare paper is seen, up to 1.8."""
    along, across = ((points - strokes.meeting) @ np.array([way, way[::-1] * (1, -1)]).T).T
    along = along[np.abs(across) < strokes.reach + 0.25 * along]
    steps = np.arange(0.3, 1.9, 0.1)
    is_inked = (np.abs(along[:, None] - steps) < 0.09).any(axis=0)
    places = (strokes.meeting + steps[:, None] * way) * patch.side + len(patch.ink) / 2
    is_hidden = [
        patch.hidden[max(0, y - 1) : y + 2, max(0, x - 1) : x + 2].any()
        for x, y in places.astype(int).tolist()
    ]
    first_gap = steps[~(is_inked | is_hidden)].min(initial=np.inf)
    return float(steps[is_inked & (steps < first_gap)].max(initial=0))


def _turned(ways: Points) -> Points:
    return np.asarray(ways[:, ::-1] * (1, -1))


def _pen_width(patch: Patch) -> float:
    """In pixels: twice the area of the ink in the box, by the length of its edge."""
    margin = round(len(patch.ink) / 2 - patch.inner * patch.side)
    inside = patch.ink[margin:-margin, margin:-margin].astype(np.float32)
    edge = np.hypot(*np.gradient(cv2.GaussianBlur(inside, (3, 3), 0.5))).sum()
    return float(2 * inside.sum() / max(edge, 1))


def _two_lines(points: Points, reach: float) -> tuple[_Line, _Line]:
    """The two that have most points within reach, and run through the middle of them."""
    first = second = _best_line(points, reach)
    for _ in range(2):
        second = _best_line(points[first.distances(points) >= reach], reach)
        first = _best_line(points[second.distances(points) >= reach], reach)
    return first, second


def _best_line(points: Points, reach: float) -> _Line:
    """By a Hough transform, in which a point also counts for the lines that pass close to it."""
    step, steps = 0.025, 128
    places = np.rint(points @ _NORMALS.T / step).astype(int).clip(-60, 60) + steps // 2
    cells = places + steps * np.arange(len(_NORMALS))
    counts = np.bincount(cells.ravel(), minlength=steps * len(_NORMALS)).reshape(-1, steps)
    offsets = np.arange(-12, 13) * step
    nearness = (1 - (offsets / (1.2 * reach)) ** 2).clip(0)[None]
    place, angle = cv2.minMaxLoc(cv2.filter2D(counts.astype(np.float32), -1, nearness))[3]
    return _Line(_NORMALS[angle], (place - steps // 2) * step)
