"""What is asked of an export, and what it gives."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from autograder.errors import InputError
from autograder.workflow.course.folder import Assignment, Location
from autograder.workflow.course.record import load_record
from autograder.workflow.course.settings import recorded_settings
from autograder.workflow.course.toml_files import AssignmentSettings, read_toml

GRADE_SYSTEMS = ("canvas", "moodle", "blackboard", "brightspace")
QUIZZES = ("moodle-xml", "qti")
MOST_VARIANTS = 1000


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
    if assignment.file.is_file():
        typed = read_toml(assignment.file, AssignmentSettings)
        is_exam = typed.exam or typed.versions > 0
    else:
        is_exam = recorded_settings(assignment, load_record(assignment)).exam
    if is_exam:
        raise InputError(f"{assignment.name} is an exam, and is never exported for students.")
