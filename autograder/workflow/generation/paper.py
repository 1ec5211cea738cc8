"""The room and the time that a paper exam keeps for each question."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from autograder.formats.rooms import minutes_for, room_for
from autograder.question import Question, Revision
from autograder.slots import Room, Slot
from autograder.workflow.course.folder import Assignment
from autograder.workflow.generation.draw import draw_questions

_PILOTS = 12


def with_rooms(assignment: Assignment, revision: Revision, earlier: Mapping[str, Slot]) -> Revision:
    """A slot keeps the room that it has, so that a make-up has the pagination of the others."""
    if not revision.cover.exam:
        return revision
    slots = [replace(s, room=_kept_room(s, earlier.get(s.label, s))) for s in revision.slots]
    needs_minutes = bool(revision.cover.duration)
    if not all(slot.room and (slot.room.minutes or not needs_minutes) for slot in slots):
        slots = [
            replace(slot, room=_completed(slot.room, draws))
            for slot, draws in zip(slots, trial_draws(assignment, revision), strict=True)
        ]
    return replace(revision, slots=slots)


def trial_draws(assignment: Assignment, revision: Revision) -> list[tuple[Question, ...]]:
    """Of each slot. They are no student's."""
    trial = replace(revision, has_versions=False)
    pilots = [draw_questions(assignment, "pilot", trial, str(n)) for n in range(_PILOTS)]
    return list(zip(*pilots, strict=True))


def _kept_room(slot: Slot, earlier: Slot) -> Room | None:
    is_same = (slot.minutes, slot.working_cm) == (earlier.minutes, earlier.working_cm)
    return earlier.room if is_same else None


def _completed(room: Room | None, draws: Sequence[Question]) -> Room:
    return replace(room, minutes=room.minutes or minutes_for(draws)) if room else room_for(draws)
