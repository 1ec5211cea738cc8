"""Filling in one column of an instructor's own grade export."""

import re
from collections.abc import Callable, Sequence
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


class Grade(NamedTuple):
    score: Fraction
    out_of: Fraction
    excused: bool = False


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
    has_other_grades: bool
    """Whether it has further grade columns, which an upload carries back too."""


def fill_in(
    system: str,
    path: Path,
    *,
    titles: Sequence[str],
    column: str | None,
    grade_of: Callable[[Identity], Grade | None],
) -> Filled:
    export = _read(system, path)
    table = export.table
    target = _choose(export, titles, column)
    graded = [
        (row, grade) for row in export.students() if (grade := grade_of(export.identity(row)))
    ]
    fresh: dict[int, str] = {}
    if target:
        position, out_of = target.position, target.out_of or None
        heading = table.header.cells[position]
    else:
        out_of = max((grade.out_of for _, grade in graded), default=None) or None
        title = column or next(filter(None, titles), "Grade")
        position, fresh = export.new_column(title, trimmed(out_of, 5) if out_of else "")
        heading = fresh[table.header.line]
    point = _decimal_mark(export)
    cells, replaced, kept = {}, [], []
    for row, grade in graded:
        old = row.cells[position] if target else ""
        new = export.excused if grade.excused else _score(grade, out_of)
        same = number(new) is not None and number(new) == number(old)
        if old.upper() in export.kept:
            kept += [export.identity(row)] * (not grade.excused)
        elif new and not same:
            cells[row.line] = new.replace(".", point)
            replaced += [export.identity(row)] * (number(old) is not None)
    content = table.with_cells(position, fresh | cells, insert=not target)
    others = len(export.grade_columns()) > 1
    suffix = path.suffix or ".csv"
    return Filled(content, suffix, heading, out_of, len(cells), replaced, kept, others)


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
    wanted = {_comparable(title) for title in ([named] if named else titles)}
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
    return [_comparable(title) for title in (heading, column.title, short) if title]


def _comparable(title: str) -> str:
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
