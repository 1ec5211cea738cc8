"""The log of decisions, for pages that show a few lines of it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from autograder.lms.roster import Student
from autograder.workflow.decisions import log
from autograder.workflow.decisions.in_force import Decisions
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
    def is_for_class(self) -> bool:
        """Whether withdrawing it takes an instructor. Assistants edit rubrics and place pages."""
        return not isinstance(self.decision, log.Personal | log.RubricLine | log.OnPages)

    @property
    def can_be_withdrawn(self) -> bool:
        """Withdrawing a release would hide nothing after the deadline, so marks are held back."""
        return self.in_force and not isinstance(self.decision, log.KeysReleased)


def logged(
    state: AssignmentState,
    entries: Sequence[log.Decision],
    labels: Mapping[str, str] | None = None,
    decisions: Decisions | None = None,
) -> list[Logged]:
    """`labels` stand for the names of files. `decisions` has the entries, if `state` has not."""
    decisions = decisions or state.decisions
    holding = {decision.id: decision for decision in decisions.in_force}
    # What is in force has the score that its rubric gives today.
    known = {decision.id: decision for decision in decisions.log} | holding
    files = {file.id: file.name for file in state.files} if labels is None else labels
    students, lines = {student.id: student for student in state.students}, []
    for entry in entries:
        subject = known.get(_subject(entry), entry)
        file = files.get(subject.file, "") if isinstance(subject, log.Assign) else ""
        words = in_words(subject, state.record, state.names, file)
        lines.append(
            Logged(
                entry,
                state.schedule.on_the_clock(entry.time),
                students.get(decisions.students.get(subject.id, "")),
                words if subject.id == entry.id else f"“{words}” is withdrawn",
                entry.id in holding,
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
