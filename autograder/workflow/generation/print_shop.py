"""The file for the print shop, which has every copy of an exam."""

from collections.abc import Callable, Sequence
from math import ceil
from pathlib import Path
from typing import TypeVar

from autograder.paper import PageCode
from autograder.workflow.course.cache import Journal, digest, stamp
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.layouts import layouts_of
from autograder.workflow.course.record import Record
from autograder.workflow.generation.printed import print_files

T = TypeVar("T")

_COPIES_IN_A_FILE = 2000
_STUDENTS_FOR_A_SPARE, _FEWEST_SPARES = 20, 4


def gather_for_printing(
    assignment: Assignment, record: Record, formats: Sequence[str]
) -> list[Path]:
    """A copy for every student in one file; in several for a huge class."""
    if not (record.revision.cover.exam and "pdf" in formats):
        return []
    from autograder.formats.pdf_pages import collate
    from autograder.formats.stamps import write_numbered
    from autograder.workflow.generation.extra_sheets import write_extra_sheets

    write_extra_sheets(assignment, record)
    dropped = set(record.dropped)
    owners = [who for who in record.variants if who not in dropped]
    exams, course = [assignment.handout(who, ".pdf") for who in owners], assignment.course
    inputs = digest(record.class_size, owners, list(map(stamp, exams)))
    journal = Journal(assignment.cache("print-files"), course.root, bool)
    if journal.done({assignment.name: inputs}):
        return print_files(assignment)
    withdraw_print_files(assignment)
    if record.revision.has_versions:
        paths = _in_files(assignment, _numbered(assignment, record, owners), write_numbered)
    else:
        paths = _in_files(assignment, exams, collate)
    with journal.adding() as add:
        add(assignment.name, inputs, list(map(course.relative, paths)), True)
    return paths


def _numbered(
    assignment: Assignment, record: Record, letters: Sequence[str]
) -> list[tuple[Path, PageCode]]:
    """Each version counts its own copies, so no number changes its meaning with the class."""
    spare = max(ceil(record.class_size / _STUDENTS_FOR_A_SPARE), _FEWEST_SPARES)
    rounds = ceil((record.class_size + spare) / len(letters))
    codes = {assignment.handout(letter, ".pdf"): record.variants[letter] for letter in letters}
    layouts = {code: layouts_of(assignment, code)[-1].id for code in codes.values()}
    return [
        (path, PageCode(code, layouts[code], copy, 1))
        for copy in range(1, rounds + 1)
        for path, code in codes.items()
    ]


def _in_files(
    assignment: Assignment, copies: Sequence[T], write: Callable[[Sequence[T], Path], None]
) -> list[Path]:
    starts, paths = range(0, len(copies), _COPIES_IN_A_FILE), []
    for number, start in enumerate(starts, start=1):
        name = f"{assignment.name}-print{f'-{number}' if len(starts) > 1 else ''}.pdf"
        paths.append(assignment.folder("handouts") / name)
        write(copies[start : start + _COPIES_IN_A_FILE], paths[-1])
    return paths


def withdraw_print_files(assignment: Assignment) -> None:
    for path in print_files(assignment):
        path.unlink()
