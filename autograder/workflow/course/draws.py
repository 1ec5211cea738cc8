"""The frozen names that an assignment's draws go by.

They are kept beside the assignment file, in git. So a clone, or a course that has lost its record,
draws the same variants, and never gives out an id again.
"""

from collections.abc import Sequence
from itertools import count
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.question import FORMAT, Revision
from autograder.slots import Slot, Worth, stream_family
from autograder.workflow.course.cache import digest
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.course.stored import load, readable


class Draws(Struct):
    format: Literal[2]
    assignment: str
    drawn_as: str
    """The assignment's first name."""
    former_names: list[str] = []
    streams: dict[str, str] = {}
    """Of each question that there has been, by its id."""
    edits: dict[str, dict[str, int]] = {}
    """For each id, the digests of all that it has asked, each with the number of that edit."""
    printed: dict[str, list[Worth]] = {}
    """For each label, the points that exams have shown. A clone's record may lack some."""

    def note_printing(self, revision: Revision) -> None:
        for slot in revision.slots if revision.cover.exam else ():
            if slot.worth not in self.printed.setdefault(slot.label, []):
                self.printed[slot.label].append(slot.worth)

    def freeze(self, slot: Slot) -> Slot:
        """The slot with its stream and the number of its edit, which it is given if it is new."""
        if slot.id not in self.streams:
            family = self.streams.get(slot.table, "").rpartition("#")[0]
            names = (f"{family or stream_family(slot.kind, slot.options)}#{n}" for n in count())
            self.streams[slot.id] = next(n for n in names if n not in self.streams.values())
        edits = self.edits.setdefault(slot.id, {})
        edit = edits.setdefault(content(slot), max(edits.values(), default=-1) + 1)
        return replace(slot, stream=self.streams[slot.id], edit=edit)


def content(slot: Slot) -> str:
    """A digest of what the question asks."""
    return digest(slot.kind, slot.options, slot.material, *slot.parts)


def stored_draws(assignment: Assignment) -> Draws | None:
    if not assignment.draws_file.exists():
        return None
    draws = load(assignment.draws_file, Draws, "Restore it from git.")
    # A copy of another assignment's file must not bring that one's variants with it.
    return draws if draws.assignment == assignment.name else None


def drawn_as(assignment: Assignment) -> str:
    draws = stored_draws(assignment)
    return draws.drawn_as if draws else assignment.name


def renamed(course: CourseFolder) -> list[tuple[Assignment, Draws]]:
    """The assignments that have had other names."""
    paths = sorted(course.root.glob("assignments/*.draws.json"))
    assignments = [Assignment(course, path.name.removesuffix(".draws.json")) for path in paths]
    return [(a, draws) for a in assignments if (draws := stored_draws(a)) and draws.former_names]


def printed_elsewhere(
    assignment: Assignment, revisions: Sequence[Revision]
) -> dict[str, list[Worth]]:
    """By label, the points that exams have shown in a clone, and in none of these revisions."""
    draws = stored_draws(assignment)
    here = {(slot.label, slot.worth) for revision in revisions for slot in revision.slots}
    elsewhere = {
        label: [worth for worth in worths if (label, worth) not in here]
        for label, worths in (draws.printed if draws else {}).items()
    }
    return {label: worths for label, worths in elsewhere.items() if worths}


def check_name(assignment: Assignment, revisions: Sequence[Revision]) -> None:
    """Stop if git has this assignment under another name than its record has."""
    name, draws = assignment.name, stored_draws(assignment)
    if draws and revisions and draws.drawn_as != revisions[-1].drawn_as:
        raise InputError(
            f"{assignment.record_file} is not the record of {assignment.file}: assignments have "
            "swapped their names. Copy releases/ and submissions/ from the course where that was "
            "done."
        )
    for former in [] if draws else {revision.assignment for revision in revisions} - {name}:
        other = Assignment(assignment.course, former)
        if other.log.exists() and not other.record_file.exists():
            raise InputError(
                f"{name} was called {former}, and its decisions are still in {other.log}. Go back "
                f"to that name with `autograder rename {name} {former}`."
            )


def load_draws(assignment: Assignment, revisions: Sequence[Revision]) -> Draws:
    draws = stored_draws(assignment) or Draws(FORMAT, assignment.name, _unused_name(assignment))
    for revision in revisions:
        draws.drawn_as = revision.drawn_as
        draws.note_printing(revision)
        for slot in revision.slots:
            draws.streams[slot.id] = slot.stream
            draws.edits.setdefault(slot.id, {})[content(slot)] = slot.edit
    return draws


def _unused_name(assignment: Assignment) -> str:
    """An assignment that has been renamed keeps the draws of its first name."""
    others = map(stored_draws, assignment.course.assignments(with_removed=True))
    taken = {draws.drawn_as for draws in others if draws}
    names = (assignment.name if n == 1 else f"{assignment.name}~{n}" for n in count(1))
    return next(name for name in names if name not in taken)


def save_draws(assignment: Assignment, draws: Draws) -> None:
    write_atomically(assignment.draws_file, readable(draws, levels=2) + b"\n")
