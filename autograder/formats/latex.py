"""LaTeX that stands alone and compiles with pdflatex. Figures are PDF paths: TikZ is slow."""

import re
from collections.abc import Sequence
from contextvars import ContextVar
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any
from unicodedata import normalize

from jinja2 import pass_context
from jinja2.runtime import Context

from autograder.answers.boxes import tick_values
from autograder.document import (
    Block,
    Code,
    Document,
    Emphasis,
    Equation,
    Formula,
    Heading,
    Inline,
    Items,
    Listing,
    Paragraph,
    Row,
    Table,
    Text,
)
from autograder.document.figure import (
    POINT,
    RADIUS,
    SHADE,
    SYMBOL_SIZE,
    WORD_SIZE,
    Figure,
    Line,
    Point,
    Vertex,
    strokes,
)
from autograder.document.symbols import symbol
from autograder.document.tex import escape
from autograder.formats.letters import with_letters
from autograder.formats.mathematics import check_formula
from autograder.formats.sizes import WIDTH, Grid, figure_unit, grid_for
from autograder.formats.templates import Templates
from autograder.paper import BAND

_UNBROKEN = 30
_BEZIER_ARC = 0.5523
_LONG_WORD = re.compile(r"(?<=\S{22})(?=\S{3})")
_BEGINNING = re.compile(r"^[ \t]*\\begin\{document\}", re.MULTILINE)
_FOOTER_LEFT = 104
_overrides: ContextVar[Path | None] = ContextVar("overrides", default=None)


class _Tex(str):
    """Text that is already LaTeX."""


def source(template: str, overrides: Path | None, **context: Any) -> str:
    _overrides.set(overrides)
    return with_letters(_templates(overrides).render(template, **context), overrides)


def exam_source(template: str, overrides: Path | None, **context: Any) -> str:
    """Of what students write on. It records its boxes, even if the template is the course's own."""
    recording = _templates(overrides).render("boxes.tex")
    text = source(template, overrides, **context)
    return _BEGINNING.sub(lambda beginning: recording + beginning[0], text, count=1)


@cache
def _templates(overrides: Path | None) -> Templates:
    return Templates(
        overrides,
        {"document": _document, "node": _node, "tick_values": tick_values},
        {"shade": f"{SHADE / 255:.3f}", "band": BAND, "footer_left": _FOOTER_LEFT},
        finalize=lambda value: value if isinstance(value, _Tex) else _plain(str(value)),
        # Braces are TeX's own.
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
    )


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    """A name, title or answer. It can be broken, however long its words are."""
    return r"\allowbreak{}".join(map(escape, _LONG_WORD.split(normalize("NFC", text))))


def _node(name: str) -> str:
    return _Tex(f"${sign.tex}$" if (sign := symbol(name)) else escape(name))


@pass_context
def _document(context: Context, document: Document) -> str:
    return latex(document, is_large=bool(context.get("large")))


def check_printable(document: Document, overrides: Path | None) -> None:
    _overrides.set(overrides)
    latex(document)


def latex(document: Document, is_large: bool = False) -> str:
    pieces: list[str] = []
    aside = False
    for block in document:
        opens = isinstance(block, Figure) and block.small
        if aside and (opens or isinstance(block, Heading)):
            pieces.append(r"\end{beside}")
        aside = opens or (aside and not isinstance(block, Heading))
        grid = grid_for(block.items, WIDTH) if isinstance(block, Row) and not is_large else None
        pieces.append(_grid(grid) if grid else _block(block))
    return _Tex("\n\n".join([*pieces, r"\end{beside}"] if aside else pieces))


def _block(block: Block) -> str:
    match block:
        case Paragraph(content):
            return _text(content)
        case Heading(content):
            return rf"\step{{{_text(content)}}}"
        case Equation(tex):
            check_formula(tex, _overrides.get())
            return rf"\equationline{{{tex}}}"
        case Listing(code):
            lines = [escape(line).replace(" ", "\\ ") for line in code.splitlines()]
            return "\n".join([r"\smallskip", *[rf"\codeline{{{line}}}" for line in lines]])
        case Items(items, numbered):
            name = "enumerate" if numbered else "itemize"
            entries = "".join([f"\\item {_text(item)}\n" for item in items])
            return f"\\begin{{{name}}}\n{entries}\\end{{{name}}}"
        case Figure(small=True):
            return f"\\begin{{beside}}{{{_exhibit(block, block.caption)}}}"
        case Figure() | Table():
            return _block(Row([block]))
        case Row(items):
            return f"\\begin{{exhibits}}\n{_level(items)}\\end{{exhibits}}"


def _level(exhibits: Sequence[Figure | Table], between: str = "") -> str:
    """An empty line keeps what has no caption level with what has one."""
    blank = " " if any(exhibit.caption for exhibit in exhibits) else ""
    return between.join([f"\\exhibit{{{_exhibit(e, e.caption or blank)}}}\n" for e in exhibits])


def _grid(grid: Grid) -> str:
    cell = r"\hfil#\unskip\hfil" if isinstance(grid.lines[0][0], Figure) else r"#\hfil"
    lines = "".join([f"{_level(line, '&')}\\cr\n" for line in grid.lines])
    whole = f"{_level(grid.beside)}\\vtop{{\\kern0pt\\halign{{&{cell}\\cr\n{lines}}}}}"
    return f"\\begin{{exhibits}}\n\\fitted{{{whole}}}\n\\end{{exhibits}}"


def _exhibit(exhibit: Figure | Table, caption: str) -> str:
    box = _picture(exhibit) if isinstance(exhibit, Figure) else _table(exhibit)
    return f"\\captioned{{{box}}}{{{escape(caption)}}}" if caption else box


def _table(table: Table) -> str:
    header, *rows = [" & ".join(map(_text, row)) + " \\\\\n" for row in (table.header, *table.rows)]
    return (
        f"\\begin{{tabular}}{{{'c' * len(table.header)}}}\\toprule\n"
        f"{header}\\midrule\n{''.join(rows)}\\bottomrule\\end{{tabular}}"
    )


def _picture(figure: Figure) -> str:
    unit = figure_unit(figure)
    # TeX's y runs upward, so the picture hangs below its origin.
    lines = [f"\\begin{{graph}}{{{unit:.4f}}}{{{figure.width}}}{{{figure.height}}}"]
    lines += map(_line, figure.lines)
    for size, vertices in groupby(figure.vertices, _label_size):
        lines += [f"\\labelsize{{{size}}}", *map(_vertex, vertices)]
    return "%\n".join([*lines, "\\end{graph}"])


def _label_size(vertex: Vertex) -> int:
    return SYMBOL_SIZE - 2 * POINT if symbol(vertex.name) else WORD_SIZE


@lru_cache(maxsize=4096)
def _vertex(vertex: Vertex) -> str:
    r, s = RADIUS, vertex.stretch
    if vertex.outline == "square":
        path = f"{-r - s} {-r} {2 * (r + s)} {2 * r} re"
    else:
        path = _stadium(s) if s else "\\disc"
    style = "bare" if vertex.outline == "none" else "shaded" if vertex.shaded else "plain"
    return f"\\vertex\\{style}node({vertex.x},{-vertex.y}){{{path}}}{{{_node(vertex.name)}}}"


def _stadium(s: int) -> str:
    """Two half circles, each `s` from the centre."""
    r, k = RADIUS, round(RADIUS * _BEZIER_ARC)
    right = f"{s} {-r} m {s + k} {-r} {s + r} {-k} {s + r} 0 c {s + r} {k} {s + k} {r} {s} {r} c"
    left = f"{-s - k} {r} {-s - r} {k} {-s - r} 0 c {-s - r} {-k} {-s - k} {-r} {-s} {-r} c"
    return f"{right} {-s} {r} l {left}"


@lru_cache(maxsize=4096)
def _line(line: Line) -> str:
    thickness, shaft, head = strokes(line)
    return f"\\edge{{{thickness}}}{{{_path(shaft)}}}" + f"\\arrowhead{{{_path(head)}}}" * bool(head)


def _path(points: tuple[Point, ...]) -> str:
    return " ".join([f"{x} {-y} {'l' if n else 'm'}" for n, (x, y) in enumerate(points)])


def _text(text: Text) -> str:
    return "".join([_inline(inline) for inline in text])


def _inline(inline: Inline) -> str:
    match inline:
        case str():
            return escape(inline)
        case Formula(tex):
            check_formula(tex, _overrides.get())
            # TeX does not break a formula at its commas, and a long list would overrun the line.
            breakable = tex.replace(", ", r",\allowbreak ") if len(tex) > _UNBROKEN else tex
            return f"${breakable}$"
        case Code(text):
            return rf"\texttt{{{escape(text)}}}"
        case Emphasis(content, strong):
            return rf"\{'textbf' if strong else 'emph'}{{{_text(content)}}}"
