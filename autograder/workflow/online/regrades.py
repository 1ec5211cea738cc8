"""Students' requests for a regrade. An override of the part, with any score, answers one."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from string import ascii_lowercase
from typing import Literal, NamedTuple

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import file_name, write_durably
from autograder.grading.marks import Mark, Result
from autograder.question import FORMAT
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import PartId
from autograder.workflow.course.stored import encode, load
from autograder.workflow.decisions.in_force import Decisions
from autograder.workflow.decisions.log import Override, Withdraw, of_type
from autograder.workflow.results.state import AssignmentState

LONGEST_REQUEST = 2000


class Regrade(Struct):
    format: Literal[2]
    student: str
    part: str
    """As the student knows it."""
    about: PartId
    text: str
    time: datetime
    score: Fraction | None = None
    """What the part had earned when the student asked."""

    def is_answered(self, overrides: Sequence[Override]) -> bool:
        return bool(self.answers(overrides))

    def answers(self, overrides: Sequence[Override]) -> list[Override]:
        return [o for o in overrides if (o.question, o.letter) == self.about and o.time > self.time]


class Outcome(NamedTuple):
    """A request, as its student sees it."""

    request: Regrade
    is_answered: bool
    replies: list[str]
    mark: Mark | None
    """As it stands, unless marks are hidden."""


def regrade_folder(assignment: Assignment, student: str = "") -> Path:
    return assignment.course.root.joinpath(
        "portal", "regrades", assignment.name, file_name(student)
    )


def request_regrade(assignment: Assignment, result: Result, part: str, text: str) -> None:
    scores = {mark.name: mark.score for mark in result.marks}
    text = text.replace("\r\n", "\n").strip()
    if part not in scores:
        raise InputError("Choose the part that should be looked at again.")
    if not text:
        raise InputError("Say what is wrong with the mark.")
    if len(text) > LONGEST_REQUEST:
        raise InputError(f"It has {len(text):,} characters. Shorten it to {LONGEST_REQUEST:,}.")
    about = _about(result, part)
    if any(request.about == about for request in regrades(assignment, result.student)):
        raise InputError(f"You have asked about {part} already.")
    request = Regrade(FORMAT, result.student, part, about, text, datetime.now(UTC), scores[part])
    path = regrade_folder(assignment, result.student) / f"{part}-{about.question}.json"
    write_durably(
        path, encode(request) + b"\n", scratch=assignment.course.root / "portal" / "incoming"
    )


def _about(result: Result, part: str) -> PartId:
    number = part.rstrip(ascii_lowercase)
    return PartId(result.questions[int(number[1:]) - 1], part.removeprefix(number))


def outcomes(state: AssignmentState, student: str, result: Result | None) -> Iterator[Outcome]:
    """Replies come from the log, as a credited part's mark has none, and a later mark another."""
    marks = {_about(result, mark.name): mark for mark in result.marks} if result else {}
    for request in regrades(state.assignment, student):
        answers = request.answers(_overrides_ever_given(state.decisions, student))
        replies = list(dict.fromkeys(answer.comment for answer in answers if answer.comment))
        yield Outcome(request, bool(answers), replies, marks.get(request.about))


def _overrides_ever_given(decisions: Decisions, student: str) -> list[Override]:
    withdrawn = {entry.decision for entry in of_type(decisions.log, Withdraw)}
    own = [o for o in of_type(decisions.log, Override) if decisions.students.get(o.id) == student]
    return [override for override in own if override.id not in withdrawn]


def regrades(assignment: Assignment, student: str = "") -> Iterator[Regrade]:
    """One student's, or everyone's."""
    for path in sorted(regrade_folder(assignment, student).rglob("q*.json")):
        yield load(path, Regrade, "Delete it, and ask the student to ask again.")
