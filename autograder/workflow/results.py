"""The results folder: marks.json, grades.csv, unmatched.csv and the feedback pages."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.exact import trimmed
from autograder.files import write_atomically
from autograder.grading.marks import Result, total
from autograder.lms.roster import Student, normal_id
from autograder.workflow.course import Assignment
from autograder.workflow.matching import Unmatched
from autograder.workflow.record import load, readable

_COLUMNS = ("student", "name", "email", "variant", "status", "score", "max", "in_review")
_FORMULA = re.compile(r"^(?=\s*[-=+@])|^(?=[\t\r])")


class Grades(Struct):
    format: Literal[1]
    students: list[Result]
    """In the roster's order."""
    unmatched: list[Unmatched]


def save_grades(assignment: Assignment, grades: Grades, roster: Sequence[Student]) -> None:
    folder = assignment.folder("results")
    write_atomically(folder / "marks.json", readable(grades, levels=2) + b"\n")
    _write_csv(folder / "grades.csv", _grade_rows(grades.students, roster))
    unmatched = [[entry.file, entry.reason, entry.stored] for entry in grades.unmatched]
    _write_csv(folder / "unmatched.csv", [["file", "reason", "stored"], *unmatched])
    current = {_as_filed(assignment.feedback(r.student)) for r in grades.students if r.marks}
    for page in folder.glob("feedback/*.html"):
        if _as_filed(page) not in current:
            page.unlink(missing_ok=True)


def _as_filed(page: Path) -> str:
    """A file system may hand a name back in another case or Unicode form."""
    return normal_id(page.name).casefold()


def load_grades(assignment: Assignment) -> Grades | None:
    path = assignment.folder("results") / "marks.json"
    remedy = f"Run `autograder grade {assignment.name}` again."
    return load(path, Grades, remedy) if path.exists() else None


def _grade_rows(results: Sequence[Result], roster: Sequence[Student]) -> Iterable[list[str]]:
    def number(value: Fraction) -> str:
        return trimmed(value, 4)

    by_question = [
        [total(marks) for _, marks in groupby(result.marks, lambda mark: mark.question)]
        for result in results
    ]
    width = max(map(len, by_question), default=0)
    questions = [f"q{n}" for n in range(1, width + 1)]
    yield [*_COLUMNS, *questions, "note"]
    for student, result, scores in zip(roster, results, by_question, strict=True):
        pending = sum(
            (mark.points for mark in result.marks if mark.status == "review"), Fraction(0)
        )
        # Missing work has no score: a zero is for the instructor to give.
        score = number(result.score) if result.marks else ""
        yield [
            *(student.id, student.name, student.email, result.variant, result.status),
            *(score, number(result.max), number(pending) if pending else ""),
            *map(number, scores),
            *[""] * (width - len(scores)),
            result.note,
        ]


def _write_csv(path: Path, rows: Iterable[Sequence[str]]) -> None:
    text = io.StringIO()
    # A spreadsheet takes a cell that begins with an apostrophe as text.
    csv.writer(text).writerows([_FORMULA.sub("'", cell) for cell in row] for row in rows)
    write_atomically(path, text.getvalue())
