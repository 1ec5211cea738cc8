"""Finding the printed frames of a page's boxes, which proves where each box is.

Lengths here are pixels of the straight page.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from autograder.paper import Box
from autograder.scanning.fitting import corners
from autograder.scanning.picture import SCALE, Picture, Points, window

Frame = tuple[int, int, int, int]
"""The columns and rows of a box's left, top, right and bottom lines."""

_REACH = 32
"""How far from its place a box is looked for."""
_PLAY = 3
"""How far a box may lie from where its neighbours put it."""
_ARM = 15
"""The length of line that is looked at in one piece."""
_LINE = 40
"""The darkness of the palest printed line."""
_NEIGHBOURHOOD = 170
_SMALL = 45
_TO_MIDDLE_OF_LINE = np.array([0.3, 0.3, -0.3, -0.3])
_LEFT, _TOP, _RIGHT, _BOTTOM = range(4)


class Frames(NamedTuple):
    found: dict[Box, Frame]
    places: Points
    """Of the corners that were seen."""
    shifts: Points
    """How far each of them lies from its place."""


class _Landmark(NamedTuple):
    """A small box, or a corner of a large one, which a bent page moves by itself."""

    box: int
    place: tuple[float, float]
    pieces: list[tuple[int, float, float]]
    """The side and the middle of each piece of line."""


def find_frames(page: Picture, boxes: Sequence[Box]) -> Frames:
    if not boxes:
        return Frames({}, np.empty((0, 2)), np.empty((0, 2)))
    rects = (np.array([box.rect for box in boxes]) + _TO_MIDDLE_OF_LINE) * SCALE - 0.5
    landmarks = [each for box, rect in enumerate(rects) for each in _landmarks(box, rect)]
    places = np.array([each.place for each in landmarks])
    owners = np.array([each.box for each in landmarks])
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    shifts, is_seen = _shifts(_matches(page, rects, landmarks), distances)

    differences = np.linalg.norm(shifts[:, None] - shifts, axis=2)
    disagrees = (differences > _PLAY + 2 + 0.06 * distances) & is_seen & is_seen[:, None]
    is_sound = ~disagrees.any(axis=1)
    frames, is_whole = [], []
    for box, rect in enumerate(rects):
        own = owners == box
        outline = corners(rect) + shifts[own]
        (left, top), (right, bottom) = np.sort(outline, axis=0).reshape(2, 2, 2).mean(axis=1)
        frames.append((round(left), round(top), round(right), round(bottom)))
        is_whole.append(bool(is_sound[own].all()) and _is_drawn(page, outline))

    # In a row of like boxes each looks like the next. Only the whole row tells which is which.
    groups = _groups(rects)
    is_found = np.zeros(len(boxes), bool)
    for group in set(groups):
        members = groups == group
        is_found[members] = np.array(is_whole)[members].all() and is_seen[members[owners]].any()
    found = {box: frame for box, frame, is_ in zip(boxes, frames, is_found, strict=True) if is_}
    usable = is_seen & is_sound
    return Frames(found, places[usable], shifts[usable])


def _landmarks(box: int, rect: Points) -> list[_Landmark]:
    left, top, right, bottom = rect
    x, y = (left + right) / 2, (top + bottom) / 2
    if max(right - left, bottom - top) < _SMALL:
        sides = [(_LEFT, left, y), (_TOP, x, top), (_RIGHT, right, y), (_BOTTOM, x, bottom)]
        return [_Landmark(box, (x, y), sides)]
    half = _ARM / 2
    return [
        _Landmark(
            box,
            (across, down),
            [
                (_LEFT if across < x else _RIGHT, across, down + (half if down < y else -half)),
                (_TOP if down < y else _BOTTOM, across + (half if across < x else -half), down),
            ],
        )
        for across, down in corners(rect.tolist())
    ]


def _matches(page: Picture, rects: Points, landmarks: list[_Landmark]) -> NDArray[Any]:
    """For each landmark and each shift, how well its lines are seen there, from 0 to 1."""
    margin = _REACH + 8
    left, top = (rects[:, :2].min(axis=0) - margin).astype(int)
    right, bottom = (rects[:, 2:].max(axis=0) + margin).astype(int)
    area = window(page, left, top, right, bottom, 255)
    # A line is as dark as its paler half, so that letters do not add up to one.
    upright = cv2.dilate(cv2.blur(area, (1, 5)), np.ones((_ARM - 6, 1), np.uint8))
    level = cv2.dilate(cv2.blur(area, (5, 1)), np.ones((1, _ARM - 6), np.uint8))
    lines = [upright, level, upright, level]
    outwards = [(-3, 0), (0, -3), (3, 0), (0, 3)]

    def around(side: int, x: int, y: int) -> Picture:
        return lines[side][y - _REACH : y + _REACH + 1, x - _REACH : x + _REACH + 1]

    matches = np.empty((len(landmarks), 2 * _REACH + 1, 2 * _REACH + 1), np.float32)
    for match, landmark in zip(matches, landmarks, strict=True):
        contrasts = []
        for side, across, down in landmark.pieces:
            x, y = round(across - left), round(down - top)
            outside = around(side, x + outwards[side][0], y + outwards[side][1])
            contrasts.append(cv2.subtract(outside, around(side, x, y)))
        pieces = np.array(contrasts, np.float32)
        match[:] = (pieces / (pieces + _LINE)).mean(axis=0) ** 2
    return matches


def _shifts(matches: NDArray[Any], distances: Points) -> tuple[Points, NDArray[np.bool_]]:
    """Each landmark's shift, on which its neighbours vote, and whether it is seen there."""
    play = np.ones((2 * _PLAY + 1,) * 2, np.uint8)
    loose = np.array([cv2.dilate(match, play)[::2, ::2] for match in matches])
    weights = np.exp(-((distances / _NEIGHBOURHOOD) ** 2)).astype(np.float32)
    votes = np.einsum("ij,jyx->iyx", weights, loose)
    steps = np.arange(-_REACH, _REACH + 1, 2) / _REACH
    votes *= 1 - 0.05 * (steps[:, None] ** 2 + steps**2)
    shifts, strengths = [], []
    for match, vote in zip(matches, votes, strict=True):
        x, y = (2 * each for each in cv2.minMaxLoc(cv2.blur(vote, (3, 3)))[3])
        left, top = max(0, x - _PLAY - 1), max(0, y - _PLAY - 1)
        _, best, _, (across, down) = cv2.minMaxLoc(match[top : y + _PLAY + 2, left : x + _PLAY + 2])
        shifts.append((left + across, top + down) if best > 0.25 else (x, y))
        strengths.append(best)
    return np.array(shifts, float) - _REACH, np.array(strengths) > 0.25


def _is_drawn(page: Picture, outline: Points) -> bool:
    """Whether all four sides are there, with no piece torn off, covered or out of the picture."""
    for start, end in pairwise(outline[[0, 1, 2, 3, 0]].tolist()):
        (left, right), (top, bottom) = sorted([start[0], end[0]]), sorted([start[1], end[1]])
        is_level = right - left > bottom - top
        play = 2 + int(max(right - left, bottom - top) / 150)
        x, y = (0, play) if is_level else (play, 0)
        strip = window(
            page, round(left) - x, round(top) - y, round(right) + x + 1, round(bottom) + y + 1, 255
        )
        gaps = strip.min(axis=0 if is_level else 1) > 255 - _LINE
        if np.count_nonzero(gaps) > min(12, 0.2 * len(gaps)):
            return False
    return True


def _groups(rects: Points) -> NDArray[Any]:
    """The same number for boxes that could be taken for each other, even by way of others."""
    is_near = np.abs(rects[:, None] - rects).max(axis=2) < 2 * _REACH
    groups = np.arange(len(rects))
    while True:
        joined = np.where(is_near, groups, len(rects)).min(axis=1)
        if (joined == groups).all():
            return groups
        groups = joined
