"""Students' requests for a regrade. An override of the part, with any score, answers one."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from string import ascii_lowercase
from typing import Literal

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import file_name, write_durably
from autograder.grading.marks import Result
from autograder.question import FORMAT
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import PartId
from autograder.workflow.course.stored import encode, load
from autograder.workflow.decisions.log import Override

LONGEST_REQUEST = 2000


class Regrade(Struct):
    format: Literal[2]
    student: str
    part: str
    """As the student knows it."""
    about: PartId
    text: str
    time: datetime

    def is_answered(self, overrides: Sequence[Override]) -> bool:
        return any((o.question, o.letter) == self.about and o.time > self.time for o in overrides)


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
    number = part.rstrip(ascii_lowercase)
    about = PartId(result.questions[int(number[1:]) - 1], part.removeprefix(number))
    if any(request.about == about for request in regrades(assignment, result.student)):
        raise InputError(f"You have asked about {part} already.")
    request = Regrade(FORMAT, result.student, part, about, text.strip(), datetime.now(UTC))
    path = regrade_folder(assignment, result.student) / f"{part}-{about.question}.json"
    write_durably(
        path, encode(request) + b"\n", scratch=assignment.course.root / "portal" / "incoming"
    )


def regrades(assignment: Assignment, student: str = "") -> Iterator[Regrade]:
    """One student's, or everyone's."""
    for path in sorted(regrade_folder(assignment, student).rglob("q*.json")):
        yield load(path, Regrade, "Delete it, and ask the student to ask again.")
