"""Graphs whose nodes have their places already: time slices, pixels, plates and trees."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from math import dist

from autograder.document.figure import POINT, RADIUS, Point, Vertex, spine
from autograder.document.layout import Layout, Pairs, Route, flattened, framed, is_clear

STEP = 54 * POINT
"""From one column or row to the next."""

_PADDING = 7 * POINT
_LABEL_ROOM = 7 * POINT


@lru_cache(maxsize=256)
def on_grid(vertices: tuple[Vertex, ...], edges: Pairs, corners: tuple[Point, ...]) -> Layout:
    """An edge is straight, or bends as little as it must to pass the nodes in its way."""
    centres = [(vertex.x, vertex.y) for vertex in vertices]
    spines = [spine((vertex.x, vertex.y), vertex.stretch) for vertex in vertices]
    routes = []
    for edge in edges:
        start, end = centres[edge[0]], centres[edge[1]]
        bent = (_bent(start, end, side * n * RADIUS // 2) for n in range(12) for side in (1, -1))
        routes.append(next((r for r in bent if is_clear(r, edge, spines)), (start, end)))
    return framed(vertices, edges, routes, corners)


def _bent(start: Point, end: Point, bulge: int) -> Route:
    if not bulge:
        return start, end
    dx, dy, share = end[0] - start[0], end[1] - start[1], bulge / dist(start, end)
    controls = [
        (round(start[0] + dx * t + dy * share), round(start[1] + dy * t - dx * share))
        for t in (0.25, 0.75)
    ]
    return start, *flattened([start, *controls, end], pieces=16)


def plate(members: Collection[Vertex], plates_inside: int) -> Sequence[Point]:
    """The top left and bottom right corners of a box around the nodes, with room for a label."""
    padding = RADIUS + _PADDING * (1 + plates_inside)
    far = padding + _LABEL_ROOM * (1 + plates_inside)
    return (
        (min(v.x - v.stretch for v in members) - padding, min(v.y for v in members) - padding),
        (max(v.x + v.stretch for v in members) + far, max(v.y for v in members) + far),
    )
