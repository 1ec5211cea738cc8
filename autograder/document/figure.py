"""A picture of a graph. Lengths are whole tenths of a point, from the top left corner."""

from functools import lru_cache
from itertools import pairwise
from math import dist
from typing import Literal
from unicodedata import east_asian_width

from msgspec import Struct

from autograder.document.symbols import symbol

Point = tuple[int, int]

POINT = 10
RADIUS = 13 * POINT
THIN = POINT
THICK = 28
SHADE = 190
"""The grey of an observed node, from 0 for black to 255 for white."""

SYMBOL_SIZE = 14 * POINT
SUBSCRIPT_SIZE = 9 * POINT
WORD_SIZE = 11 * POINT

_DASH = 3 * POINT
_ARROW_LENGTH = {THIN: 8 * POINT, THICK: 11 * POINT}


class Vertex(Struct, frozen=True, array_like=True, gc=False):
    name: str
    x: int
    y: int
    shaded: bool = False
    stretch: int = 0
    """How far each half of the circle is pulled sideways, to make room for a long name."""
    outline: Literal["round", "square", "none"] = "round"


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


@lru_cache(maxsize=1024)
def stretch_for(name: str) -> int:
    """It is worked out without a font, so that it is the same on every machine."""
    if sign := symbol(name):
        return 4 * POINT * (len(sign.subscript) > 2)
    return max(0, sum(map(_hundredths_of_size, name)) * WORD_SIZE // 200 - RADIUS + 5 * POINT)


def _hundredths_of_size(character: str) -> int:
    """At least its width in the fonts that are used."""
    if character in "mwMW%@" or east_asian_width(character) in "WF":
        return 100
    return 42 if character in "fijlrtI .,-/()" else 76 if character.isupper() else 63


def spine(centre: Point, stretch: int) -> list[Point]:
    """The centres of circles that together cover a node."""
    if not stretch:
        return [centre]
    steps = -(-stretch // (RADIUS // 2))
    return [(centre[0] + stretch * n // (steps or 1), centre[1]) for n in range(-steps, steps + 1)]


def rim(vertex: Vertex, target: Point) -> Point:
    """Where a line to the target leaves the node."""
    x = min(max(target[0], vertex.x - vertex.stretch), vertex.x + vertex.stretch)
    start = ((x + vertex.x) // 2, vertex.y)
    dx, dy = target[0] - start[0], target[1] - start[1]
    if vertex.outline == "square":
        share = RADIUS / max(abs(dx), abs(dy))
    elif dy and abs(start[0] + dx * RADIUS / abs(dy) - vertex.x) < vertex.stretch:
        share = RADIUS / abs(dy)
    else:
        # It crosses the half circle at one end, whose centre lies this far ahead.
        ahead = vertex.stretch - abs(start[0] - vertex.x)
        along, length = ahead * abs(dx), dx * dx + dy * dy
        share = (along + (along**2 - length * (ahead**2 - RADIUS**2)) ** 0.5) / length
    return round(start[0] + dx * share), round(start[1] + dy * share)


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
