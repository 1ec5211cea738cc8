"""Generating an assignment, and generating it again."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from autograder.errors import InputError
from autograder.formats.id_grid import id_grid_for
from autograder.question import FORMAT, Revision
from autograder.workflow.course.draws import save_draws
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.plan import Plan, plan
from autograder.workflow.course.record import Record, load_record, save_record
from autograder.workflow.course.roster import Roster
from autograder.workflow.course.settings import apply_settings, check_own_file
from autograder.workflow.course.stored import encode
from autograder.workflow.course.tables import write_ids
from autograder.workflow.course.term import term_of
from autograder.workflow.generation.blank_sheets import write_sheets
from autograder.workflow.generation.differences import consequences, needs_replacing
from autograder.workflow.generation.draw import freeze_all
from autograder.workflow.generation.paper import with_rooms
from autograder.workflow.generation.print_shop import gather_for_printing
from autograder.workflow.generation.publish import (
    check_formats,
    has_handout,
    notes_on,
    publish,
    publish_changes,
    withdraw,
    withdraw_keys,
)
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.results.marked_with import has_pending_edit
from autograder.workflow.results.students import select

DEFAULT_FORMATS = ("notebook", "latex")


class Written(NamedTuple):
    students: list[str]
    formats: list[str]
    drawn: list[str]
    """The students whose variants are new."""
    has_versions: bool = False
    """Whether `students` are the letters of versions."""
    for_printing: Sequence[Path] = ()
    notes: Sequence[str] = ()
    """What to look at before printing."""
    sheets: Sequence[Path] = ()
    """An exam's answer sheets."""


def generate(
    assignment: Assignment,
    formats: Iterable[str] = DEFAULT_FORMATS,
    *,
    replace: bool = False,
    keys: bool = True,
    workers: Workers = ONE_PROCESS,
) -> Written:
    """Freeze a variant for each student who has none, then write handouts and keys.

    Formats that were generated before are kept up to date too, while their files are there.
    `replace` draws for everyone again. Earlier variants stay in the record, and still grade.
    """
    assignment.course.check_writable()
    with assignment.writing("releases", "handouts", "keys", "results"):
        formats, roster, planned = (
            check_formats(formats),
            Roster(assignment.course),
            plan(assignment),
        )
        check_own_file(assignment)
        before, students = planned.before, planned.letters or sorted(s.id for s in roster.students)
        if before and not replace and (changes := needs_replacing(assignment, planned, before)):
            raise InputError(
                f"{assignment.name} has changed since it was generated: {'; '.join(changes)}. Undo "
                "that, or run again with --replace. What was handed out will still grade."
            )
        record = _record(assignment, planned, roster, students, replace, workers)
        if before:
            formats = check_formats([*formats, *_formats_in_use(assignment, before)])
            _withdraw_outdated(assignment, before, record, keys)
        record = structs.replace(record, formats=sorted({*record.formats, *formats}))
        _save(assignment, planned, record, roster)
        codes = [record.variants[student] for student in students]
        notes = publish_changes(assignment, record, codes, formats, workers, keys)
        notes += consequences(assignment, before, record.revision) if before else []
        if before and record.revision.cover.exam and record.replaced != before.replaced:
            notes.append(
                "Someone may have sat the earlier printing, so each row of an answer sheet now "
                "needs the code from its paper."
            )
        piles = gather_for_printing(assignment, record, formats)
        sheets = write_sheets(assignment, record, workers)
        if has_pending_edit(assignment, record):
            from autograder.workflow.results.grade import mark_class
            from autograder.workflow.results.state import AssignmentState

            mark_class(AssignmentState(assignment, workers, is_locked=True))
    earlier = before.variants if before else {}
    drawn = [student for student in students if earlier.get(student) != record.variants[student]]
    return Written(students, formats, drawn, bool(planned.letters), piles, notes, sheets)


def _record(
    assignment: Assignment,
    planned: Plan,
    roster: Roster,
    students: Sequence[str],
    replace: bool,
    workers: Workers,
) -> Record:
    """The record with a variant for each of the students. Only the variants are stored yet."""
    seed, before = assignment.course.seed(), planned.before or Record(FORMAT, "", [], {}, [], {})
    revisions = _with(before.revisions, with_rooms(assignment, planned.revision, before.slots))
    stored = {path.stem for path in assignment.folder("releases").glob("variants/*.json")}
    kept = {} if replace else {s: code for s, code in before.variants.items() if code in stored}
    new = [student for student in students if student not in kept]
    drawn = zip(new, freeze_all(assignment, seed, revisions[-1], new, workers), strict=True)
    variants = dict(sorted([*kept.items(), *drawn]))
    replaced = {
        owner: codes
        for owner in sorted({*before.variants, *before.replaced})
        if (
            codes := [c for c in before.codes_of(owner) if c != variants.get(owner) and c in stored]
        )
    }
    is_exam = revisions[-1].cover.exam
    names = before.names | {student.id: student.name for student in roster.students}
    asked = {id_: table.asked for table in planned.tables for id_ in table.question_ids}
    return Record(
        format=FORMAT,
        term=term_of(seed),
        revisions=revisions,
        tables=before.tables | asked,
        formats=before.formats,
        variants=variants,
        replaced=replaced,
        names=dict(sorted(names.items())) if is_exam and not planned.letters else before.names,
        dropped=sorted(variants.keys() - set(students)) if is_exam else [],
        class_size=len(roster.students) if is_exam else 0,
        id_grid=id_grid_for([person.roster_id for person in roster.enrolled]) if is_exam else None,
    )


def _with(revisions: list[Revision], planned: Revision) -> list[Revision]:
    """The planned one is added unless it prints what the last one does."""
    for last in revisions[-1:]:
        if encode(structs.replace(last, number=0, program="")) == encode(planned):
            return revisions
    program = version("pgm-autograder")
    return [*revisions, structs.replace(planned, number=len(revisions) + 1, program=program)]


def _save(assignment: Assignment, planned: Plan, record: Record, roster: Roster) -> None:
    roster.save()
    write_ids(assignment.file, planned.tables)
    if planned.before:  # A corrected key is told from a new question by what was there before.
        apply_settings(assignment, planned.before)
    planned.draws.note_printing(record.revision)
    save_draws(assignment, planned.draws)
    save_record(assignment, record)
    apply_settings(assignment, record)


def _withdraw_outdated(assignment: Assignment, before: Record, record: Record, keys: bool) -> None:
    replaced = [s for s, code in before.variants.items() if record.variants.get(s) != code]
    withdraw(assignment, replaced)
    if not keys and record.revision.number != before.revision.number:
        withdraw_keys(assignment, list(before.variants))  # They would show the old points.


def _formats_in_use(assignment: Assignment, record: Record) -> list[str]:
    """Left as they are, these would show old dates, points or wording beside the new."""
    return [
        name
        for name in record.formats
        if any(has_handout(assignment, student, name) for student in record.variants)
    ]


def regenerate(
    assignment: Assignment,
    formats: Iterable[str] | None = None,
    *,
    student: str | None = None,
    keys: bool = True,
    workers: Workers = ONE_PROCESS,
) -> Written:
    """Write the files again from the record, by default in each format generated so far."""
    assignment.course.check_writable()
    with assignment.writing("handouts", "keys"):
        record = load_record(assignment)
        formats, variants = (
            check_formats(formats or record.formats),
            select(assignment, record, student),
        )
        # With versions, a student may have sat one that has been replaced. Its letter is meant.
        codes = [record.variants[owner] for owner in variants if owner in record.variants]
        files = publish(
            assignment, record, codes, formats, workers, keys=keys, whole_class=not student
        )
        notes = notes_on(files)
        piles = [] if student else gather_for_printing(assignment, record, formats)
        sheets = [] if student else write_sheets(assignment, record, workers)
    return Written(list(variants), formats, [], record.revision.has_versions, piles, notes, sheets)
