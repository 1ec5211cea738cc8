"""A decision that a form asks for, and what comes of it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.formats.templates import moment
from autograder.workflow.decisions.in_force import Decisions
from autograder.workflow.notices import Change
from autograder.workflow.online.decision_log import Logged, logged
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.staff.decide import Decided, Staff


class OvertakenError(InputError):
    """What a page showed no longer holds, so its decision is not made."""


class Step(NamedTuple):
    make: Callable[[Staff], Decided]
    needs_preview: bool = False
    warnings: Sequence[str] = ()
    """Why it may be a mistake. The preview says so."""
    labels: Mapping[str, str] | None = None
    """To name nobody: what stands for each file, by its id."""


Plan = Callable[[MarkedClass], Step]
"""It checks a form against the marks as they are, and so can be asked again later."""


class Outcome(NamedTuple):
    step: Step
    lines: list[Logged]
    replaces: list[Logged]
    changes: list[Change]
    notes: list[str]
    marks_of: datetime
    """The time of the marks from which it started."""
    is_applied: bool

    @property
    def effect(self) -> object:
        """What it records, and adds to each score. That stays while staff mark other questions."""
        decisions = [replace(line.decision, id="", time=datetime.min) for line in self.lines]
        changes = {
            new.student: (new.score - old.score, new.max - old.max, old.status != new.status)
            for old, new in self.changes
        }
        return decisions, changes, self.step.warnings, self.notes


def take(step: Step, marked: MarkedClass, author: str, *, dry_run: bool) -> Outcome:
    """`marked` is from `MarkKeeper.deciding`."""
    state, before = marked.state, marked.state.decisions
    decided = step.make(Staff(state.assignment, author, dry_run=dry_run, state=state))
    after = before.with_more(decided.decisions) if dry_run else state.decisions
    replaced = {id_ for decision in decided.decisions for id_ in decision.replaces}
    return Outcome(
        step,
        logged(state, decided.decisions, step.labels, after),
        logged(state, [old for old in before.log if old.id in replaced], step.labels),
        decided.changes,
        [*decided.notes, *_notes_on_keys(before, after)],
        marked.time,
        is_applied=not dry_run,
    )


def may_let_keys_out(decisions: Decisions, student: str) -> bool:
    """Whether marks and solutions are waiting for the end of this student's extension."""
    now, schedule = datetime.now(UTC), decisions.schedule
    is_time = decisions.release or (schedule.due and now >= schedule.closes(schedule.due))
    return bool(is_time and not decisions.is_held and decisions.extension_runs(student, now))


def _notes_on_keys(before: Decisions, after: Decisions) -> list[str]:
    now = datetime.now(UTC)
    were_out, are_out = before.keys_are_out(now), after.keys_are_out(now)
    if are_out and not were_out:
        return ["With this, marks and solutions go out to the class."]
    if were_out and not are_out and after.over and not after.is_held:
        end = moment(after.schedule.on_the_clock(after.over))
        return [f"The whole class's marks and solutions now wait until {end}, or for a release."]
    ended = {decision.id for decision in before.in_force} - {d.id for d in after.in_force}
    students = {before.students[id_] for id_ in ended if id_ in before.students}
    if any(after.keys_are_out(now, s) and not before.keys_are_out(now, s) for s in students):
        return ["With this, marks and solutions go out to this student."]
    return []
