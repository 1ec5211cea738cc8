"""The results folder: grades.csv, unmatched.csv, and each student's marks and feedback page."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType

from autograder.exact import trimmed
from autograder.files import file_name, write_atomically
from autograder.grading.marks import Result, Status, total, worth
from autograder.lms.roster import normal_id
from autograder.question import Revision
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import PartId, QuestionNames
from autograder.workflow.course.people import Person
from autograder.workflow.course.stored import encode, load
from autograder.workflow.notices import Score
from autograder.workflow.reasons import AnyReason

if TYPE_CHECKING:  # `show` reads results, and needs nothing of what finds them.
    from autograder.workflow.decisions.work import OnPaper, Work
    from autograder.workflow.marking.assess import Assessment

_COLUMNS = ("student", "name", "email", "variant", "status", "score", "max", "in_review")
_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")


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
    sandbox: str = ""
    """The fingerprint of the one that was needed."""
    columns: tuple[str, ...] = ()
    """The id of each of `questions`. Empty if they are the current ones, in their order."""
    waiting: Sequence[PartId] = ()
    """The parts that an override would settle."""
    later_variants: Sequence[str] = ()
    has_work: bool = False
    """Whether anything counts as handed in. Staff can give marks without that."""
    handed_in: datetime | None = None
    """On the course's clocks, if it is known."""
    reasons: Sequence[AnyReason] = ()
    """Those that `note` puts into words."""
    file_reasons: Sequence[AnyReason] = ()
    """Those that keep it in review for something other than a part's mark."""
    groups: Sequence[str] = ()
    """For each of `waiting`, a name that the students share whose answers are equal."""
    unread: Sequence[PartId] = ()
    """Those of `waiting` that staff have yet to read from the paper, with `Staff.read`."""
    confirmed: Sequence[PartId] = ()
    """The parts whose marks rest on a machine's reading of handwriting, which nobody has seen."""

    @classmethod
    def of(cls, assessment: "Assessment", current: Revision, work: "Work") -> "Row":
        result = assessment.result
        is_current = result.questions == [slot.id for slot in current.slots]
        return cls(
            student=result.student,
            status=result.status,
            variant=result.variant,
            score=result.score,
            max=result.max,
            in_review=worth([mark for mark in result.marks if mark.status == "review"]),
            questions=[total(own) for _, own in groupby(result.marks, lambda mark: mark.question)],
            note=result.note,
            late=result.late,
            penalty=result.penalty,
            feedback=work.feedback,
            columns=() if is_current else tuple(result.questions),
            waiting=assessment.waiting,
            later_variants=work.later_variants,
            has_work=work.is_handed_in,
            handed_in=work.handed_in,
            reasons=assessment.reasons,
            file_reasons=assessment.file_reasons if result.status == "review" else (),
            unread=assessment.unread,
            confirmed=assessment.confirmed,
        )

    @property
    def standing(self) -> Score:
        return Score(self.student, self.status, self.score, self.max)


class Unmatched(Struct):
    file: str
    reason: str
    stored: str
    id: str
    """For `assign` or, of a scanned page or paper, for `place`."""
    page: int | UnsetType = UNSET
    """Of a scan: the one in the file that it is about."""


class Summary(NamedTuple):
    rows: list[Row]
    """In the roster's order."""
    unmatched: list[Unmatched]


class Grades(NamedTuple):
    students: list[Result]
    """In the roster's order."""
    unmatched: list[Unmatched]


class _Stored(Struct, omit_defaults=True):
    format: Literal[1]
    result: Result
    paper: Any = None
    """The `OnPaper` that it rests on, which `handwriting.py` reads."""


def save_result(assignment: Assignment, result: Result, paper: "OnPaper | None" = None) -> None:
    write_atomically(assignment.marks(result.student), encode(_Stored(1, result, paper)) + b"\n")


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


def save_summary(
    assignment: Assignment,
    summary: Summary,
    people: Sequence[Person],
    current: Revision,
    names: QuestionNames,
) -> None:
    folder = assignment.folder("results")
    write_csv(folder / "grades.csv", _grade_rows(summary.rows, people, current, names))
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


def as_cell(value: Fraction) -> str:
    return _cell(value.as_integer_ratio())  # A fraction is slow to hash and to compare.


@lru_cache(maxsize=4096)
def _cell(ratio: tuple[int, int]) -> str:
    return trimmed(Fraction(*ratio), 4)


def _grade_rows(
    rows: Sequence[Row], people: Sequence[Person], current: Revision, names: QuestionNames
) -> Iterable[list[str]]:
    usual = tuple(slot.id for slot in current.slots)
    marked = [id_ for ids in {row.columns or usual for row in rows if row.questions} for id_ in ids]
    ids = [*usual, *sorted(set(marked) - set(usual))] if marked else []
    has_new_ids = any(person.id != person.roster_id for person in people)
    last = ["late", "penalty", "note", "roster_id"] if has_new_ids else ["late", "penalty", "note"]
    headings = [names.name(id_) for id_ in ids]
    yield [
        *_COLUMNS,
        *[f"{h} (question)" if h in (*_COLUMNS, *last) else h for h in headings],
        *last,
    ]
    for person, row in zip(people, rows, strict=True):
        # Missing work has no score: a zero is for the instructor to give.
        score = as_cell(row.score) if row.questions and row.status != "excused" else ""
        scores = dict(zip(row.columns or usual, row.questions, strict=False))
        yield [
            *(person.id, person.name, person.email, row.variant, row.status),
            *(score, as_cell(row.max), as_cell(row.in_review) if row.in_review else ""),
            *[as_cell(scores[id_]) if id_ in scores else "" for id_ in ids],
            *("yes" if row.late else "", as_cell(row.penalty) if row.penalty else "", row.note),
            *([person.roster_id] if has_new_ids else []),
        ]


def write_csv(path: Path, rows: Iterable[Sequence[str]]) -> None:
    write_atomically(path, csv_text(rows))


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    # A spreadsheet takes a cell that begins with an apostrophe as text.
    csv.writer(text).writerows(
        [
            f"'{cell}" if cell and not cell[0].isalnum() and _FORMULA.match(cell) else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue()
