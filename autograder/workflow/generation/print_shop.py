"""The file for the print shop, which has every copy of an exam."""

from collections.abc import Sequence
from pathlib import Path

from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import Record
from autograder.workflow.generation.printed import print_files

_COPIES_IN_A_FILE = 2000


def gather_for_printing(
    assignment: Assignment, record: Record, formats: Sequence[str]
) -> list[Path]:
    """Every version, or every student's exam, in one file; in several for a huge class."""
    if not (record.revision.cover.exam and "pdf" in formats):
        return []
    from autograder.formats.pdf_pages import collate

    withdraw_print_files(assignment)
    dropped = set(record.dropped)
    copies = [assignment.handout(who, ".pdf") for who in record.variants if who not in dropped]
    starts, paths = range(0, len(copies), _COPIES_IN_A_FILE), []
    for number, start in enumerate(starts, start=1):
        name = f"{assignment.name}-print{f'-{number}' if len(starts) > 1 else ''}.pdf"
        paths.append(assignment.folder("handouts") / name)
        collate(copies[start : start + _COPIES_IN_A_FILE], paths[-1])
    return paths


def withdraw_print_files(assignment: Assignment) -> None:
    for path in print_files(assignment):
        path.unlink()
