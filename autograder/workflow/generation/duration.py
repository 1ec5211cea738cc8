"""Whether an assignment's questions fit its duration."""

from collections.abc import Sequence

from msgspec.structs import replace

from autograder.formats.labels import in_minutes
from autograder.formats.rooms import minutes_for
from autograder.question import Revision
from autograder.slots import Slot
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import load_variant
from autograder.workflow.generation.paper import trial_draws

_ENOUGH_VARIANTS = 12
_CLEARLY_MORE = 1.1


def is_too_long(minutes: float, duration: int | None) -> bool:
    return bool(duration and minutes > _CLEARLY_MORE * duration)


def estimated_minutes(assignment: Assignment, revision: Revision, slot: Slot) -> float:
    """It needs no seed or roster."""
    (draws,) = trial_draws(assignment, replace(revision, slots=[slot]))
    return minutes_for(draws)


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
    if not is_too_long(total, duration):
        return []
    return [
        f"The questions take an estimated {in_minutes(total)}, but the duration is "
        f"{in_minutes(duration)}. Allow more time, ask fewer questions or parts, or give a "
        "question your own `minutes`."
    ]
