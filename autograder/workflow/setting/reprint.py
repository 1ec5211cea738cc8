"""Printing a variant and its keys again, from nothing but the code on one of its pages."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder import variant_code
from autograder.errors import InputError
from autograder.workflow.folder.course import Assignment, Course, Location
from autograder.workflow.folder.record import load_release, load_variant, variant_path
from autograder.workflow.parallel.workers import ONE_PROCESS
from autograder.workflow.setting.editions import editions_of
from autograder.workflow.setting.publish import check_formats, notes_on, publish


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
    course: Course, code: str, formats: Iterable[str] = ("pdf",), *, out: Location | None = None
) -> Reprinted:
    """It needs only the record. The files go to `out`, or to exports/ASSIGNMENT/CODE.

    The record cannot tell which cover went to the print shop, so earlier ones get subfolders.
    """
    assignment, code = _find(course, code)
    release, variant = load_release(assignment), load_variant(assignment, code)
    folder = Path(out) if out else assignment.folder("exports") / code
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    formats, notes = check_formats(formats), list[str]()
    for age, edition in enumerate(editions_of(assignment, release, code)):
        place = folder / f"earlier-{age}" if age else folder
        alone = replace(edition, variants={variant.student: code})
        notes += notes_on(publish(assignment, alone, [code], formats, ONE_PROCESS, out=place))
        if age:
            notes.append(
                f"It was generated before with another cover, paper or points: see {place}."
            )
    notes = list(dict.fromkeys(notes))
    replaced = release.variants.get(variant.student) != code
    return Reprinted(assignment, code, variant.student, variant.is_version, replaced, folder, notes)


def _find(course: Course, typed: str) -> tuple[Assignment, str]:
    if not (code := variant_code.as_meant(typed)):
        raise InputError(
            f"{typed!r} is not a code. A code has eight letters and digits, as in K7Q2-M9XD, and "
            "is at the foot of every page."
        )
    assignments = course.assignments()
    for assignment in assignments:
        if variant_path(assignment, code).is_file():
            return assignment, code
    if variant_code.is_valid(code):
        raise InputError(
            f"No assignment in {course.root} has the variant {code}. Name the course of that year "
            "with --course, or restore its releases/ folder."
        )
    near = [
        f"{other} ({assignment.name})"
        for other in variant_code.corrections(code)
        for assignment in assignments
        if variant_path(assignment, other).is_file()
    ]
    remedy = f"Did you mean {' or '.join(near)}?" if near else "Compare it with the page."
    raise InputError(f"{code} is mistyped: its check character does not fit. {remedy}")
