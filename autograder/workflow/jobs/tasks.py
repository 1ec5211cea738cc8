"""What a job can be asked to do. Equal tasks are the same work."""

from typing import ClassVar, Literal

from msgspec import Struct

TARGETS = {
    "canvas": "Grades for Canvas",
    "moodle": "Grades for Moodle",
    "blackboard": "Grades for Blackboard",
    "brightspace": "Grades for Brightspace",
    "feedback": "Feedback",
    "pickup": "Pickup site",
    "moodle-xml": "Quiz for Moodle",
    "qti": "Quiz for Canvas",
    "gradescope": "Autograder for Gradescope",
}


class _Task(Struct, tag=str.lower, frozen=True):
    is_for_instructors: ClassVar[bool] = True

    @property
    def has_uploads(self) -> bool:
        return False


class Generate(_Task, frozen=True):
    formats: list[str]
    keys: bool = True
    replacing: list[str] = []
    """The changes for which the instructor has agreed to new variants."""

    @property
    def title(self) -> str:
        return "Replace the variants" if self.replacing else "Generate"


class Pack(_Task, frozen=True):
    """The whole class's files as one zip."""

    is_for_instructors: ClassVar[bool] = False
    folder: Literal["handouts", "keys"]

    @property
    def title(self) -> str:
        return f"All {self.folder}"


class Reprint(_Task, frozen=True):
    is_for_instructors: ClassVar[bool] = False
    code: str
    formats: list[str]

    @property
    def title(self) -> str:
        return f"Reprint {self.code}"


class TakeIn(_Task, frozen=True):
    """Take in the job's uploads, and grade."""

    is_for_instructors: ClassVar[bool] = False
    first: str
    """The name of the first file."""
    files: int
    digest: str
    """Of all their names and contents."""

    @property
    def has_uploads(self) -> bool:
        return True

    @property
    def files_in_words(self) -> str:
        return f"{self.first} and {self.files - 1:,} more" if self.files > 1 else self.first

    @property
    def title(self) -> str:
        return f"Grade {self.files_in_words}"


class Export(_Task, frozen=True):
    to: str
    into: str = ""
    """The learning system's grade export, by its place among the job's uploads."""
    column: str = ""
    out_of: float | None = None
    missing_as_zero: bool = False
    with_feedback: bool = False
    variants: int = 30

    @property
    def has_uploads(self) -> bool:
        return bool(self.into)

    @property
    def title(self) -> str:
        return TARGETS[self.to] + (", with feedback" if self.with_feedback else "")


class GradeTable(_Task, frozen=True):
    title: ClassVar[str] = "Table of grades"


class Report(_Task, frozen=True):
    title: ClassVar[str] = "Class report"


class Gradebook(_Task, frozen=True):
    title: ClassVar[str] = "Gradebook"
    missing_as_zero: bool = False


Task = Generate | Pack | Reprint | TakeIn | Export | GradeTable | Report | Gradebook
