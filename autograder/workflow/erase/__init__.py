"""Erasing all that a course holds about one student. If it is interrupted, run it again."""

import shutil
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.errors import InputError, unknown
from autograder.files import file_name, write_atomically
from autograder.lms.directory import Directory
from autograder.lms.roster import Student, roster_without
from autograder.workflow.course.erased import note_erased
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.layouts import layouts_path
from autograder.workflow.course.people import save_people
from autograder.workflow.course.record import load_variant, save_record, variant_json
from autograder.workflow.course.roster import Roster
from autograder.workflow.course.stored import BACKUP
from autograder.workflow.course.unseen import unseen_file
from autograder.workflow.decisions.log import Withdraw, of_type, remove
from autograder.workflow.erase.shared_files import Subject, erase_submissions, sheet_without
from autograder.workflow.generation.publish import withdraw
from autograder.workflow.jobs.store import JobStore
from autograder.workflow.online.drafts import draft_folder
from autograder.workflow.online.links import keys_path, load_keys, save_keys
from autograder.workflow.online.regrades import regrade_folder
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.results.grade import is_up_to_date, mark_class, update
from autograder.workflow.results.marked_with import marked_with_file
from autograder.workflow.results.state import AssignmentState, opened


class Erased(NamedTuple):
    student: str
    kept: list[str]
    """Other students' work that bears this student's name or variant."""


def erase(course: CourseFolder, student: str, *, workers: Workers = ONE_PROCESS) -> Erased:
    course.check_writable()
    roster = Roster(course)
    everyone = {person.id: person for person in roster.everyone}
    if not (who := roster.find(student) or Directory(p.student for p in roster.gone).find(student)):
        raise InputError(unknown("student", student, everyone))
    JobStore(course).check_idle()
    generated, kept = course.generated(with_removed=True), []
    graded = [a for a in generated if a.folder("results").joinpath("grades.csv").exists()]
    for assignment in generated:
        with opened(assignment, workers) as state:
            if assignment in graded and not is_up_to_date(state):
                mark_class(state)
            kept += _from_assignment(state, who)
    _from_portal(course, who)
    _remove(course.root / "results" / "gradebook.csv", *course.root.glob(f"releases/**/{BACKUP}"))
    # These two come last, as they are how the student is found.
    with course.lock():
        note_erased(course, who)
        if who in roster.students:
            rows = roster_without(course.roster_file, roster.students.index(who))
            write_atomically(course.roster_file, rows)
        _remove(course.roster_cache)
        if course.register.exists():
            save_people(course, [person for person in everyone.values() if person.id != who.id])
    for assignment in graded if roster.students != [who] else ():
        update(assignment, workers=workers)
    return Erased(who.id, kept)


def _from_assignment(state: AssignmentState, who: Student) -> list[str]:
    assignment, record = state.assignment, state.record
    ids = [who.id, *[id_ for id_, person in state.roster.merged.items() if person == who.id]]
    has_versions = record.revision.has_versions
    if who not in state.students:  # So that the files of one who has left are found to be theirs.
        state.students.append(who)
    variants = assignment.folder("releases") / "variants"
    is_letter = has_versions and who.id in record.variants
    own = [
        p for p in variants.glob("*.json") if state.index.owner(p.stem) == who.id and not is_letter
    ]
    subject = Subject(who, {path.stem for path in own}, state.roster.directory)
    borrowed = {
        attempt.variant
        for student, attempts in state.holdings.attempts.items()
        if student != who.id
        for attempt in attempts
    }
    borrowed |= {state.work(other).variant for other in state.students if other != who}
    kept = erase_submissions(state, subject)
    for path in [path for path in own if path.stem in borrowed]:
        # Another student's work is marked against it.
        variant = replace(load_variant(assignment, path.stem), student="an erased student")
        write_atomically(path, variant_json(variant))
        own.remove(path)
    for path in assignment.folder("sheets").glob("[!.]*"):
        if path.is_file() and (content := sheet_without(path.name, path.read_bytes(), subject)):
            write_atomically(path, content)
    _from_log(state, who)
    results = assignment.folder("results")
    _remove(*[results / own for own in ("grades.csv", "unmatched.csv", "report.html")])
    _remove(marked_with_file(assignment), assignment.folder("exports"))
    for id_ in ids:
        _remove(assignment.marks(id_), assignment.feedback(id_), assignment.runs(id_))
        _remove(regrade_folder(assignment, id_), draft_folder(assignment, id_))
    _remove(
        *[
            assignment.cache(name)
            for name in ("held.json", "sheets", "pages", "graded", "written", "drawn")
        ]
    )
    if not is_letter:
        withdraw(assignment, ids)
        for id_ in ids:
            _remove(
                *[assignment.folder(f) / file_name(id_) for f in ("handouts", "keys", "edited")]
            )
            for table in (record.variants, record.replaced, record.names):
                table.pop(id_, None)
        _remove(*own, *[layouts_path(assignment, path.stem) for path in own])
        dropped = [other for other in record.dropped if other not in ids]
        save_record(assignment, replace(record, dropped=dropped))
    return kept


def _from_log(state: AssignmentState, who: Student) -> None:
    own = {id_ for id_, student in state.decisions.students.items() if student == who.id}
    own |= {d.id for d in of_type(state.decisions.log, Withdraw) if d.decision in own}
    if own:
        remove(state.assignment.log, own)


def _from_portal(course: CourseFolder, who: Student) -> None:
    JobStore(course).clear(everything=True)
    folder = keys_path(course).parent
    _remove(
        folder / "links.csv",
        folder / "open.html",
        unseen_file(course),
        folder / "practice/student" / f"{file_name(who.id)}.json",
        folder / "practice/student" / f"{file_name(who.id)}.damaged",
    )
    if keys_path(course).exists() and who.id in (keys := load_keys(course)).renewed:
        del keys.renewed[who.id]
        save_keys(course, keys)


def _remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
