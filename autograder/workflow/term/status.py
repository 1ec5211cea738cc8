"""Where each assignment stands, how its file differs from its record, and what to do next."""

from collections import Counter
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from autograder.errors import InputError
from autograder.question import Revision
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.course.plan import plan
from autograder.workflow.course.roster import Roster
from autograder.workflow.generation.differences import compare
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.results.grade import mark_class
from autograder.workflow.results.state import AssignmentState, opened

Step = Literal["repair", "restore", "generate", "replace", "collect", "review", "release", "export"]


class QuestionStatus(Struct):
    name: str
    id: str
    points: float
    current: bool


class RevisionStatus(Struct):
    number: int
    program: str
    title: str
    questions: list[tuple[str, float]]
    """The id and the printed points of each."""


class Status(Struct):
    assignment: str
    next: Step
    title: str = ""
    due: datetime | None = None
    problem: str = ""
    """What stops it from being generated or graded."""
    differences: list[str] = []
    students: dict[str, int] = {}
    """How many are graded, in review, missing and excused."""
    unmatched: int = 0
    keys_are_out: bool = False
    questions: list[QuestionStatus] = []
    revisions: list[RevisionStatus] = []


def status(
    course: CourseFolder, name: str | None = None, *, workers: Workers = ONE_PROCESS
) -> list[Status]:
    """Of one assignment, or of all. It brings their results up to date."""
    course = course.writable()
    Roster(course)
    assignments = [course.assignment(name)] if name else course.assignments()
    return [_status(assignment, workers) for assignment in assignments]


def _status(assignment: Assignment, workers: Workers) -> Status:
    try:
        if not assignment.record_file.exists():
            cover = plan(assignment).revision.cover
            return Status(assignment.name, "generate", cover.title, cover.due)
        with opened(assignment, workers) as state:
            return _of_generated(state)
    except InputError as error:
        return Status(assignment.name, "repair", problem=str(error))


def _of_generated(state: AssignmentState) -> Status:
    assignment, record = state.assignment, state.record
    found = Status(assignment.name, "collect", state.settings.title, state.settings.due)
    if state.files or state.decisions.log:
        rows, unmatched = mark_class(state)
        found.students, found.unmatched = dict(Counter(row.status for row in rows)), len(unmatched)
    found.keys_are_out = state.decisions.keys_are_out(datetime.now(UTC))
    slots, current = {s.id: s for s in record.slots.values()}, [s.id for s in record.revision.slots]
    found.questions = [
        QuestionStatus(name, id_, float(state.scheme.priced(slots[id_]).points), id_ in current)
        for id_, name in state.names.names.items()
        if id_ in slots
    ]
    found.revisions = list(map(_revision, record.revisions))
    if found.students.get("review") or found.unmatched:
        found.next = "review"
    elif found.students.get("graded"):
        needs_release = state.is_exam or state.decisions.is_held or not state.decisions.over
        is_waiting = needs_release and not found.keys_are_out
        found.next = "export" if found.keys_are_out else "release" if is_waiting else "collect"
    _compare_with_file(state, found)
    return found


def _compare_with_file(state: AssignmentState, found: Status) -> None:
    assignment = state.assignment
    if not assignment.file.is_file():
        found.next, found.differences = "restore", ["its file is gone"]
        return
    try:
        _, replacing, reprinting = compare(assignment, state.students)
    except InputError as error:
        found.next, found.problem = "repair", str(error)
        return
    found.differences = replacing + reprinting
    # Handouts no longer matter once the keys are out.
    if found.differences and not found.keys_are_out and found.next != "review":
        found.next = "replace" if replacing else "generate"


def _revision(revision: Revision) -> RevisionStatus:
    questions = [(slot.id, float(slot.points)) for slot in revision.slots]
    return RevisionStatus(revision.number, revision.program, revision.cover.title, questions)
