"""What the saved results were worked out with, which tells whether they are out of date."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.files import write_atomically
from autograder.question import FORMAT
from autograder.workflow.course.cache import digest
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import QuestionNames
from autograder.workflow.course.record import Record
from autograder.workflow.course.schedule import Schedule
from autograder.workflow.course.settings import Settings, apply_settings
from autograder.workflow.course.stored import encode, load
from autograder.workflow.decisions.log import Decision
from autograder.workflow.notices import Cause


class MarkedWith(Struct):
    format: Literal[2]
    edits: str
    """A digest of all that an edit can do to scores."""
    headings: str
    """A digest of the title and the order of the questions."""
    decisions: list[str]
    files: int = 0
    names: QuestionNames = QuestionNames({}, {})

    @classmethod
    def of(
        cls, record: Record, settings: Settings, schedule: Schedule, log: Sequence[Decision]
    ) -> "MarkedWith":
        own_files = sorted({slot.material for slot in record.slots.values()})
        edits = digest(settings.scheme, schedule.zone, schedule.due, schedule.late, own_files)
        headings = digest(settings.title, [slot.id for slot in record.revision.slots])
        return cls(FORMAT, edits, headings, sorted(decision.id for decision in log))

    def has_rules_of(self, other: "MarkedWith") -> bool:
        return all(
            getattr(self, f) == getattr(other, f) for f in ("edits", "headings", "decisions")
        )

    def cause_of_change(self, before: "MarkedWith") -> Cause | None:
        if self.edits != before.edits:
            return "edit"
        if self.decisions != before.decisions:
            return "log"
        return "files" if self.files < before.files else None


def marked_with_file(assignment: Assignment) -> Path:
    return assignment.folder("results") / "marks" / ".marked-with"


def load_marked_with(assignment: Assignment) -> MarkedWith | None:
    path = marked_with_file(assignment)
    return load(path, MarkedWith, "Delete it.") if path.exists() else None


def save_marked_with(assignment: Assignment, marked_with: MarkedWith) -> None:
    write_atomically(marked_with_file(assignment), encode(marked_with) + b"\n")


def has_pending_edit(assignment: Assignment, record: Record) -> bool:
    """Whether the saved results are from before an edit that can change scores."""
    before, settings = load_marked_with(assignment), apply_settings(assignment, record)
    now = MarkedWith.of(record, settings, Schedule.of(assignment.course, settings), [])
    return bool(before and before.edits != now.edits)
