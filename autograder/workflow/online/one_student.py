"""One student's marks as staff see them, and extending or excusing their work."""

from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple

from autograder.errors import InputError
from autograder.grading.marks import Mark, Result
from autograder.lms.roster import Student
from autograder.question import Part, Question, Variant
from autograder.workflow.course.toml_files import local_time
from autograder.workflow.online.steps import Step, may_let_keys_out
from autograder.workflow.results.state import AssignmentState

MOST_DAYS = 1000


class MarkedPart(NamedTuple):
    name: str
    """The one by which staff know it."""
    question: Question
    part: Part
    mark: Mark | None


def marked_parts(
    state: AssignmentState, variant: Variant, result: Result | None
) -> list[MarkedPart]:
    marks = {mark.name: mark for mark in result.marks} if result else {}
    return [
        MarkedPart(state.names.name(q.slot.id, part.letter), q, part, marks.get(q.name(part)))
        for q in variant.questions
        for part in q.parts
    ]


def unmistakable_name(state: AssignmentState, student: Student) -> str:
    """For `Staff`, which refuses an id that the roster has since given to someone else."""
    is_contested = student.id.casefold() in state.roster.contested
    return student.email if is_contested and student.email else student.id


def excusing(state: AssignmentState, student: Student, reason: str) -> Step:
    who = unmistakable_name(state, student)
    needs_preview = may_let_keys_out(state.decisions, student.id)
    return Step(lambda staff: staff.excuse(who, reason=reason), needs_preview)


def extending(state: AssignmentState, student: Student, typed: Mapping[str, str]) -> Step:
    """By the fields `days`, or `date` and `time`, and `reason`."""
    days, date, time = (typed.get(field, "").strip() for field in ("days", "date", "time"))
    schedule, who, reason = (
        state.schedule,
        unmistakable_name(state, student),
        typed.get("reason", ""),
    )
    if not (due := schedule.due):
        raise InputError("This assignment has no deadline to extend.")
    if bool(days) == bool(date):
        raise InputError("Give either a number of days or a date.")
    if days and not (days.isdecimal() and len(days) < 9 and 1 <= int(days) <= MOST_DAYS):
        raise InputError(f"Give a whole number of days from 1 to {MOST_DAYS:,}.")
    until = None
    if date:
        until = local_time(f"{date}T{time}" if time else date, schedule.zone, "The new deadline")
    if until and not due < until <= due + timedelta(days=MOST_DAYS):
        raise InputError(f"Give a time after the class's deadline, by {MOST_DAYS:,} days at most.")
    needs_preview = may_let_keys_out(state.decisions, student.id)
    return Step(
        lambda staff: staff.extend(who, until, days=int(days or 0), reason=reason), needs_preview
    )
