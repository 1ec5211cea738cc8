"""A figure as inline SVG."""

from functools import lru_cache
from html import escape

from autograder.document.figure import POINT, RADIUS, SHADE, Figure, Line, Point, Vertex, strokes

_PIXELS_PER_POINT = {False: 1.3, True: 0.95}


def svg(figure: Figure) -> str:
    width = round(figure.width / POINT * _PIXELS_PER_POINT[figure.small])
    return (
        f'<svg class="graph" role="img" aria-label="{escape(figure.description)}" '
        f'width="{width}" viewBox="0 0 {figure.width} {figure.height}">'
        f"{''.join(map(_line, figure.lines))}{''.join(map(_vertex, figure.vertices))}</svg>"
    )


def _points(points: tuple[Point, ...]) -> str:
    return " ".join([f"{x},{y}" for x, y in points])


@lru_cache(maxsize=512)
def _line(line: Line) -> str:
    thickness, shaft, head = strokes(line)
    arrow = f'<polygon points="{_points(head)}"/>' if head else ""
    return f'<polyline points="{_points(shaft)}" stroke-width="{thickness}"/>{arrow}'


@lru_cache(maxsize=512)
def _vertex(vertex: Vertex) -> str:
    fill = f"rgb({SHADE},{SHADE},{SHADE})" if vertex.shaded else "white"
    return (
        f'<circle cx="{vertex.x}" cy="{vertex.y}" r="{RADIUS}" fill="{fill}"/>'
        f'<text x="{vertex.x}" y="{vertex.y + 5 * POINT}">{escape(vertex.name)}</text>'
    )
