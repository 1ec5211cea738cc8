"""A figure as inline SVG."""

from functools import lru_cache
from html import escape

from autograder.document.figure import POINT, RADIUS, SHADE, Figure, Line, Point, Vertex, strokes
from autograder.document.symbols import symbol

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
    x, y, reach = vertex.x, vertex.y, RADIUS + vertex.stretch
    outline = (
        f'<rect x="{x - reach}" y="{y - RADIUS}" width="{2 * reach}" height="{2 * RADIUS}" '
        f'rx="{RADIUS * (vertex.outline == "round")}" fill="{fill}"/>'
    ) * (vertex.outline != "none")
    if not (sign := symbol(vertex.name)):
        words = escape(vertex.name)
        return f'{outline}<text class="word" x="{x}" y="{y + 4 * POINT}">{words}</text>'
    index = f'<tspan dy="{3 * POINT}">{sign.subscript}</tspan>' if sign.subscript else ""
    return (
        f'{outline}<text x="{x}" y="{y + (4 if index else 5) * POINT}">{sign.letter}{index}</text>'
    )
