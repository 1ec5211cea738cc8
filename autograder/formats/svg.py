"""A figure as inline SVG."""

from functools import lru_cache
from html import escape

from autograder.document.figure import (
    POINT,
    RADIUS,
    SHADE,
    SUBSCRIPT_SIZE,
    SYMBOL_SIZE,
    Figure,
    Line,
    Point,
    Vertex,
    strokes,
)
from autograder.document.symbols import Symbol, symbol

_PIXELS_PER_POINT = {False: 1.3, True: 0.95}


def svg(figure: Figure, label: str = "") -> str:
    """Without a label, a screen reader gets the whole description."""
    width = round(figure.width / POINT * _PIXELS_PER_POINT[figure.small])
    return (
        f'<svg class="graph" role="img" aria-label="{escape(label or figure.description)}" '
        f'width="{width}" viewBox="0 0 {figure.width} {figure.height}">'
        f"{''.join(map(_line, figure.lines))}{''.join(map(_vertex, figure.vertices))}</svg>"
    )


def _points(points: tuple[Point, ...]) -> str:
    return " ".join([f"{x},{y}" for x, y in points])


@lru_cache(maxsize=4096)
def _line(line: Line) -> str:
    thickness, shaft, head = strokes(line)
    arrow = f'<polygon points="{_points(head)}"/>' if head else ""
    return f'<polyline points="{_points(shaft)}" stroke-width="{thickness}"/>{arrow}'


@lru_cache(maxsize=4096)
def _vertex(vertex: Vertex) -> str:
    fill = f"rgb({SHADE},{SHADE},{SHADE})" if vertex.shaded else "white"
    x, y, reach = vertex.x, vertex.y, RADIUS + vertex.stretch
    outline = (
        f'<rect x="{x - reach}" y="{y - RADIUS}" width="{2 * reach}" height="{2 * RADIUS}" '
        f'rx="{RADIUS * (vertex.outline == "round")}" fill="{fill}"/>'
    ) * (vertex.outline != "none")
    drop, label = _label(vertex.name, reach)
    return f'{outline}<text x="{x}" y="{y + drop}"{label}</text>'


@lru_cache(maxsize=1024)
def _label(name: str, reach: int) -> tuple[int, str]:
    """How far the baseline lies below the centre, and what follows the position in the tag."""
    if not (sign := symbol(name)):
        return 4 * POINT, f' class="word">{escape(name)}'
    index = f'<tspan dy="{3 * POINT}">{sign.subscript}</tspan>' if sign.subscript else ""
    fit = f' textLength="{_width(sign, reach)}" lengthAdjust="spacingAndGlyphs"' if index else ""
    return (3 if index else 5) * POINT, f"{fit}>{sign.letter}{index}"


def _width(sign: Symbol, reach: int) -> int:
    """About that of Times. A machine without it may have a far wider font, which is narrowed."""
    letter = _hundredths(sign.letter) * SYMBOL_SIZE
    subscript = sum(map(_hundredths, sign.subscript)) * SUBSCRIPT_SIZE
    return min((letter + subscript) // 100, 2 * reach - 7 * POINT)


def _hundredths(character: str) -> int:
    if character in "fijlrt":
        return 32
    return 85 if character in "MW" else 68 if character.isupper() or character in "mw" else 52
