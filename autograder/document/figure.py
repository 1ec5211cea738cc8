"""A picture of a graph. Lengths are whole tenths of a point, from the top left corner."""

from itertools import pairwise
from math import dist

from msgspec import Struct

Point = tuple[int, int]

POINT = 10
RADIUS = 13 * POINT
THIN = POINT
THICK = 28
SHADE = 190
"""The grey of an observed node, from 0 for black to 255 for white."""

_DASH = 3 * POINT
_ARROW_LENGTH = {THIN: 8 * POINT, THICK: 11 * POINT}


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
    caption: str = ""


def toward(start: Point, target: Point, length: int) -> Point:
    (x, y), share = start, length / dist(start, target)
    return round(x + (target[0] - x) * share), round(y + (target[1] - y) * share)


def dashes(line: Line) -> list[Line]:
    """Short lines along the line. The last has room for its arrowhead."""
    marks = [line.points[0]]
    for start, end in pairwise(line.points):
        steps = max(1, round(dist(start, end) / _DASH))
        marks += [toward(start, end, round(dist(start, end) * n / steps)) for n in range(1, steps)]
        marks.append(end)
    tail = marks[-5:] if line.arrow else marks[-2:]
    pieces = list(pairwise(marks[: len(marks) - len(tail)]))[::2]
    return [
        *[Line(piece, False, line.marked) for piece in pieces],
        Line((tail[0], tail[-1]), line.arrow, line.marked),
    ]


def strokes(line: Line) -> tuple[int, tuple[Point, ...], tuple[Point, ...]]:
    """The thickness, the points of the shaft and the corners of the arrowhead, if there is one."""
    thickness = THICK if line.marked else THIN
    if not line.arrow:
        return thickness, line.points, ()
    *shaft, tip = line.points
    while len(shaft) > 1 and dist(shaft[-1], tip) < _ARROW_LENGTH[thickness]:
        shaft.pop()
    x, y = toward(tip, shaft[-1], _ARROW_LENGTH[thickness])
    dx, dy = tip[0] - x, tip[1] - y
    wide, high = dy * 3 // 8, dx * 3 // 8
    head = (tip, (x + wide, y - high), (x - wide, y + high))
    return thickness, (*shaft, (x + dx // 8, y + dy // 8)), head
