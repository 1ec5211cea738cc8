"""One student's work and marks, as staff see them."""

from datetime import datetime
from typing import Literal, NamedTuple

from autograder.grading import forms
from autograder.grading.marks import Mark, Result
from autograder.lms.roster import Student
from autograder.question import Part, Question, Variant
from autograder.workflow.decisions.attempts import Attempts
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.matching import Attempt
from autograder.workflow.intake.sheet_rows import Entry
from autograder.workflow.intake.submissions import Submission
from autograder.workflow.results.state import AssignmentState

Verdict = Literal["counts", "may count", "cannot be used", "rejected", ""]


class HandIn(NamedTuple):
    file: Submission
    time: datetime | None
    """On the course's clocks."""
    source: str
    verdict: Verdict


class MarkedPart(NamedTuple):
    name: str
    """The one by which staff know it."""
    question: Question
    part: Part
    mark: Mark | None


def hand_ins(state: AssignmentState, work: Work) -> list[HandIn]:
    """The attempts, the earliest first, and then the answer sheets with a row for the student."""
    holdings, schedule, who = state.holdings, state.schedule, work.student.id
    rejected, found = holdings.rejected.get(who, []), []
    attempts = Attempts(holdings.attempts.get(who, []), holdings.choice_of, schedule)
    for attempt in [*attempts.all, *rejected]:
        time = attempts.time(attempt)
        verdict = "rejected" if attempt in rejected else _verdict(attempt, work)
        found.append(
            HandIn(attempt.file, time and schedule.on_the_clock(time), _source(attempt), verdict)
        )
    found.sort(key=lambda hand_in: hand_in.time or datetime.min)
    sheets = {row.sheet.file.id: _sheet(row, "rejected") for row in holdings.rows_set_aside(who)}
    for row in holdings.rows.get(who, []):
        sheets[row.sheet.file.id] = _sheet(row, "counts" if row.sheet.file in work.counted else "")
    return [*found, *sheets.values()]


def _sheet(row: Entry, verdict: Verdict) -> HandIn:
    return HandIn(row.sheet.file, None, "Answer sheet", verdict)


def _verdict(attempt: Attempt, work: Work) -> Verdict:
    if not attempt.variant:
        return "cannot be used"
    if attempt.file not in work.counted:
        return ""
    return "may count" if work.doubts or len(work.counted) > 1 else "counts"


def _source(attempt: Attempt) -> str:
    if not attempt.origin:
        return "Taken in by staff"
    if attempt.origin.system != "portal":
        return attempt.origin.system.capitalize()
    return "Portal, form" if attempt.file.stored.endswith(forms.SUFFIX) else "Portal, notebook"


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
