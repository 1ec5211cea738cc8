"""What a simulated pen does in and around a box to tick."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from autograder.paper import Rect
from autograder.scanning.picture import Picture, Points

Shape = Literal[
    "cross",
    "check",
    "large cross",
    "large check",
    "round check",
    "left-handed check",
    "looped cross",
    "slash",
    "dot",
    "filled",
    "scribbled",
    "looped out",
    "struck out",
    "circled box",
    "circled label",
    "underlined label",
    "check beside",
    "stray line",
    "stray curve",
]


class Stroke(NamedTuple):
    shape: Shape = "cross"
    darkness: float = 0.85
    """A ballpoint has about 0.8, a pencil 0.5, and what an eraser leaves 0.15."""
    width: float = 0.9
    """In points."""


def draw(page: Picture, scale: float, rect: Rect, stroke: Stroke, rng: Generator) -> None:
    """On a page that has `scale` pixels to a point."""
    side = rect[2] - rect[0]
    middle = np.array([rect[0] + rect[2], rect[1] + rect[3]]) / 2
    paths = [(middle + side * path) * scale for path in _SHAPES[stroke.shape](rng)]
    margin = 3 * scale
    left, top = (np.vstack(paths).min(axis=0) - margin).clip(0).astype(int)
    right, bottom = (np.vstack(paths).max(axis=0) + margin).astype(int)
    area = page[top:bottom, left:right]
    fine = 4
    ink = np.zeros((fine * area.shape[0], fine * area.shape[1]), np.uint8)
    lines = [((path - (left, top)) * fine).round().astype(np.int32) for path in paths]
    cv2.polylines(ink, lines, False, 255, max(1, round(stroke.width * scale * fine) - 1))
    cover = cv2.resize(ink, area.shape[::-1], interpolation=cv2.INTER_AREA) / 255
    pressure = cv2.resize(rng.uniform(0.8, 1.1, (5, 5)), area.shape[::-1])
    grain = 1 + (1 - stroke.darkness) * rng.normal(0, 0.2, area.shape)
    area[:] = area * (1 - (stroke.darkness * cover * pressure * grain).clip(0, 1))


# From here on, lengths are in sides of the box, from its middle, rightward and downward.

_ALONG = np.linspace(0, 1, 16)[:, None]


def _line(start: Points, end: Points, rng: Generator, bend: float = 0.035) -> Points:
    sideways = (end - start)[::-1] * (1, -1)
    bow = 4 * _ALONG * (1 - _ALONG) * rng.uniform(-bend, bend)
    return np.asarray(start + _ALONG * (end - start) + bow * sideways)


def _toward(degrees: float) -> Points:
    return np.array([np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))])


def _cross(rng: Generator, least: float = 0.38, most: float = 0.72) -> list[Points]:
    middle = rng.uniform(-0.12, 0.12, 2)
    ways = [_toward(degrees + rng.uniform(-12, 12)) for degrees in (45, 135)]
    return [
        _line(middle - way * rng.uniform(least, most), middle + way * rng.uniform(least, most), rng)
        for way in ways
    ]


def _check(rng: Generator, least: float = 0.65, most: float = 1.1) -> list[Points]:
    foot = rng.uniform((-0.18, 0.12), (0.05, 0.34))
    start = foot + _toward(rng.uniform(115, 140)) * rng.uniform(0.3, 0.5)
    end = foot + _toward(rng.uniform(45, 68)) * rng.uniform(least, most)
    return [np.vstack([_line(start, foot, rng), _line(foot, end, rng)])]


def _round_check(rng: Generator) -> list[Points]:
    (path,) = _check(rng, 0.8, 1.5)
    return [cv2.blur(path, (1, 9), borderType=cv2.BORDER_REPLICATE)]


def _looped_cross(rng: Generator) -> list[Points]:
    one, other = _cross(rng, 0.5, 0.8)
    return [np.vstack([one, _line(one[-1], other[0], rng, 0.3), other])]


def _zigzag(rng: Generator, turns: int) -> list[Points]:
    reach = rng.uniform(0.42, 0.6)
    points = np.column_stack([np.linspace(-reach, reach, turns), (-1) ** np.arange(turns) * reach])
    way = _toward(rng.uniform(0, 180))
    return [(points + rng.normal(0, 0.04, points.shape)) @ np.array([way, way[::-1] * (-1, 1)])]


def _loops(rng: Generator) -> list[Points]:
    angles = np.linspace(0, 2 * np.pi * rng.uniform(3, 5), 120) + rng.uniform(0, 6)
    radii = np.linspace(rng.uniform(0.4, 0.6), 0.1, 120)[:, None]
    return [radii * np.column_stack([np.cos(angles), np.sin(angles)])]


def _ring(rng: Generator, across: float, width: float) -> list[Points]:
    angles = np.linspace(0, 2 * np.pi * rng.uniform(0.92, 1.1), 50) + rng.uniform(0, 6)
    radii = np.array([width, rng.uniform(0.8, 1.15)]) * np.linspace(0.95, 1.08, 50)[:, None]
    middle = rng.normal((across, 0), 0.08)
    return [middle + radii * np.column_stack([np.cos(angles), np.sin(angles)])]


def _through(rng: Generator, reach: float, bend: float) -> Points:
    middle, way = rng.uniform(-0.3, 0.3, 2), _toward(rng.uniform(0, 360))
    return _line(middle - way * reach, middle + way * reach * rng.uniform(0.1, 1), rng, bend)


def _stray_curve(rng: Generator) -> list[Points]:
    """A line of working that turns within the box."""
    turn, degrees = rng.uniform(-0.3, 0.3, 2), rng.uniform(0, 360)
    ends = [
        turn + _toward(degrees + each) * rng.uniform(2, 3) for each in (0, rng.uniform(30, 120))
    ]
    return [_line(turn, end, rng, 0.1) for end in ends]


_SHAPES: dict[Shape, Callable[[Generator], list[Points]]] = {
    "cross": _cross,
    "check": _check,
    "large cross": lambda rng: _cross(rng, 0.7, 1.1),
    "large check": lambda rng: _check(rng, 1.1, 1.9),
    "round check": _round_check,
    "left-handed check": lambda rng: [path * (-1, 1) for path in _check(rng, 0.7, 1.5)],
    "looped cross": _looped_cross,
    "slash": lambda rng: _cross(rng)[:1],
    "dot": lambda rng: [rng.uniform(-0.2, 0.2, 2) + rng.normal(0, 0.03, (4, 2))],
    "filled": lambda rng: _cross(rng) + _zigzag(rng, 18) + _zigzag(rng, 14),
    "scribbled": lambda rng: _cross(rng) + _zigzag(rng, int(rng.integers(5, 10))),
    "looped out": lambda rng: _check(rng) + _loops(rng),
    "struck out": lambda rng: [
        *_cross(rng),
        *(_line(np.array([-1, y]), np.array([1, y]), rng) for y in rng.normal((-0.15, 0.15), 0.04)),
    ],
    "circled box": lambda rng: _ring(rng, 0, rng.uniform(0.85, 1.2)),
    "circled label": lambda rng: _ring(rng, rng.uniform(1.6, 2.1), rng.uniform(0.9, 1.5)),
    "underlined label": lambda rng: [
        _line(rng.normal((0.8, 0.7), 0.05), rng.normal((3, 0.7), 0.05), rng)
    ],
    "check beside": lambda rng: [path - (1.3, 0) for path in _check(rng)],
    "stray line": lambda rng: [_through(rng, rng.uniform(1.5, 4), 0.08)],
    "stray curve": _stray_curve,
}
