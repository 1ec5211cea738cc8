"""Filling in one column of an instructor's own grade export."""

import re
from collections.abc import Callable, Sequence, Set
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from autograder.errors import InputError, unknown
from autograder.exact import trimmed
from autograder.lms import moodle
from autograder.lms.exports import Column, Export, number
from autograder.lms.identity import Identity
from autograder.lms.roster import normal_id
from autograder.lms.systems import read_export

SYSTEMS = ("canvas", "moodle", "blackboard", "brightspace")

_NO_GRADE = ("", "-")


class MaximumError(InputError):
    """It is in doubt what the column is out of."""


class Grade(NamedTuple):
    score: Fraction
    out_of: Fraction
    excused: bool = False
    missing: bool = False
    """A zero for missing work, which goes only into an empty cell."""


class Filled(NamedTuple):
    content: bytes
    suffix: str
    column: str
    out_of: Fraction | None
    """The maximum that scores were scaled to, if there is one."""
    changed: int
    """How many students' cells differ from the export's."""
    replaced: list[Identity]
    """Those who had another score."""
    kept: list[Identity]
    """Those who have a score, but a cell that none replaces."""
    not_zeroed: list[Identity]
    """Those whose work is missing, but whose cell holds a grade."""
    is_new: bool
    """Whether the column was added."""


def fill_in(
    system: str,
    path: Path,
    *,
    titles: Sequence[str],
    column: str | None,
    grade_of: Callable[[Identity], Grade | None],
    printed_points: Set[Fraction],
    out_of: Fraction | None = None,
    other_columns: bool = True,
) -> Filled:
    """`printed_points` are the handouts' totals, and `out_of` the maximum that staff state.

    Without `other_columns`, only the grade column and those that identify a student are written.
    """
    export = _read(system, path)
    table = export.table
    target = _choose(export, titles, column)
    graded = [
        (row, grade) for row in export.students() if (grade := grade_of(export.identity(row)))
    ]
    maxima = {grade.out_of for _, grade in graded if not grade.excused}
    fresh: dict[int, str] = {}
    if target:
        position = target.position
        heading = table.header.cells[position]
        if out_of and target.out_of and out_of != target.out_of:
            raise MaximumError(
                f"{table.name} says that {heading!r} is out of {trimmed(target.out_of)}, not "
                f"{trimmed(out_of)}. Leave out --out-of, or export the grades again."
            )
        out_of = target.out_of or out_of
    else:
        points = max((grade.out_of for _, grade in graded), default=None)
        out_of = export.new_maximum(out_of, points) or None
        title = column or next(filter(None, titles), "Grade")
        position, fresh = export.new_column(title, trimmed(out_of, 5) if out_of else "")
        heading = fresh[table.header.line]
    if maxima and not out_of and (doubt := _why_not_as_is(export, target, maxima, printed_points)):
        raise MaximumError(
            f"{table.name} does not say what {heading!r} is out of, and {doubt}. Look up its "
            f"maximum in {system.title()}, and state it with --out-of N."
        )
    point = _decimal_mark(export)
    cells, replaced, kept, not_zeroed = {}, [], [], []
    for row, grade in graded:
        old = row.cells[position] if target else ""
        new = export.excused if grade.excused else _score(grade, out_of)
        if not new or (number(new) is not None and number(new) == number(old)):
            continue
        if old.upper() in export.kept:
            if not grade.excused:
                kept.append(export.identity(row))
        elif grade.missing and old not in _NO_GRADE:
            not_zeroed.append(export.identity(row))
        else:
            cells[row.line] = new.replace(".", point)
            if number(old) is not None:
                replaced.append(export.identity(row))
    drop: Set[int] = set()
    if not other_columns:
        needed = export.identifying_columns() | {target.position if target else None}
        drop = set(range(table.header.width)) - needed
    content = table.with_cells(position, fresh | cells, insert=not target, drop=drop)
    suffix = path.suffix or ".csv"
    return Filled(
        content, suffix, heading, out_of, len(cells), replaced, kept, not_zeroed, is_new=not target
    )


def _why_not_as_is(
    export: Export, column: Column | None, maxima: Set[Fraction], printed_points: Set[Fraction]
) -> str:
    """A column with no known maximum is taken to be worth the points on the handouts."""
    if len(maxima | printed_points) > 1:
        return f"scores are out of {_either(maxima)} while handouts say {_either(printed_points)}"
    cells = [row.cells[column.position] for row in export.students()] if column else []
    highest = max(filter(None, map(number, cells)), default=Fraction(0))
    # Scores in a file are rounded.
    if highest > max(maxima) + Fraction(1, 100):
        return f"it holds {trimmed(highest)} while scores are out of {_either(maxima)}"
    return ""


def _either(points: Set[Fraction]) -> str:
    return " or ".join(map(trimmed, sorted(points)))


def _read(system: str, path: Path) -> Export:
    if system not in SYSTEMS:
        raise InputError(unknown("learning system", system, SYSTEMS))
    export = read_export(path)
    remedy = f"Export the grades from {system.title()} and give that file."
    if not export:
        raise InputError(f"{path} is not a grade export from {system.title()}. {remedy}")
    if export.system != system:
        raise InputError(f"{path} is from {export.system.title()}, not {system.title()}. {remedy}")
    if not export.students():
        raise InputError(f"{path} lists no student. {remedy}")
    return export


def _choose(export: Export, titles: Sequence[str], named: str | None) -> Column | None:
    """The column to fill in, or None if the file has no grade column."""
    columns, header, name = export.grade_columns(), export.table.header.cells, export.table.name
    if not columns:
        return None
    wanted = {comparable(title) for title in ([named] if named else titles)}
    matches = [c for c in columns if header[c.position] == named]
    matches = matches or [c for c in columns if not wanted.isdisjoint(_spellings(export, c))]
    if isinstance(export, moodle.Worksheet) and not named:
        matches = columns
    if len(usable := [c for c in matches if not c.shows]) == 1:
        return usable[0]
    if matches and not usable:
        raise InputError(
            f"{name}: the column {header[matches[0].position]!r} holds {matches[0].shows}, not "
            f"points. Have {export.system.title()} show points there, and export it again."
        )
    sought = " or ".join(map(repr, dict.fromkeys([named] if named else titles)))
    listed = ", ".join(repr(header[c.position]) for c in columns if not c.shows) or "none"
    raise InputError(
        f"{name} has {'several grade columns' if matches else 'no grade column'} for {sought}. "
        f"Name one with --column. Its grade columns are: {listed}."
    )


def _spellings(export: Export, column: Column) -> list[str]:
    """Moodle puts the kind of activity first, as in `Assignment: HW1`."""
    short = column.title.partition(": ")[2] if export.system == "moodle" else ""
    heading = export.table.header.cells[column.position]
    return [comparable(title) for title in (heading, column.title, short) if title]


def comparable(title: str) -> str:
    """Without case or spaces, but `HW 1 0` stays apart from `HW10`."""
    return re.sub(r"(?<!\d) | (?!\d)", "", re.sub(r"[\s_-]+", " ", normal_id(title).casefold()))


def _score(grade: Grade, out_of: Fraction | None) -> str:
    score = Fraction(grade.score)
    if not (out_of and grade.out_of):
        return trimmed(score)
    scaled = score * out_of / grade.out_of
    # Moodle skips a grade that rounding has lifted over the maximum.
    return trimmed(scaled, 5 if scaled <= out_of < Fraction(trimmed(scaled)) else 2)


def _decimal_mark(export: Export) -> str:
    """That of the first decimal among the grades and their maxima. 1,000 might be either."""
    start = min((column.position for column in export.grade_columns()), default=0)
    for row in export.table.rows:
        for cell in row.cells[start:] if start else ():
            if found := re.fullmatch(r"-?\d+(?:[.,]\d{3})*([.,])(?!\d{3}$)\d+", cell):
                return found[1]
    return "."
