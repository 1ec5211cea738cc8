"""Estimates, in points, of the room that a document takes in LaTeX."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from autograder.document import (
    Block,
    Document,
    Emphasis,
    Equation,
    Formula,
    Heading,
    Items,
    Listing,
    Paragraph,
    Row,
    Table,
    Text,
)
from autograder.document.figure import POINT, Figure

WIDTH = 500
"""Of the text, as templates/page.tex sets it."""
LINE = 13.6
_CHARACTER, _GAP = 5.0, 5
_WIDEST_FIGURE = 440
_WIDEST_ASIDE = 190
_TALLEST_FIGURE = 560
_USUAL_FIGURE = 112
"""A taller one is drawn a little smaller."""
_TALLEST_GRID = 400
"""No page break can part a grid."""
_MARKUP = re.compile(r"\\(?:text|math\w+|left|right|[,;!])|(?<=\\[a-zA-Z])[a-zA-Z]+|[\\{}_^ ]")


class Grid(NamedTuple):
    """Tables or graphs that take several lines, in columns."""

    beside: Sequence[Figure | Table]
    """The graph to the left of its tables, if there is one."""
    lines: list[Sequence[Figure | Table]]
    height: float


def figure_unit(figure: Figure) -> float:
    """The points on paper for one unit of the figure."""
    natural, widest = (0.7, _WIDEST_ASIDE) if figure.small else (0.85, _WIDEST_FIGURE)
    compact = max(0.7 / POINT, _USUAL_FIGURE / figure.height)
    return min(natural / POINT, compact, widest / figure.width, _TALLEST_FIGURE / figure.height)


def height_of(document: Document, width: float, indent: float = 0) -> float:
    """`indent` is taken from the first line."""
    height = beside = 0.0
    for block in document:
        if isinstance(block, Figure) and block.small:
            aside, tall = size_of(block)
            width, beside = width - aside, height + tall
        else:
            height += _block(block, max(width, 100), indent) + _GAP
            indent = 0
    return max(height, beside)


def _block(block: Block, width: float, indent: float = 0) -> float:
    match block:
        case Paragraph(content) | Heading(content):
            return LINE * ceil((indent + _width(content)) / width)
        case Equation(tex):
            return LINE * (1 + min(tex.count("\\\\"), 4) + ("frac" in tex))
        case Listing(code):
            return 11 * len(code.splitlines())
        case Items(items):
            return sum(2 + LINE * ceil(_width(item) / (width - 15)) for item in items)
        case Figure() | Table():
            return _block(Row([block]), width)
        case Row(items):
            grid = grid_for(items, width)
            return grid.height if grid else _flowing(list(map(size_of, items)), width)


def _flowing(sizes: Sequence[tuple[float, float]], width: float) -> float:
    """The height of exhibits that fill one line after another."""
    lines, left = list[float](), 0.0
    for wide, tall in sizes:
        if wide > left:
            lines, left = [*lines, 0], width
        lines[-1], left = max(lines[-1], tall + 8), left - wide
    return sum(lines)


def grid_for(exhibits: Sequence[Figure | Table], width: float) -> Grid | None:
    """None if they fit on one line, or if columns would waste room."""
    if len(exhibits) < 3 or len(set(map(type, exhibits[1:]))) > 1:
        return None
    sizes = list(map(size_of, exhibits))
    if sum(wide for wide, _ in sizes) <= width:
        return None
    first = int(type(exhibits[0]) is not type(exhibits[1]))
    aside, least = sizes[0] if first else (0, 0)
    count = len(exhibits) - first
    for lines in range(2, count + 1):
        columns = ceil(count / lines)
        across = [max(sizes[first + column :: columns])[0] for column in range(columns)]
        if aside + sum(across) > width:
            continue
        starts = range(first, len(exhibits), columns)
        down = sum(max(tall for _, tall in sizes[n : n + columns]) + 8 for n in starts)
        height = max(down, least + 8)
        if height > min(_flowing(sizes, width) + 2 * LINE, _TALLEST_GRID):
            return None
        return Grid(exhibits[:first], [exhibits[n : n + columns] for n in starts], height)
    return None


def size_of(exhibit: Figure | Table) -> tuple[float, float]:
    if isinstance(exhibit, Figure):
        unit = figure_unit(exhibit)
        return exhibit.width * unit + 10, exhibit.height * unit + 15 * bool(exhibit.caption)
    columns = zip(exhibit.header, *exhibit.rows, strict=False)
    height = 12 * len(exhibit.rows) + 24 + 15 * bool(exhibit.caption)
    return sum(12 + max(map(_width, cells)) for cells in columns) + 10, height


def _width(text: Text) -> float:
    width = 0.0
    for inline in text:
        if isinstance(inline, Emphasis):
            width += _width(inline.content)
        elif isinstance(inline, Formula):
            width += _formula_width(inline.tex)
        else:
            width += _CHARACTER * len(inline if isinstance(inline, str) else inline.text)
    return width


@lru_cache(maxsize=4096)
def _formula_width(tex: str) -> float:
    return 1.2 * _CHARACTER * len(_MARKUP.sub("", tex))
