"""Whether the ink at a box has the shape of a cross or a check mark.

Both are two strokes that meet in the box. A correction has more, and a stray line has one, or
comes from far away. Lengths are in sides of the box, from its middle, unless called pixels.
"""

from typing import NamedTuple

import cv2
import numpy as np

from autograder.scanning.picture import Picture, Points

_ANGLES = np.radians(np.arange(0, 180, 4))
_NORMALS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class _Line(NamedTuple):
    normal: Points
    offset: float

    def distances(self, points: Points) -> Points:
        return np.asarray(np.abs(points @ self.normal - self.offset))


def is_tick(ink: Picture, side: float, inner: float, outer: float) -> bool:
    """`ink` is true where there is any, in a square around the box, which has `side` pixels.

    The printed frame hides all from `inner` to `outer`.
    """
    points = _points(ink, side)
    away = np.abs(points).max(axis=1)
    inside, close = points[away < 0.5], points[away < outer + 0.12]
    pen = _pen_width(ink, side, inner)
    if len(inside) < 6 or pen > 0.24 * side or np.ptp(close, axis=0).max() < 0.35:
        return False
    reach = (pen / 2 + 0.7) / side
    first, second = _two_lines(close, reach)
    on_first, on_second = first.distances(close) < reach, second.distances(close) < reach
    is_stray = np.minimum(first.distances(inside), second.distances(inside)) > reach
    # The fuller the box is, the more of any scribble lies on two broad lines by chance.
    fullness = len(inside) / (2 * inner * side) ** 2
    if is_stray.mean() > min(0.12, (0.52 - fullness) / 2.5):
        return False
    normals = np.array([first.normal, second.normal])
    if abs(np.linalg.det(normals)) < 0.3:
        return False
    if min(np.sum(on_first & ~on_second), np.sum(on_second & ~on_first)) < 1.5 * pen:
        return False
    meeting = np.linalg.solve(normals, [first.offset, second.offset])
    ways = [sign * line.normal[::-1] * (1, -1) for line in (first, second) for sign in (1, -1)]
    arms = [way for way in ways if _has_arm(points[away < 0.9] - meeting, way, reach)]
    is_cross = len(arms) == 4 and np.abs(meeting).max() < 0.35
    is_rising = sum(way[1] < -0.1 for way in arms) == 2
    is_check = is_rising and abs(meeting[0]) < 0.5 and -0.25 < meeting[1] < 0.65
    if not (is_cross or is_check):
        return False
    if _long_arms(_points(_attached(ink, side, inner, outer), side), meeting, arms) > 1:
        return False
    # A ring around a tick, or lines that strike it out, can take it back.
    around = points[(away > 0.5) & (away < 0.85) & (points[:, 0] < 0.5)]
    is_stray = np.minimum(first.distances(around), second.distances(around)) > reach + 0.12
    return bool(np.count_nonzero(is_stray) < 0.9 * side * pen)


def _points(ink: Picture, side: float) -> Points:
    return np.asarray((np.argwhere(ink)[:, ::-1] - (np.array(ink.shape[::-1]) - 1) / 2) / side)


def _attached(ink: Picture, side: float, inner: float, outer: float) -> Picture:
    """The ink that is in the box or runs into it, even by way of another box's frame."""
    gap = round((outer - inner) * side) | 1
    joined = cv2.dilate(ink.astype(np.uint8), np.ones((gap, gap), np.uint8))
    margin = round(len(ink) / 2 - outer * side)
    joined[margin:-margin, margin:-margin] = 1
    pieces = cv2.connectedComponents(joined)[1]
    return np.asarray(ink & (pieces == pieces[len(ink) // 2, len(ink) // 2]))


def _pen_width(ink: Picture, side: float, inner: float) -> float:
    """In pixels: twice the area of the ink in the box, by the length of its edge."""
    margin = round(len(ink) / 2 - inner * side)
    inside = ink[margin:-margin, margin:-margin].astype(np.float32)
    smooth = cv2.GaussianBlur(inside, (3, 3), 0.5)
    edge = np.hypot(*np.gradient(smooth)).sum()
    return float(2 * inside.sum() / max(edge, 1))


def _two_lines(points: Points, reach: float) -> tuple[_Line, _Line]:
    """The two that have most points within reach, and run through the middle of them."""
    first = _best_line(points, reach)
    second = first
    for _ in range(2):
        second = _best_line(points[first.distances(points) >= reach], reach)
        first = _best_line(points[second.distances(points) >= reach], reach)
    return first, second


def _best_line(points: Points, reach: float) -> _Line:
    step, steps = 0.025, 128
    places = np.rint(points @ _NORMALS.T / step).astype(int).clip(-60, 60) + steps // 2
    counts = np.bincount(
        (places + steps * np.arange(len(_NORMALS))).ravel(), minlength=steps * len(_NORMALS)
    ).reshape(-1, steps)
    offsets = np.arange(-12, 13) * step
    nearness = (1 - (offsets / (1.2 * reach)) ** 2).clip(0)[None]
    _, _, _, (place, angle) = cv2.minMaxLoc(cv2.filter2D(counts.astype(np.float32), -1, nearness))
    return _Line(_NORMALS[angle], (place - steps // 2) * step)


def _has_arm(points: Points, way: Points, reach: float) -> bool:
    along, across = points @ way, np.abs(points @ (way[::-1] * (1, -1)))
    return bool(np.count_nonzero((across < reach) & (along > 1.3 * reach)) >= 2)


def _long_arms(points: Points, meeting: Points, arms: list[Points]) -> int:
    """A check mark has one at most. A box's label, which a stroke may touch, does not count."""
    is_label = (points[:, 0] > 0.5) & (np.abs(points[:, 1]) < 0.55)
    far = (points - meeting)[~is_label & (np.linalg.norm(points - meeting, axis=1) > 1.5)]
    cosines = far @ np.array(arms).T / np.linalg.norm(far, axis=1)[:, None]
    nearest = cosines.argmax(axis=1)[cosines.max(axis=1) > 0.88]
    return int(np.count_nonzero(np.bincount(nearest) > 3))
