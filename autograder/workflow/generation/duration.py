"""Whether an assignment's questions fit its duration."""

from collections.abc import Sequence

from autograder.formats.labels import in_minutes
from autograder.formats.rooms import minutes_for
from autograder.question import Revision
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import load_variant

_ENOUGH_VARIANTS = 12
_CLEARLY_MORE = 1.1


def notes_on_time(assignment: Assignment, revision: Revision, codes: Sequence[str]) -> list[str]:
    """Homework has no trial draws, so the first few variants stand in for them."""
    duration = revision.cover.duration
    if not (duration and codes):
        return []
    if revision.cover.exam:
        total = sum(slot.room.minutes for slot in revision.slots if slot.room)
    else:
        variants = [
            revision.printed(load_variant(assignment, code)) for code in codes[:_ENOUGH_VARIANTS]
        ]
        total = sum(map(minutes_for, zip(*[v.questions for v in variants], strict=True)))
    if total <= _CLEARLY_MORE * duration:
        return []
    return [
        f"The questions take an estimated {in_minutes(total)}, but the duration is "
        f"{in_minutes(duration)}. Allow more time, ask fewer questions or parts, or give a "
        "question your own `minutes`."
    ]
