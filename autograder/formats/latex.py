"""LaTeX that stands alone and compiles with pdflatex. Figures use pict2e: TikZ is far slower."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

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
    SYMBOL_SIZE,
    THIN,
    WORD_SIZE,
    Figure,
    Line,
    Point,
    Vertex,
    strokes,
)
from autograder.document.symbols import symbol
from autograder.document.tex import escape
from autograder.formats.shells import Shells

_WIDEST_FIGURE = 440
_WIDEST_ASIDE = 190
_UNBROKEN = 30


class _Tex(str):
    """Text that is already LaTeX."""


def source(template: str, overrides: Path | None, **context: Any) -> str:
    return _shells(overrides).render(template, **context)


@cache
def _shells(overrides: Path | None) -> Shells:
    return Shells(
        overrides,
        {"document": latex},
        finalize=lambda value: value if isinstance(value, _Tex) else escape(str(value)),
        # Braces are TeX's own.
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
    )


def latex(document: Document) -> str:
    pieces: list[str] = []
    aside = False
    for block in document:
        opens = isinstance(block, Figure) and block.small
        if aside and (opens or isinstance(block, Heading)):
            pieces.append(r"\end{beside}")
        aside = opens or (aside and not isinstance(block, Heading))
        pieces.append(_block(block))
    return _Tex("\n\n".join([*pieces, r"\end{beside}"] if aside else pieces))


def _block(block: Block) -> str:
    match block:
        case Paragraph(content):
            return _text(content)
        case Heading(content):
            return rf"\step{{{_text(content)}}}"
        case Equation(tex):
            return rf"\equationline{{{tex}}}"
        case Listing(code):
            lines = [escape(line).replace(" ", "~") for line in code.splitlines()]
            return "\n".join([rf"\codeline{{{line}}}" for line in lines])
        case Items(items, numbered):
            name = "enumerate" if numbered else "itemize"
            entries = "".join([f"\\item {_text(item)}\n" for item in items])
            return f"\\begin{{{name}}}\n{entries}\\end{{{name}}}"
        case Figure(small=True):
            return f"\\begin{{beside}}{{{_picture(block)}}}"
        case Figure() | Table():
            return _block(Row([block]))
        case Row(items):
            boxes = [_picture(item) if isinstance(item, Figure) else _table(item) for item in items]
            entries = "".join([f"\\exhibit{{{box}}}\n" for box in boxes])
            return f"\\begin{{exhibits}}\n{entries}\\end{{exhibits}}"


def _table(table: Table) -> str:
    header, *rows = [" & ".join(map(_text, row)) + " \\\\\n" for row in (table.header, *table.rows)]
    return (
        f"\\begin{{tabular}}{{{'c' * len(table.header)}}}\\toprule\n"
        f"{header}\\midrule\n{''.join(rows)}\\bottomrule\\end{{tabular}}"
    )


def _picture(figure: Figure) -> str:
    natural, widest = (0.7, _WIDEST_ASIDE) if figure.small else (0.85, _WIDEST_FIGURE)
    unit = min(natural / POINT, widest / figure.width)
    # TeX's y runs upward, so the picture hangs below its origin.
    lines = [f"\\begin{{graph}}{{{unit:.4f}}}{{{figure.width}}}{{{figure.height}}}"]
    lines += map(_line, figure.lines)
    lines.append(f"\\linethickness{{{THIN}\\unitlength}}")
    lines += map(_vertex, figure.vertices)
    drawn = "%\n".join([*lines, "\\end{graph}"])
    return f"\\captioned{{{drawn}}}{{{escape(figure.caption)}}}" if figure.caption else drawn


@lru_cache(maxsize=512)
def _vertex(vertex: Vertex) -> str:
    r, s = RADIUS, vertex.stretch
    if vertex.outline == "square":
        corners = _pairs(((-r - s, -r), (r + s, -r), (r + s, r), (-r - s, r)))
        filled, outline = f"\\polygon*{corners}", f"\\polygon{corners}"
    elif s:
        path = f"\\circlearc[1]{{{s}}}{{0}}{{{r}}}{{-90}}{{90}}"
        path += f"\\circlearc{{{-s}}}{{0}}{{{r}}}{{90}}{{270}}\\closepath"
        filled, outline = f"{path}\\fillpath", f"{path}\\strokepath"
    else:
        filled, outline = f"\\circle*{{{2 * r}}}", f"\\circle{{{2 * r}}}"
    drawn = f"\\shaded{{{filled}}}" * vertex.shaded + outline * (vertex.outline != "none")
    sign = symbol(vertex.name)
    size, name = (
        (SYMBOL_SIZE - 2 * POINT, f"${sign.tex}$") if sign else (WORD_SIZE, escape(vertex.name))
    )
    return f"\\put({vertex.x},{-vertex.y}){{{drawn}\\named{{{size}}}{{{name}}}}}"


@lru_cache(maxsize=512)
def _line(line: Line) -> str:
    thickness, shaft, head = strokes(line)
    arrow = f"\\polygon*{_pairs(head)}" if head else ""
    return f"\\linethickness{{{thickness}\\unitlength}}\\polyline{_pairs(shaft)}{arrow}"


def _pairs(points: tuple[Point, ...]) -> str:
    return "".join([f"({x},{-y})" for x, y in points])


def _text(text: Text) -> str:
    return "".join([_inline(inline) for inline in text])


def _inline(inline: Inline) -> str:
    match inline:
        case str():
            return escape(inline)
        case Formula(tex):
            # TeX does not break a formula at its commas, and a long list would overrun the line.
            breakable = tex.replace(", ", r",\allowbreak ") if len(tex) > _UNBROKEN else tex
            return f"${breakable}$"
        case Code(text):
            return rf"\texttt{{{escape(text)}}}"
        case Emphasis(content, strong):
            return rf"\{'textbf' if strong else 'emph'}{{{_text(content)}}}"
