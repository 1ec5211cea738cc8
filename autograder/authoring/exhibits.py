"""The tables that wording can show."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from msgspec.structs import replace

from autograder.authoring.formulas import probability
from autograder.authoring.notation import as_tex
from autograder.document import Formula, Row, Table, Text
from autograder.document.figure import Figure
from autograder.document.symbols import symbol
from autograder.pgm import BayesianNetwork, Variable

Grid = Sequence[Sequence[object]]
"""A header, and then the rows."""

_PAGE = 450
"""In points, with some to spare, as widths are only estimated."""
_UNSEEN = re.compile(r"\\[a-z]*|[{}]")
_SIGN = re.compile(r" ?\\(?!text\{|frac)[A-Za-z]+ ?")


def table(
    header: Iterable[object], rows: Iterable[Iterable[object]], fit: bool = False, caption: str = ""
) -> Table | Row:
    """Every cell is set as mathematics. The caption is plain text, and stands above the table.

    With `fit`, a table that is wider than the page is turned on its side, or else cut into pieces.
    """
    grid = [list(line) for line in (header, *rows)]
    if not fit or _width(grid) <= _PAGE:
        return _table(grid, caption)
    if _width(turned := list(zip(*grid, strict=True))) <= _PAGE:
        return _table(turned, caption)
    first, *rest = _pieces([[n or "Row", *line] for n, line in enumerate(grid)], 1)
    continued = f"{caption} (continued)" if caption else ""
    return row(replace(first, caption=caption), *[replace(t, caption=continued) for t in rest])


def tables(network: BayesianNetwork, only: Mapping[str, str] | None = None) -> list[Table]:
    """Each node's conditional probability table. A node in `only` shows just that state."""
    in_symbols, shown = all(map(symbol, network.variables)), []
    for v in network.variables.values():
        states = [s for s in v.states if s == (only or {}).get(v.name, s)]
        lines = [
            [*parents.values(), *[entries[v.states.index(state)] for state in states]]
            for parents, entries in zip(network.assignments(v.parents), v.rows, strict=True)
        ]
        grid: Grid = [[*v.parents, *[probability({v.name: s}, v.parents) for s in states]], *lines]
        if in_symbols and _width(grid) <= _PAGE:
            shown.append(_table(grid))
        else:
            shown += _compact(v, states, lines)
    return shown


def _compact(variable: Variable, states: Sequence[str], lines: Grid) -> list[Table]:
    """The parents head their own columns, and only the first state has the variable's name."""
    parents = len(variable.parents)
    condition = Formula(r"\cdot") if parents else ()
    heads = [probability({variable.name: states[0]}, condition)]
    heads += [probability(state, condition) for state in states[1:]]
    first, *_ = _pieces([[*variable.parents, *heads], *lines], parents)
    end = len(first.header)
    if not (left := states[end - parents :]):
        return [first]
    return [first, *_compact(variable, left, [[*line[:parents], *line[end:]] for line in lines])]


def states_table(states: Mapping[str, int]) -> Table:
    if _width([["Variable", *states]]) > _PAGE:
        return Table([["Variable"], ["States"]], [_cells(*pair) for pair in states.items()])
    return Table([["Variable"], *_cells(*states)], [[["States"], *_cells(*states.values())]])


def _table(grid: Grid, caption: str = "") -> Table:
    return Table(_cells(*grid[0]), [_cells(*line) for line in grid[1:]], caption)


def _pieces(grid: Grid, repeated: int) -> list[Table]:
    """Tables that fit the page, each with the first `repeated` columns and some of the others."""
    for end in range(len(grid[0]), repeated, -1):
        if _width(piece := [line[:end] for line in grid]) <= _PAGE:
            break
    rest = [[*line[:repeated], *line[end:]] for line in grid]
    return [_table(piece), *(_pieces(rest, repeated) if end < len(grid[0]) else [])]


def _width(grid: Grid) -> float:
    return sum(12 + max(map(_points, map(as_tex, column))) for column in zip(*grid, strict=True))


@lru_cache(maxsize=4096)
def _points(tex: str) -> float:
    seen = _UNSEEN.sub("", _SIGN.sub("=0", tex.replace(r"\cdot", ".")))
    return sum(7.5 if c.isupper() or c in "mw=+<>…" else 3.5 if c in "ijl.,()" else 5 for c in seen)


def _cells(*values: object) -> list[Text]:
    return [[Formula(as_tex(value))] for value in values]


def row(*items: Figure | Table | Row) -> Row:
    return Row([one for item in items for one in (item.items if isinstance(item, Row) else [item])])
