"""Whether a job's downloads are still what the same job would make now."""

import os
from pathlib import Path

from autograder.lms.archives import is_clutter
from autograder.workflow.course.cache import digest, folder_digest, program_digest, stamp
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.decisions.log import KeysReleased, read_log
from autograder.workflow.export.request import QUIZZES
from autograder.workflow.jobs.store import Job, JobStore
from autograder.workflow.jobs.tasks import Export, Pack, Reprint


class Sources:
    """Digests of what downloads are made from. Each is worked out once."""

    def __init__(self, store: JobStore) -> None:
        self._store, self._course = store, store.course
        self._marks: dict[str, str] = {}

    def is_current(self, job: Job) -> bool:
        is_there = job.status == "done" and job.sources and self._store.outputs(job).exists()
        return bool(is_there) and job.sources == self.of(job)

    def of(self, job: Job) -> str:
        course, own = self._course, Assignment(self._course, job.assignment)
        if isinstance(job.task, Pack | Reprint):
            return digest(own.name, stamp(own.record_file))
        if not job.assignment:
            return digest(_material(course), list(map(self._of_marks, course.generated())))
        if isinstance(job.task, Export) and job.task.to in QUIZZES:
            return digest(_material(course), own.name, stamp(own.file))
        return digest(_material(course), self._of_marks(own))

    def _of_marks(self, own: Assignment) -> str:
        if own.name not in self._marks:
            # An export of feedback records a release itself, which changes nothing that it wrote.
            decisions = [d.id for d in read_log(own.log) if not isinstance(d, KeysReleased)]
            work = own.folder("submissions")
            self._marks[own.name] = digest(
                own.name,
                [stamp(path) for path in (own.course.roster_file, own.file, own.record_file)],
                decisions,
                _entries(work),
                _entries(work / "portal"),
            )
        return self._marks[own.name]


def _material(course: CourseFolder) -> str:
    folders = [course.root / name for name in ("questions", "models", "templates")]
    return digest(program_digest(), stamp(course.root / "course.toml"), folder_digest(folders))


def _entries(folder: Path) -> str:
    """A folder's time changes when a file is put into it, so the files need not be listed."""
    if not folder.is_dir():
        return ""
    with os.scandir(folder) as entries:
        stamps = sorted((e.name, stamp(e.path)) for e in entries if not is_clutter(e.name))
    return digest(ascii(stamps))
