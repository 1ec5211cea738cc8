"""Opening a course, which first brings what is stored up to date."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

from autograder.errors import InputError
from autograder.workflow.course.draws import renamed
from autograder.workflow.course.folder import CourseFolder, Location
from autograder.workflow.course.stored import is_older
from autograder.workflow.notices import Notice


def _log(notice: Notice) -> None:
    from autograder.workflow.results.sentences import notice_lines

    logging.getLogger("autograder").warning("%s", "\n".join(notice_lines(notice)))


class Course(CourseFolder):
    @classmethod
    def open(
        cls, folder: Location | None = None, announce: Callable[[Notice], None] = _log
    ) -> Self:
        """The course in this folder or, given none, in the nearest one upward.

        `announce` is told what the user has to know, such as whose scores an edit has changed.
        """
        course = cls(cls.find(folder).root, announce)
        if course._has_older_files():
            from autograder.workflow.migration import migrate

            migrate(course := course.writable())
        if renamed(course):
            from autograder.workflow.decisions.refiling import misfiled, refile
            from autograder.workflow.term.renaming import finish_renaming, left_behind

            if left_behind(course):
                finish_renaming(course := course.writable())
            if misfiled(course):
                refile(course := course.writable())
        return course

    @classmethod
    def find(cls, folder: Location | None = None) -> Self:
        """As `open`, for one who reads only the course's material."""
        start = Path(folder or ".").resolve()
        if course := cls._among([start]) if folder else cls.nearest():
            return course
        raise InputError(
            f"There is no course.toml in {start}{'' if folder else ' or above it'}. "
            "Name a course with --course DIR, or make one with `autograder init DIR`."
        )

    @classmethod
    def nearest(cls) -> Self | None:
        return cls._among([Path.cwd(), *Path.cwd().parents])

    @classmethod
    def _among(cls, folders: Iterable[Path]) -> Self | None:
        return next((cls(root, _log) for root in folders if (root / "course.toml").is_file()), None)

    @classmethod
    def create(cls, folder: Location, seed: str | None = None) -> Self:
        """Copy the sample course into a new or empty folder. The seed defaults to a secret one."""
        from autograder.workflow.term.creating import copy_sample

        return cls(copy_sample(folder, seed), _log)

    def new_term(self, folder: Location) -> Self:
        """Copy the material into a new folder, with a new seed and no student, work or decision."""
        from autograder.workflow.term.creating import copy_material

        return type(self)(copy_material(self, folder), self.announce)

    def _has_older_files(self) -> bool:
        patterns = (
            "releases/students.json",
            "releases/*/release.json",
            "releases/*/unconverted.json",
            "decisions/*.jsonl",
        )
        return any(is_older(path) for pattern in patterns for path in self.root.glob(pattern))
