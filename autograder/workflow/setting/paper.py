"""What a paper exam adds to its release: the room for each question, and the students' names."""

from collections.abc import Sequence

from msgspec.structs import replace

from autograder.formats.pagination import room_for
from autograder.lms.roster import Student
from autograder.question import Release
from autograder.slots import Slot
from autograder.workflow.folder.course import Assignment
from autograder.workflow.setting.draw import draw_questions

_PILOTS = 12


def for_paper(
    assignment: Assignment, release: Release, before: Release, roster: Sequence[Student]
) -> Release:
    """A slot keeps the room that it has, so that a make-up has the pagination of the others."""
    if not release.cover.exam:
        return release
    rooms = {(slot.identity, slot.material): slot.room for slot in before.slots}
    slots = [replace(s, room=rooms.get((s.identity, s.material))) for s in release.slots]
    if not all(slot.room for slot in slots):
        slots = _measured(assignment, slots)
    names = {} if release.has_versions else before.names | {s.id: s.name for s in roster}
    present = set(release.variants) or {student.id for student in roster}
    dropped = sorted(before.variants.keys() - present)
    return replace(release, slots=slots, names=dict(sorted(names.items())), dropped=dropped)


def _measured(assignment: Assignment, slots: Sequence[Slot]) -> list[Slot]:
    pilots = [draw_questions(assignment, "pilot", slots, False, str(n)) for n in range(_PILOTS)]
    return [
        replace(slot, room=slot.room or room_for(draws))
        for slot, *draws in zip(slots, *pilots, strict=True)
    ]
