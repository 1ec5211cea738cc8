"""Erasing all that a course holds about one student. If it is interrupted, run it again."""

import shutil
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.errors import InputError, unknown
from autograder.files import file_name, write_atomically
from autograder.lms.directory import Directory
from autograder.lms.roster import Student, roster_without
from autograder.workflow.decisions.log import Personal, Withdraw, read_log, remove
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.erase.shared_files import Subject, erase_submissions, sheet_without
from autograder.workflow.folder.course import Assignment, Course
from autograder.workflow.folder.record import load_variant, release_path, save_release
from autograder.workflow.folder.register import registered, save_register
from autograder.workflow.folder.stored import readable
from autograder.workflow.marking.grade import opened, update
from autograder.workflow.marking.standing import Standing
from autograder.workflow.online.links import keys_path, load_keys, save_keys
from autograder.workflow.online.regrades import regrade_folder
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.setting.publish import withdraw


class Erased(NamedTuple):
    student: str
    kept: list[str]
    """Other students' work that bears this student's name or variant."""


def erase(course: Course, student: str, *, workers: Workers = ONE_PROCESS) -> Erased:
    roster = course.roster()
    everyone = list((registered(course.register) | {s.id: s for s in roster}).values())
    if not (who := Directory(roster).find(student) or Directory(everyone).find(student)):
        raise InputError(unknown("student", student, [s.id for s in everyone]))
    released = [a for a in course.assignments() if release_path(a).exists()]
    graded, kept = [a for a in released if a.folder("results").joinpath("grades.csv").exists()], []
    for assignment in released:
        with opened(assignment, workers) as standing:
            kept += _from_assignment(standing, who)
    _from_portal(course, who)
    _remove(course.root / "results" / "gradebook.csv")
    # These two come last, as they are how the student is found.
    if who in roster:
        path = course.root / "roster.csv"
        write_atomically(path, roster_without(path, roster.index(who)))
    if course.register.exists():
        save_register(
            [s for s in registered(course.register).values() if s.id != who.id], course.register
        )
    for assignment in graded if roster != [who] else ():
        update(assignment, workers=workers)
    return Erased(who.id, kept)


def _from_assignment(standing: Standing, who: Student) -> list[str]:
    assignment, release, name = standing.assignment, standing.release, file_name(who.id)
    if who not in standing.roster:
        standing.roster.append(who)
        standing.decide(standing.log)
    variants = assignment.folder("releases") / "variants"
    own = (
        []
        if release.has_versions
        else [p for p in variants.glob("*.json") if standing.owners.of(p.stem) == who.id]
    )
    subject = Subject(who, {path.stem for path in own}, standing.directory)
    borrowed = {
        attempt.variant
        for student, attempts in standing.matcher.attempts.items()
        if student != who.id
        for attempt in attempts
    }
    kept = erase_submissions(standing, subject)
    for path in [path for path in own if path.stem in borrowed]:
        # Another student's work is marked against it.
        variant = replace(load_variant(assignment, path.stem), student="an erased student")
        write_atomically(path, readable(variant, levels=5) + b"\n")
        own.remove(path)
    for path in assignment.folder("sheets").glob("[!.]*"):
        if path.is_file() and (content := sheet_without(path.name, path.read_bytes(), subject)):
            write_atomically(path, content)
    _from_log(assignment, who)
    results = assignment.folder("results")
    _remove(*[results / own for own in ("grades.csv", "unmatched.csv", "report.html")])
    _remove(assignment.marks(who.id), assignment.feedback(who.id), assignment.runs(who.id))
    _remove(
        *[
            assignment.cache(name)
            for name in ("held.json", "sheets", "pages", "graded", "written", "drawn")
        ]
    )
    _remove(assignment.folder("exports"), regrade_folder(assignment, who.id))
    if not release.has_versions:
        withdraw(assignment, [who.id])
        _remove(
            assignment.folder("handouts") / name,
            assignment.folder("keys") / name,
            assignment.folder("edited") / name,
            *own,
        )
        codes, names = (
            {k: v for k, v in d.items() if k != who.id} for d in (release.variants, release.names)
        )
        dropped = [other for other in release.dropped if other != who.id]
        save_release(assignment, replace(release, variants=codes, names=names, dropped=dropped))
    return kept


def _from_log(assignment: Assignment, who: Student) -> None:
    if log := read_log(assignment):
        pseudonym = Pseudonyms(assignment).of(who.id)
        own = {d.id for d in log if isinstance(d, Personal) and d.student == pseudonym}
        remove(
            assignment, own | {d.id for d in log if isinstance(d, Withdraw) and d.decision in own}
        )


def _from_portal(course: Course, who: Student) -> None:
    folder = keys_path(course).parent
    _remove(
        folder / "links.csv",
        folder / "open.html",
        folder / "practice/student" / f"{file_name(who.id)}.json",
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
