"""A picture of a graph. Lengths are in points, from the top left corner."""

from functools import lru_cache
from math import dist

from msgspec import Struct

Point = tuple[float, float]

RADIUS = 13
ARROW_LENGTH = 8
ARROW_HALF_WIDTH = 3
THIN = 1.0
THICK = 2.8
SHADE = 190
"""The grey of an observed node, from 0 for black to 255 for white."""


class Vertex(Struct, frozen=True, array_like=True, gc=False):
    name: str
    x: int
    y: int
    shaded: bool = False


class Line(Struct, frozen=True, array_like=True, gc=False):
    """An edge, from the rim of one node to the rim of another."""

    points: tuple[Point, ...]
    arrow: bool
    marked: bool = False


class Figure(Struct, frozen=True, array_like=True, gc=False, tag="figure"):
    width: int
    height: int
    vertices: list[Vertex]
    lines: list[Line]
    description: str
    """All that the picture shows, in words."""
    small: bool = False
    """An aside to the text that follows, as in a worked solution."""


def toward(start: Point, target: Point, length: float) -> Point:
    share = length / dist(start, target)
    return (
        round(start[0] + (target[0] - start[0]) * share, 1),
        round(start[1] + (target[1] - start[1]) * share, 1),
    )


@lru_cache(maxsize=512)
def strokes(line: Line) -> tuple[float, tuple[Point, ...], tuple[Point, ...]]:
    """The thickness, the points of the shaft and the corners of the arrowhead, if there is one."""
    thickness, grown = (THICK, 1.35) if line.marked else (THIN, 1.0)
    if not line.arrow:
        return thickness, line.points, ()
    *shaft, tip = line.points
    while len(shaft) > 1 and dist(shaft[-1], tip) < ARROW_LENGTH * grown:
        shaft.pop()
    x, y = toward(tip, shaft[-1], ARROW_LENGTH * grown)
    spread = ARROW_HALF_WIDTH / ARROW_LENGTH
    dx, dy = (tip[1] - y) * spread, (x - tip[0]) * spread
    head = (tip, (round(x + dx, 1), round(y + dy, 1)), (round(x - dx, 1), round(y - dy, 1)))
    return thickness, (*shaft, toward((x, y), tip, 1)), head
