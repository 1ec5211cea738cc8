"""The room that a paper exam keeps for each question."""

from collections.abc import Mapping

from msgspec.structs import replace

from autograder.formats.pagination import room_for
from autograder.question import Revision
from autograder.slots import Slot
from autograder.workflow.course.folder import Assignment
from autograder.workflow.generation.draw import draw_questions

_PILOTS = 12


def with_rooms(assignment: Assignment, revision: Revision, earlier: Mapping[str, Slot]) -> Revision:
    """A slot keeps the room that it has, so that a make-up has the pagination of the others."""
    if not revision.cover.exam:
        return revision
    slots = [replace(s, room=earlier.get(s.label, s).room) for s in revision.slots]
    if not all(slot.room for slot in slots):
        trial = replace(revision, has_versions=False)
        pilots = [draw_questions(assignment, "pilot", trial, str(n)) for n in range(_PILOTS)]
        slots = [
            replace(slot, room=slot.room or room_for(draws))
            for slot, *draws in zip(slots, *pilots, strict=True)
        ]
    return replace(revision, slots=slots)
