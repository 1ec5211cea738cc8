"""How an assignment stands, in one line."""

from datetime import datetime
from typing import Literal, NamedTuple

from autograder.errors import InputError
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.toml_files import AssignmentSettings, read_toml
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.review import WaitingCounts, waiting_counts
from autograder.workflow.online.submitting import is_open
from autograder.workflow.results.state import AssignmentState

Stage = Literal["broken", "draft", "exam", "hidden", "coming", "open", "closed"]
_NOTHING = WaitingCounts(0, 0, 0)


class Overview(NamedTuple):
    assignment: Assignment
    title: str
    stage: Stage
    opens: datetime | None = None
    due: datetime | None = None
    students: int = 0
    handed_in: int | None = 0
    """None while they are being counted."""
    waiting: WaitingCounts = _NOTHING
    keys_are_out: bool = False
    problem: str = ""


def overview(
    assignment: Assignment, state: AssignmentState | None, marked: MarkedClass | None, now: datetime
) -> Overview:
    """One that has not been generated has no `state`."""
    if not state:
        try:
            title = read_toml(assignment.file, AssignmentSettings).title
        except InputError as error:
            return Overview(assignment, assignment.name, "broken", problem=str(error))
        return Overview(assignment, title or assignment.name, "draft")
    found = Overview(
        assignment,
        state.settings.title,
        _stage(state, now),
        state.schedule.opens,
        state.schedule.due,
        students=len(state.students),
        handed_in=None if assignment.has_work else 0,
        keys_are_out=state.decisions.keys_are_out(now),
    )
    if not marked:
        return found
    handed_in = sum(row.has_work for row in marked.summary.rows)
    return found._replace(handed_in=handed_in, waiting=waiting_counts(marked))


def _stage(state: AssignmentState, now: datetime) -> Stage:
    if state.is_exam:
        return "exam"
    if not is_open(state, now):
        return "coming" if state.schedule.opens else "hidden"
    return "closed" if state.decisions.over and now >= state.decisions.over else "open"
