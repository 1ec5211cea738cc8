"""The results folder: grades.csv, unmatched.csv, and each student's marks and feedback page."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from autograder.exact import trimmed
from autograder.files import file_name, write_atomically
from autograder.grading.marks import Result, Status, total, worth
from autograder.lms.roster import Student, normal_id
from autograder.question import FORMAT
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.stored import encode, load
from autograder.workflow.marking.matching import Unmatched

_COLUMNS = ("student", "name", "email", "variant", "status", "score", "max", "in_review")
_FORMULA = re.compile(r"^(?=\s*[-=+@])|^(?=[\t\r])")


class Row(Struct, gc=False, array_like=True):
    """A result without its marks."""

    student: str
    status: Status
    variant: str
    score: Fraction
    max: Fraction
    in_review: Fraction
    questions: list[Fraction]
    """The score on each. Empty if nothing was marked."""
    note: str
    late: bool
    penalty: Fraction
    feedback: dict[str, str]
    """The feedback's place in each system's archive for upload."""
    sandbox: str
    """The fingerprint of the one that was needed."""
    columns: tuple[int, ...] = ()
    """Each question's number now or, if it is gone, minus its number then. Empty if unchanged."""

    @classmethod
    def of(
        cls, result: Result, feedback: dict[str, str], sandbox: str, columns: Sequence[int] = ()
    ) -> "Row":
        pending = worth([mark for mark in result.marks if mark.status == "review"])
        questions = [total(marks) for _, marks in groupby(result.marks, lambda mark: mark.question)]
        standing = result.student, result.status, result.variant, result.score, result.max
        return cls(
            *standing,
            pending,
            questions,
            result.note,
            result.late,
            result.penalty,
            feedback,
            sandbox,
            tuple(columns),
        )

    @property
    def numbers(self) -> Sequence[int]:
        """The column of each of `questions`."""
        return self.columns or range(1, len(self.questions) + 1)


class Summary(NamedTuple):
    rows: list[Row]
    """In the roster's order."""
    unmatched: list[Unmatched]


class Grades(NamedTuple):
    students: list[Result]
    """In the roster's order."""
    unmatched: list[Unmatched]


class _Stored(Struct):
    format: Literal[1]
    result: Result


def save_result(assignment: Assignment, result: Result) -> None:
    write_atomically(assignment.marks(result.student), encode(_Stored(FORMAT, result)) + b"\n")


def load_result(assignment: Assignment, student: str) -> Result | None:
    path, remedy = (
        assignment.marks(student),
        f"Delete it, and run `autograder grade {assignment.name}`.",
    )
    return load(path, _Stored, remedy).result if path.exists() else None


def results_of(assignment: Assignment, summary: Summary) -> Iterator[Result]:
    """One at a time, as a large class's marks would not fit in memory."""
    return filter(None, (load_result(assignment, row.student) for row in summary.rows))


def load_grades(assignment: Assignment, summary: Summary) -> Grades:
    return Grades(list(results_of(assignment, summary)), summary.unmatched)


def save_summary(assignment: Assignment, summary: Summary, roster: Sequence[Student]) -> None:
    folder = assignment.folder("results")
    write_csv(folder / "grades.csv", _grade_rows(summary.rows, roster))
    unmatched = [[entry.file, entry.reason, entry.stored, entry.id] for entry in summary.unmatched]
    write_csv(folder / "unmatched.csv", [["file", "reason", "stored", "id"], *unmatched])
    _keep_only(folder / "marks", [row.student for row in summary.rows])
    _keep_only(folder / "feedback", [row.student for row in summary.rows if row.questions])


def _keep_only(folder: Path, students: Iterable[str]) -> None:
    # A file system may hand a name back in another case or Unicode form.
    current = {normal_id(file_name(student)).casefold() for student in students}
    for name in os.listdir(folder) if folder.is_dir() else ():  # noqa: PTH208
        stem, _, suffix = name.rpartition(".")
        if suffix in ("html", "json") and normal_id(stem).casefold() not in current:
            (folder / name).unlink(missing_ok=True)


@lru_cache(maxsize=4096)
def as_cell(value: Fraction) -> str:
    return trimmed(value, 4)


def _grade_rows(rows: Sequence[Row], roster: Sequence[Student]) -> Iterable[list[str]]:
    used = {number for row in rows for number in row.numbers}
    numbers = [*range(1, max(used, default=0) + 1), *sorted((n for n in used if n < 0), key=abs)]
    headings = [f"q{n}" if n > 0 else f"former q{-n}" for n in numbers]
    yield [*_COLUMNS, *headings, "late", "penalty", "note"]
    for student, row in zip(roster, rows, strict=True):
        # Missing work has no score: a zero is for the instructor to give.
        score = as_cell(row.score) if row.questions and row.status != "excused" else ""
        scores = dict(zip(row.numbers, row.questions, strict=True))
        yield [
            *(student.id, student.name, student.email, row.variant, row.status),
            *(score, as_cell(row.max), as_cell(row.in_review) if row.in_review else ""),
            *[as_cell(scores[n]) if n in scores else "" for n in numbers],
            *("yes" * row.late, as_cell(row.penalty) if row.penalty else "", row.note),
        ]


def write_csv(path: Path, rows: Iterable[Sequence[str]]) -> None:
    write_atomically(path, csv_text(rows))


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    # A spreadsheet takes a cell that begins with an apostrophe as text.
    csv.writer(text).writerows([_FORMULA.sub("'", cell) for cell in row] for row in rows)
    return text.getvalue()
