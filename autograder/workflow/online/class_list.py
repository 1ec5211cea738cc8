"""How a class stands with an assignment, from the marks that are in memory."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from autograder.lms.roster import Student
from autograder.workflow.decisions.in_force import Decisions
from autograder.workflow.decisions.log import Extend, of_type
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.results.saved import Row

Showing = Literal["out", "held", "after the deadline", "on release"]


class Listed(NamedTuple):
    student: Student
    row: Row
    extended_to: datetime | None

    @property
    def has_score(self) -> bool:
        """Missing work has none: a zero is for the instructor to give."""
        return bool(self.row.questions) and self.row.status != "excused"


def class_list(marked: MarkedClass) -> list[Listed]:
    """In the roster's order."""
    decisions = marked.state.decisions
    extended = {decisions.students.get(e.id) for e in of_type(decisions.in_force, Extend)}
    deadlines = {who: decisions.deadline(who) for who in extended if who}
    later = {who: due for who, due in deadlines.items() if due != decisions.schedule.due}
    return [Listed(s, marked.rows[s.id], later.get(s.id)) for s in marked.state.students]


def counts(listed: Sequence[Listed]) -> Counter[str]:
    """Of the students with each status, and of those who have `handed in`."""
    found = Counter[str](entry.row.status for entry in listed)
    found["handed in"] = sum(entry.row.has_work for entry in listed)
    return found


def showing(decisions: Decisions, now: datetime) -> Showing:
    """Whether the class's marks and solutions are out and, if not, when they will be."""
    if decisions.keys_are_out(now):
        return "out"
    if decisions.is_held:
        return "held"
    return "after the deadline" if decisions.over and not decisions.schedule.exam else "on release"


class Unfinished(NamedTuple):
    """Those whom a release would find with something still open."""

    extended: list[Listed]
    """Their extension is running."""
    in_review: list[Listed]
    may_hand_in: list[Listed]
    """They have handed in nothing, and work is still taken."""


def unfinished(decisions: Decisions, listed: Sequence[Listed], now: datetime) -> Unfinished:
    schedule = decisions.schedule
    extended = [e for e in listed if e.extended_to and decisions.extension_runs(e.student.id, now)]
    in_review = [entry for entry in listed if entry.row.status == "review"]
    if schedule.due and now >= schedule.closes(schedule.due):
        return Unfinished(extended, in_review, [])
    missing = [e for e in listed if e.row.status == "missing" and not e.extended_to]
    return Unfinished(extended, in_review, missing)
