"""The log of decisions, for pages that show a few lines of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from autograder.lms.roster import Student
from autograder.workflow.decisions import log
from autograder.workflow.results.state import AssignmentState
from autograder.workflow.staff.history import in_words


class Logged(NamedTuple):
    decision: log.Decision
    time: datetime
    """On the course's clocks."""
    student: Student | None
    """Whom it is about, if they are on the roster."""
    what: str
    in_force: bool

    @property
    def has_ended(self) -> bool:
        return not (self.in_force or isinstance(self.decision, log.Withdraw))

    @property
    def is_personal(self) -> bool:
        """Whether any member of staff may withdraw it. Releases are the instructors'."""
        return bool(self.student) and not isinstance(self.decision, log.KeysReleased)


def logged(state: AssignmentState, decisions: Sequence[log.Decision]) -> list[Logged]:
    holding = {decision.id: decision for decision in state.decisions.in_force}
    # What is in force has the score that its rubric gives today.
    known = {decision.id: decision for decision in state.decisions.log} | holding
    students, lines = {student.id: student for student in state.students}, []
    for decision in decisions:
        subject = known.get(_subject(decision), decision)
        words = in_words(subject, state.record, state.names)
        lines.append(
            Logged(
                decision,
                state.schedule.on_the_clock(decision.time),
                students.get(state.decisions.students.get(subject.id, "")),
                words if subject.id == decision.id else f"withdraws “{words}”",
                decision.id in holding,
            )
        )
    return lines


def about(state: AssignmentState, student: str) -> list[log.Decision]:
    """With their withdrawals, and the latest first."""
    own = {id_ for id_, who in state.decisions.students.items() if who == student}
    return [decision for decision in reversed(state.decisions.log) if _subject(decision) in own]


def _subject(decision: log.Decision) -> str:
    """Its own id or, of a withdrawal, the id of the decision that it withdraws."""
    return decision.decision if isinstance(decision, log.Withdraw) else decision.id
