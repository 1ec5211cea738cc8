"""What the saved results were worked out with, which tells whether they are out of date."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.files import write_atomically
from autograder.workflow.course.cache import digest
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import QuestionNames
from autograder.workflow.course.record import Record
from autograder.workflow.course.schedule import Schedule
from autograder.workflow.course.settings import Settings, apply_settings
from autograder.workflow.course.stored import encode, load
from autograder.workflow.decisions.log import Decision


class MarkedWith(Struct):
    format: Literal[2]
    edits: str
    rules: str
    names: QuestionNames


def rules_digests(
    record: Record, settings: Settings, schedule: Schedule, log: Sequence[Decision]
) -> tuple[str, str]:
    """Of what an edit can do to scores, and of all that results rest on but the work itself."""
    own_files = sorted({slot.material for slot in record.slots.values()})
    edits = digest(settings.scheme, schedule.zone, schedule.due, schedule.late, own_files)
    order = [slot.id for slot in record.revision.slots]
    return edits, digest(edits, settings.title, order, sorted(decision.id for decision in log))


def _marked_with_file(assignment: Assignment) -> Path:
    return assignment.folder("results") / "marks" / ".marked-with"


def load_marked_with(assignment: Assignment) -> MarkedWith | None:
    path = _marked_with_file(assignment)
    return load(path, MarkedWith, "Delete it.") if path.exists() else None


def save_marked_with(assignment: Assignment, marked_with: MarkedWith) -> None:
    write_atomically(_marked_with_file(assignment), encode(marked_with) + b"\n")


def has_pending_edit(assignment: Assignment, record: Record) -> bool:
    """Whether the saved results are from before an edit that can change scores."""
    before, settings = load_marked_with(assignment), apply_settings(assignment, record)
    edits, _ = rules_digests(record, settings, Schedule.of(assignment.course, settings), [])
    return bool(before and before.edits != edits)
