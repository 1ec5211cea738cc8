"""Printing a variant and its keys again, from nothing but the code on one of its pages."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder import variant_code
from autograder.errors import InputError
from autograder.question import Revision, Variant, labels
from autograder.workflow.course.folder import Assignment, CourseFolder, Location
from autograder.workflow.course.record import Record, load_record, load_variant, variant_path
from autograder.workflow.course.stored import encode
from autograder.workflow.generation.publish import check_formats, notes_on, publish
from autograder.workflow.parallel.workers import ONE_PROCESS


class Reprinted(NamedTuple):
    assignment: Assignment
    code: str
    student: str
    """Or the letter of a version."""
    is_version: bool
    replaced: bool
    folder: Path
    notes: list[str]


def reprint(
    course: CourseFolder,
    code: str,
    formats: Iterable[str] = ("pdf",),
    *,
    out: Location | None = None,
) -> Reprinted:
    """It needs only the record. The files go to `out`, or to exports/ASSIGNMENT/CODE.

    The record cannot tell which revision went to the print shop, so earlier ones get subfolders.
    """
    assignment, code = find_code(course, code)
    record, variant = load_record(assignment), load_variant(assignment, code)
    folder = Path(out) if out else course.output(assignment.folder("exports") / code)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    formats, notes = check_formats(formats), list[str]()
    course.notice_templates()
    alone = replace(record, variants={variant.student: code})
    for age, revision in enumerate(_printings(record, variant)):
        place = folder / f"earlier-{age}" if age else folder
        files = publish(
            assignment, alone, [code], formats, ONE_PROCESS, revision=revision, out=place
        )
        notes += notes_on(files)
        if age:
            notes.append(
                f"Revision {revision.number} had another cover or other points: see {place}."
            )
    notes = list(dict.fromkeys(notes))
    replaced = record.variants.get(variant.student) != code
    return Reprinted(assignment, code, variant.student, variant.is_version, replaced, folder, notes)


def _printings(record: Record, variant: Variant) -> list[Revision]:
    """Each way in which the variant has been generated, the latest first."""
    since = [r for r in reversed(record.revisions) if r.number >= variant.revision]
    own = [r for r in since if labels(r.slots) == labels(variant.slots)]
    faces: dict[bytes, Revision] = {}
    # If the record was lost and made anew, only the variant still knows its points.
    for revision in own or [replace(record.revision, slots=variant.slots)]:
        faces.setdefault(
            encode([revision.cover, [replace(s, room=None) for s in revision.slots]]), revision
        )
    return list(faces.values())


def find_code(course: CourseFolder, typed: str) -> tuple[Assignment, str]:
    if not (code := variant_code.as_meant(typed)):
        raise InputError(
            f"{typed!r} is not a code. A code has eight letters and digits, as in K7Q2-M9XD, and "
            "is at the foot of every page."
        )
    assignments = course.assignments(with_removed=True)
    for assignment in assignments:
        if variant_path(assignment, code).is_file():
            return assignment, code
    if variant_code.is_valid(code):
        raise InputError(
            f"No assignment in {course.root} has the variant {code}. If it is from another term, "
            "look in that term's course. Otherwise, restore the folder releases/."
        )
    near = [
        f"{other} ({assignment.name})"
        for other in variant_code.corrections(code)
        for assignment in assignments
        if variant_path(assignment, other).is_file()
    ]
    remedy = f"Did you mean {' or '.join(near)}?" if near else "Compare it with the page."
    raise InputError(f"{code} is mistyped: its check character does not fit. {remedy}")
