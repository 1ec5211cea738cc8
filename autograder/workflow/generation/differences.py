"""How an assignment file differs from its record, and what replacing the variants leads to."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.exact import trimmed
from autograder.lms.roster import Student
from autograder.question import Revision, labels
from autograder.slots import Slot
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.plan import Plan, plan
from autograder.workflow.course.record import Record
from autograder.workflow.course.roster import Roster
from autograder.workflow.course.stored import encode
from autograder.workflow.course.term import term_of
from autograder.workflow.decisions.log import Amend, in_force, of_type, read_log
from autograder.workflow.results.sentences import named

_ON_THE_COVER = {
    "course": "name for the course",
    "title": "title",
    "due": "deadline",
    "time_zone": "time zone",
    "intro": "introduction",
    "exam": "layout",
    "paper": "size of paper",
    "duration": "duration",
    "cover_page": "cover",
}
_AMENDED = {"drop": "dropped", "credit": "credited", "accept": "open to another answer"}


class Comparison(NamedTuple):
    planned: Plan
    replacing: list[str]
    reprinting: list[str]


def compare(assignment: Assignment, students: Sequence[Student] | None = None) -> Comparison:
    """The assignment's file with what has been generated, if anything has."""
    planned = plan(assignment)
    if not (record := planned.before):
        return Comparison(planned, [], [])
    students = Roster(assignment.course).students if students is None else students
    replacing = needs_replacing(assignment, planned, record)
    return Comparison(planned, replacing, needs_reprinting(planned, record, students))


def needs_replacing(assignment: Assignment, planned: Plan, record: Record) -> list[str]:
    """The changes that take new variants."""
    old, new = ({slot.id: slot for slot in r.slots} for r in (record.revision, planned.revision))
    changes = [f"{id_} is gone" for id_ in old if id_ not in new]
    for id_, slot in new.items():
        if id_ not in old:
            changes.append(f"{id_} is new")
        elif slot.edit != old[id_].edit:
            changes.append(f"{id_} has another {_edited(old[id_], slot)}")
    if not changes and labels(record.revision.slots) != labels(planned.revision.slots):
        changes.append("the questions are in another order")
    if record.revision.has_versions != planned.revision.has_versions:
        changes.append("it has versions now" if planned.letters else "it has no versions now")
    course = assignment.course
    if course.has_seed and record.term not in ("", term_of(course.seed())):
        changes.append("the seed is another")
    return changes


def needs_reprinting(planned: Plan, record: Record, students: Sequence[Student]) -> list[str]:
    """The changes that handouts do not show yet, and that take no new variant of anyone's."""
    old, new = record.revision, planned.revision
    printed = {slot.id: slot.points for slot in old.slots}
    changes = [
        f"{slot.id} is worth {trimmed(slot.points)}, but handouts say {trimmed(printed[slot.id])}"
        for slot in new.slots
        if printed.get(slot.id, slot.points) != slot.points
    ]
    layouts = {slot.id: _layout(slot) for slot in old.slots}
    changes += [
        f"{slot.id} has another marking, title or room than handouts show"
        for slot in new.slots
        if layouts.get(slot.id, _layout(slot)) != _layout(slot)
    ]
    changes += [
        f"handouts have another {words}"
        for field, words in _ON_THE_COVER.items()
        if encode(getattr(old.cover, field)) != encode(getattr(new.cover, field))
    ]
    owners = planned.letters or [student.id for student in students]
    if lacking := [owner for owner in owners if owner not in record.variants]:
        changes.append(f"there is no variant for {named(lacking)}")
    return changes


def _layout(slot: Slot) -> object:
    return slot.marking, slot.title, slot.minutes, slot.working_cm


def _edited(old: Slot, new: Slot) -> str:
    if old.kind != new.kind:
        return "kind"
    if old.parts != new.parts:
        return "choice of parts"
    names = sorted({*old.options, *new.options})
    options = [n for n in names if encode(old.options.get(n)) != encode(new.options.get(n))]
    return f"value for {', '.join(options)}" if options else "wording, model or code"


def consequences(assignment: Assignment, before: Record, revision: Revision) -> list[str]:
    """What the instructor has to know about old work, if the variants are replaced by these."""
    old, new = ({slot.id: slot for slot in r.slots} for r in (before.revision, revision))
    notes = [
        f"{name} is {_AMENDED[a.action]} only for those who hand in an old variant. If the "
        f"new one needs that too, use `autograder amend {assignment.name} {name}` again."
        for a in of_type(in_force(read_log(assignment.log), {}), Amend)
        if a.question in old and a.question in new
        if a.changes_marks_of(old[a.question]) and not a.changes_marks_of(new[a.question])
        for name in [f"{a.question}:{a.letter}" if a.letter else a.question]
    ]
    for id_ in [id_ for id_, slot in new.items() if id_ == slot.table and id_ not in before.tables]:
        gone = [
            s.id
            for s in old.values()
            if s.id == s.table and s.id not in new and s.kind == new[id_].kind
        ]
        if gone:
            ids = " or ".join(f'id = "{other}"' for other in gone)
            notes.append(
                f"{id_} counts as a new question, and old variants keep their own points and key. "
                f"If it is one of theirs, write {ids} into its table and replace again."
            )
    return notes
