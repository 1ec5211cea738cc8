"""Whether what a job's downloads were made from has changed since."""

import os
from functools import cached_property
from pathlib import Path

from autograder.lms.archives import OWN_FILE
from autograder.workflow.course.cache import digest, folder_digest, program_digest, stamp
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.decisions.log import KeysReleased, read_log
from autograder.workflow.export.request import QUIZZES
from autograder.workflow.jobs.store import Job
from autograder.workflow.jobs.tasks import Export, Pack, Reprint


class Sources:
    """Digests of what downloads are made from. Each is worked out once."""

    def __init__(self, course: CourseFolder) -> None:
        self._course = course
        self._marks: dict[str, str] = {}

    def of(self, job: Job) -> str:
        own = Assignment(self._course, job.assignment)
        if isinstance(job.task, Pack | Reprint):
            return digest(own.name, stamp(own.record_file))
        if not job.assignment:
            return digest(self._material, self._of_all_marks)
        if isinstance(job.task, Export) and job.task.to in QUIZZES:
            return digest(self._material, own.name, stamp(own.file))
        return digest(self._material, self._of_marks(own))

    @cached_property
    def _material(self) -> str:
        root = self._course.root
        folders = [root / name for name in ("questions", "models", "templates")]
        return digest(program_digest(), stamp(root / "course.toml"), folder_digest(folders))

    @cached_property
    def _of_all_marks(self) -> str:
        """Every hand-in passes through one folder, whose time spares a look at each student's."""
        assignments = [(_without_hand_ins(own), stamp(own.log)) for own in self._course.generated()]
        return digest(assignments, stamp(self._course.root / "portal" / "incoming"))

    def _of_marks(self, own: Assignment) -> str:
        if own.name not in self._marks:
            # An export of feedback records a release itself, which changes nothing that it wrote.
            decisions = [d.id for d in read_log(own.log) if not isinstance(d, KeysReleased)]
            # A folder's time changes when a file is put into it.
            folder = own.folder("submissions") / "portal"
            hand_ins = [stamp(f"{folder}/{student}") for student in _names(folder)]
            self._marks[own.name] = digest(_without_hand_ins(own), decisions, hand_ins)
        return self._marks[own.name]


def _without_hand_ins(own: Assignment) -> str:
    """The folders of uploaded files are named by their contents."""
    stamps = [stamp(path) for path in (own.course.roster_file, own.file, own.record_file)]
    return digest(own.name, stamps, ascii(_names(own.folder("submissions"))))


def _names(folder: Path) -> list[str]:
    return sorted(set(os.listdir(folder)) - {OWN_FILE}) if folder.is_dir() else []  # noqa: PTH208
