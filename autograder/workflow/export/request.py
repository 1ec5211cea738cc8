"""What is asked of an export, and what it gives."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from autograder.errors import InputError
from autograder.workflow.folder.course import Assignment, Location
from autograder.workflow.folder.schedule import schedule


class Request(NamedTuple):
    to: str
    out: Location | None = None
    """A folder. By default, exports/ASSIGNMENT in the course."""
    into: Location | None = None
    """The learning system's grade export. By default, the roster."""
    column: str | None = None
    missing_as_zero: bool = False
    with_feedback: bool = False
    """In a pickup site, which has no real login."""
    variants: int = 30
    """In each pool of a quiz."""
    out_of: float | Fraction | None = None
    """The maximum of the grade column, where the learning system's file gives none."""

    def folder(self, assignment: Assignment) -> Path:
        return Path(self.out) if self.out else assignment.folder("exports")


class Exported(NamedTuple):
    files: dict[str, Path]
    """By what each is."""
    notes: list[str]


def refuse_exam(assignment: Assignment) -> None:
    if schedule(assignment).exam:
        raise InputError(f"{assignment.name} is an exam, and is never exported for students.")
