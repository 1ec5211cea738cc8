"""Students' requests for a regrade. An override of the part, with any score, answers one."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import file_name, write_durably
from autograder.grading.marks import Result
from autograder.question import FORMAT
from autograder.workflow.decisions.log import Override
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.stored import encode, load

LONGEST_REQUEST = 2000


class Regrade(Struct):
    format: Literal[1]
    student: str
    part: str
    text: str
    time: datetime

    def is_answered(self, overrides: Sequence[Override]) -> bool:
        return any(o.part == self.part and o.time > self.time for o in overrides)


def regrade_folder(assignment: Assignment, student: str = "") -> Path:
    return assignment.course.root.joinpath(
        "portal", "regrades", assignment.name, file_name(student)
    )


def request_regrade(assignment: Assignment, result: Result, part: str, text: str) -> None:
    if part not in [mark.name for mark in result.marks]:
        raise InputError("Choose the part that should be looked at again.")
    if not 0 < len(text.strip()) <= LONGEST_REQUEST:
        raise InputError(
            f"Say what is wrong with the mark, in at most {LONGEST_REQUEST:,} characters."
        )
    if (path := regrade_folder(assignment, result.student) / f"{part}.json").exists():
        raise InputError(f"You have asked about {part} already.")
    request = Regrade(FORMAT, result.student, part, text.strip(), datetime.now(UTC))
    write_durably(
        path, encode(request) + b"\n", scratch=assignment.course.root / "portal" / "incoming"
    )


def regrades(assignment: Assignment, student: str = "") -> Iterator[Regrade]:
    """One student's, or everyone's."""
    for path in sorted(regrade_folder(assignment, student).rglob("q*.json")):
        yield load(path, Regrade, "Delete it, and ask the student to ask again.")
