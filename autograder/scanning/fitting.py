"""Where a page lies in a picture, going by its corner marks and codes.

Fits are only proposed here. The printed boxes tell whether one is right.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import cv2
import numpy as np

from autograder.paper import CODE_SIDE, MARK_SIDE, Point, Rect, code_rects, corner_marks
from autograder.scanning.picture import Picture, Points


class Fit(NamedTuple):
    matrix: Points
    """Takes points on the page to pixels in the picture."""
    anchors: Points
    """The points on the page that were seen."""


def corners(rect: Rect) -> Points:
    left, top, right, bottom = rect
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


def projected(matrix: Points, points: Points) -> Points:
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(moved[:, :2] / moved[:, 2:])


def fits_by_code(picture: Picture, codes: Sequence[Points], size: Point) -> list[Fit]:
    """The likeliest first. `codes` has the corners of one code or both."""
    scale = float(np.mean([_sides(code) for code in codes])) / CODE_SIDE
    squares = _black_squares(picture, 0.55 * scale, 1.6 * scale)
    marks, places = np.array(corner_marks(size)), [corners(rect) for rect in code_rects(size)]
    seen = np.vstack(codes)
    ranked = []
    # The two codes are alike, so either may be the one at the top.
    for order in (places, places[::-1]):
        printed = np.vstack(order[: len(codes)])
        choices = [_choices(mark, order, codes, squares) for mark in marks]
        for chosen in product(*choices):
            found = [corner for corner, square in enumerate(chosen) if square is not None]
            centres = squares[[square for square in chosen if square is not None]]
            if len(found) < (3 if len(codes) == 1 else 1):
                continue
            for fit in _fits(np.vstack([marks[found], printed]), np.vstack([centres, seen])):
                misses = projected(fit.matrix, fit.anchors) - [*centres, *seen]
                miss = np.abs(misses).max() / scale
                if miss < 6:
                    ranked.append((miss + 3 * (4 - len(found)), fit))
    return [fit for _, fit in sorted(ranked, key=lambda each: each[0])[:3]]


def fits_by_marks(picture: Picture, size: Point) -> list[list[Fit]]:
    """For a page without a code: the likeliest outline first, each upright and upside down."""
    height, width = picture.shape
    scale = max(height, width) / max(size)
    squares = _black_squares(picture, 0.4 * scale, 1.3 * scale)
    marks = np.array(corner_marks(size))
    outlines = []
    if len(squares) >= 3:
        hull = cv2.convexHull(squares.astype(np.float32)).reshape(-1, 2)[:12]
        fours = sorted(map(np.array, combinations(hull, 4)), key=cv2.contourArea)[-1:]
        threes = sorted(map(_completed, combinations(hull, 3)), key=cv2.contourArea)[-3:]
        # A filled box or a piece of a code may stand in for a mark that is torn off.
        outlines = sorted(fours + threes, key=lambda outline: _unlikeness(outline, marks))
    ways = [_ways_up(marks, outline) for outline in outlines if _unlikeness(outline, marks) < 0.3]
    return [*ways, _ways_up(corners((0, 0, *size)), corners((0, 0, width, height)))]


def _unlikeness(outline: Points, printed: Points) -> float:
    """How far the sides and diagonals are from the proportions of the printed ones."""

    def lengths(points: Points) -> Points:
        return np.sort([np.linalg.norm(one - other) for one, other in combinations(points, 2)])

    ratios = lengths(outline) / lengths(printed)
    return float(np.ptp(ratios) / ratios.max())


def _sides(outline: Points) -> Points:
    return np.asarray(np.linalg.norm(outline - np.roll(outline, -1, axis=0), axis=1))


def _completed(three: Sequence[Points]) -> Points:
    """The parallelogram of three marks, whose longest side is its diagonal."""
    turns = [np.roll(three, turn, axis=0) for turn in range(3)]
    first, middle, last = max(turns, key=lambda turn: float(np.linalg.norm(turn[0] - turn[2])))
    return np.array([first, middle, last, first + last - middle])


def _ways_up(printed: Points, outline: Points) -> list[Fit]:
    outline = outline.astype(np.float32)
    if cv2.contourArea(outline, oriented=True) < 0:
        outline = outline[::-1]
    turns = [np.roll(outline, turn, axis=0) for turn in range(4)]

    def shape(points: Points) -> float:
        sides = _sides(points)
        return float((sides[1] + sides[3]) / max(sides[0] + sides[2], 1))

    turns.sort(key=lambda turn: abs(shape(turn) - shape(printed)))
    both = sorted(turns[:2], key=lambda turn: float((turn[0] - turn[3]).sum()))
    anchors = printed.astype(np.float32)
    return [Fit(cv2.getPerspectiveTransform(anchors, turn), anchors) for turn in both]


def _fits(printed: Points, seen: Points) -> Iterator[Fit]:
    """As a camera sees the page, and as a scanner does, which fewer marks are enough for."""
    perspective, _ = cv2.findHomography(printed, seen)
    if perspective is not None:
        yield Fit(perspective, printed)
    yield Fit(_affine(printed, seen), printed)


def _affine(printed: Points, seen: Points) -> Points:
    solution = np.linalg.lstsq(np.column_stack([printed, np.ones(len(printed))]), seen)[0]
    return np.vstack([solution.T, [0, 0, 1]])


def _choices(
    mark: Points, places: Sequence[Points], codes: Sequence[Points], squares: Points
) -> list[int | None]:
    """The squares that could be this mark, and None, as it may be torn off."""
    distances = [np.linalg.norm(place.mean(axis=0) - mark) for place in places[: len(codes)]]
    nearest = int(np.argmin(distances))
    # Perspective makes a guess from one small code worse the further it reaches.
    on_page = projected(np.linalg.pinv(_affine(places[nearest], codes[nearest])), squares)
    misses = np.linalg.norm(on_page - mark, axis=1)
    near = [int(each) for each in np.argsort(misses) if misses[each] < 0.35 * distances[nearest]]
    return [*near[:3], None]


def _black_squares(picture: Picture, least_scale: float, most_scale: float) -> Points:
    """The centres of what could be corner marks, at so many pixels to a point."""
    half = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    least, most = MARK_SIDE * least_scale / 2, MARK_SIDE * most_scale / 2
    paper = cv2.morphologyEx(half, cv2.MORPH_CLOSE, np.ones((int(most) + 3,) * 2, np.uint8))
    dark = cv2.compare(half, cv2.convertScaleAbs(paper, alpha=0.6), cv2.CMP_LT)
    solid = cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    centres = []
    for outline in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if len(outline) < 4 or cv2.contourArea(outline) < (least - 1) ** 2:
            continue
        (x, y), sides, _ = cv2.minAreaRect(outline)
        short, long = sorted(sides)
        if long > min(most, 1.6 * short) or cv2.contourArea(outline) < 0.8 * short * long:
            continue
        reach = round(1.1 * long)
        around = dark[
            max(0, round(y) - reach) : round(y) + reach + 1,
            max(0, round(x) - reach) : round(x) + reach + 1,
        ]
        # The squares within a code have a ring around them, and a mark stands alone.
        if 0.6 < np.count_nonzero(around) / ((short + 1) * (long + 1)) < 1.6:
            centres.append((2 * x + 0.5, 2 * y + 0.5))
    return np.array(centres).reshape(-1, 2)
