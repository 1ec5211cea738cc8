"""Every student's score on every assignment that has been generated."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from autograder.errors import InputError
from autograder.exact import exact_sum
from autograder.lms.roster import Student
from autograder.workflow.course.folder import Assignment, CourseFolder, Location
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.results.grade import mark_class
from autograder.workflow.results.missing import check_all_files_are_used, may_still_come
from autograder.workflow.results.saved import Row, as_cell, write_csv
from autograder.workflow.results.state import AssignmentState, opened

_WHO = ("student", "name", "email")
_TOTALS = ("total", "max", "percent", "missing", "excused", "review")


class Entry(NamedTuple):
    status: str
    score: Fraction
    max: Fraction


class Gradebook(NamedTuple):
    path: Path
    assignments: list[str]
    students: int
    unsettled: int
    """Students with work that is missing or in review, who have no percentage."""
    unmatched: int
    """Files that may be someone's missing work."""
    open_in: dict[str, int]
    """For each assignment that keeps anyone from a percentage, how many."""
    without_file: list[str]
    """The assignments whose file is gone, and which still count."""


def gradebook(
    course: CourseFolder,
    out: Location | None = None,
    *,
    missing_as_zero: bool = False,
    workers: Workers = ONE_PROCESS,
) -> Gradebook:
    """Brings every assignment's results up to date, and writes them as one CSV file."""
    assignments = course.writable().generated()
    if not assignments:
        raise InputError(
            f"Nothing in {course.root} has been generated. Run `autograder generate ASSIGNMENT` "
            "first."
        )
    roster, names = list[Student](), [assignment.name for assignment in assignments]
    found = [_column(assignment, roster, missing_as_zero, workers) for assignment in assignments]
    columns, unmatched = zip(*found, strict=True)
    path = Path(out) if out else course.output(course.root / "results" / "gradebook.csv")
    entries = list(zip(*columns, strict=True))
    write_csv(path, _lines(names, roster, entries))
    unsettled = sum(not _is_settled(own) for own in entries)
    counts = [sum(not _is_settled([entry]) for entry in column) for column in columns]
    open_in = {name: count for name, count in zip(names, counts, strict=True) if count}
    without_file = [assignment.name for assignment in assignments if not assignment.file.exists()]
    return Gradebook(path, names, len(roster), unsettled, sum(unmatched), open_in, without_file)


def _column(
    assignment: Assignment, roster: list[Student], missing_as_zero: bool, workers: Workers
) -> tuple[list[Entry], int]:
    """The first column fills in the roster, and the others have to agree with it."""
    with opened(assignment, workers) as state:
        roster += [] if roster else state.students
        if state.students != roster:
            raise InputError("roster.csv changed while it was in use. Run the command again.")
        summary = mark_class(state)
    if missing_as_zero:
        check_all_files_are_used(state, summary)
    # With no work from anyone, it has not been held yet.
    gives_zeros = missing_as_zero and any(row.has_work for row in summary.rows)
    return [_entry(state, row, gives_zeros) for row in summary.rows], len(summary.unmatched)


def _entry(state: AssignmentState, row: Row, missing_as_zero: bool) -> Entry:
    # A student who joined after it was generated has had no questions.
    was_asked = row.variant or state.record.revision.has_versions
    is_zero = missing_as_zero and row.status == "missing" and was_asked
    if is_zero and not may_still_come(state, row.student):
        return Entry("graded", Fraction(0), row.max)
    return Entry(row.status, row.score, row.max)


def _is_settled(entries: Sequence[Entry]) -> bool:
    return all(entry.status in ("graded", "excused") for entry in entries)


def _lines(
    names: Sequence[str], roster: Sequence[Student], entries: Sequence[Sequence[Entry]]
) -> Iterator[list[str]]:
    headings = [f"{name} (assignment)" if name in _WHO + _TOTALS else name for name in names]
    yield [*_WHO, *headings, *_TOTALS]
    for student, own in zip(roster, entries, strict=True):
        graded = [entry for entry in own if entry.status == "graded"]
        score, most = exact_sum([e.score for e in graded]), exact_sum([e.max for e in graded])
        yield [
            *(student.id, student.name, student.email),
            *[as_cell(e.score) if e.status == "graded" else e.status for e in own],
            *((as_cell(score), as_cell(most)) if graded else ("", "")),
            as_cell(Fraction(100 * score, most)) if most and _is_settled(own) else "",
            *[str(sum(entry.status == status for entry in own)) for status in _TOTALS[3:]],
        ]
