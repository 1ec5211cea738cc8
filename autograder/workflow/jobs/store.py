"""Where jobs are kept: each has a folder in `portal/jobs/`.

The server, the job's process and other commands know of each other only through these files.
"""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import sync_entry, write_atomically, write_durably
from autograder.workflow.course.cache import stamp
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.stored import encode, load
from autograder.workflow.jobs.tasks import Task

DAYS_KEPT = 14
MOST_KEPT = 100
MOST_WAITING = 20

_REMEDY = "Start the job again."


class Download(Struct):
    label: str
    place: str
    """Among the job's outputs."""
    holds_keys: bool = False


class Result(Struct):
    format: Literal[1]
    lines: list[str] = []
    lists: dict[str, list[str]] = {}
    """By their headings."""
    downloads: list[Download] = []
    announced: list[list[str]] = []
    """What the workflow had to tell on the way, each with its heading first."""


class Progress(Struct):
    format: Literal[1]
    step: str
    done: int
    total: int


class Job(Struct):
    format: Literal[1]
    id: str
    author: str
    time: datetime
    assignment: str
    """Empty for a job about the whole course."""
    task: Task
    status: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    starts: int = 0
    """How often a process has begun it."""
    problem: str = ""
    sources: str = ""
    """A digest of what its downloads were made from. Empty if it has none."""

    @property
    def is_active(self) -> bool:
        return self.status in ("waiting", "running")


class JobStore:
    def __init__(self, course: CourseFolder) -> None:
        self.course, self.folder = course, course.root / "portal" / "jobs"
        self.incoming = self.folder / ".incoming"
        """Has a folder for each upload that is not a job's yet."""

    def uploads(self, job: Job) -> Path:
        return self.folder / job.id / "uploads"

    def outputs(self, job: Job) -> Path:
        return self.folder / job.id / "outputs"

    def scratch(self, job: Job) -> Path:
        """For what lasts only as long as the job's process."""
        return self.folder / job.id / "scratch"

    def all(self) -> list[Job]:
        """The oldest first. One that cannot be read is passed over, and cleared away in time."""
        found = [self.find(folder.name) for folder in self.folder.glob("[!.]*")]
        return sorted(filter(None, found), key=lambda job: job.time)

    def active(self) -> list[Job]:
        return [job for job in self.all() if job.is_active]

    def find(self, id_: str) -> Job | None:
        with suppress(InputError, OSError):
            if id_.isalnum():
                return load(self.folder / id_ / "job.json", Job, _REMEDY)
        return None

    def result(self, job: Job) -> Result:
        path = self.folder / job.id / "result.json"
        return load(path, Result, _REMEDY) if path.exists() else Result(1)

    def save_result(self, job: Job, result: Result) -> None:
        write_durably(self.folder / job.id / "result.json", encode(result), self.folder / job.id)

    def progress(self, job: Job) -> Progress | None:
        with suppress(InputError):
            if job.status == "running":
                return load(self.scratch(job) / "progress.json", Progress, _REMEDY)
        return None

    def save_progress(self, job: Job, progress: Progress) -> None:
        write_atomically(self.scratch(job) / "progress.json", encode(progress))

    def add(self, author: str, assignment: str, task: Task, uploads: Path | None = None) -> Job:
        """It is on the disk when this returns, and has taken over the folder of uploads.

        If the same work is waiting or running already, that job is returned.
        """
        self.course.check_writable()
        with self._lock():
            active = self.active()
            for job in active:
                if (job.assignment, job.task) == (assignment, task):
                    return job
            if len(active) >= MOST_WAITING:
                raise InputError(
                    f"{MOST_WAITING} jobs are waiting already. Wait for them, or cancel some."
                )
            job = Job(1, secrets.token_hex(6), author, datetime.now(UTC), assignment, task)
            (self.folder / job.id).mkdir()
            sync_entry(self.folder / job.id)
            if uploads:
                uploads.rename(self.uploads(job))
            self._save(job)
            return job

    @contextmanager
    def changing(self, id_: str) -> Iterator[Job | None]:
        """The job as it is now, which is saved afterwards."""
        with self._lock():
            yield (job := self.find(id_))
            if job:
                self._save(job)

    def cancel(self, id_: str) -> None:
        with self.changing(id_) as job:
            if job and job.is_active:
                job.status = "cancelled"

    def retry(self, id_: str, author: str) -> None:
        """A job that did not finish goes to the end of the queue, with its uploads."""
        with self.changing(id_) as job:
            if job and job.status in ("failed", "cancelled"):
                job.status, job.starts, job.problem = "waiting", 0, ""
                job.author, job.time = author, datetime.now(UTC)

    def rename(self, old: str, new: str) -> None:
        """Jobs follow their assignment. One that is running starts again under the new name."""
        for id_ in [job.id for job in self.all() if job.assignment == old]:
            with self.changing(id_) as job:
                if job:
                    job.assignment = new
                    job.status = "waiting" if job.is_active else job.status

    def check_idle(self) -> None:
        """For `erase`: an upload that is still to be taken in might bring the student back."""
        if active := self.active():
            raise InputError(
                f"The portal has a job that is not finished: {active[0].task.title}. Let the "
                "portal finish it, or cancel it on the page Jobs, and then erase."
            )

    def clear(self, everything: bool = False) -> None:
        """Remove old jobs, outputs that have been made anew since, and uploads that broke off."""
        if not self.folder.exists():
            return
        now = datetime.now(UTC)
        with self._lock():
            jobs = self.all()
            kept = [job for job in jobs if job.is_active]
            if not everything:
                finished = [job for job in jobs if not job.is_active][-MOST_KEPT:]
                kept += [job for job in finished if now - job.time < timedelta(DAYS_KEPT)]
            unwanted = [self.folder / job.id for job in jobs if job not in kept]
            known = {job.id for job in jobs}
            unwanted += [
                folder
                for folder in (*self.folder.glob("[!.]*"), *self.incoming.glob("*"))
                if folder.name not in known and (everything or _is_abandoned(folder, now))
            ]
            done = [job for job in kept if job.status == "done"]
            for position, job in enumerate(done, start=1):
                unwanted.append(self.uploads(job))
                if (job.assignment, job.task) in [(j.assignment, j.task) for j in done[position:]]:
                    unwanted.append(self.outputs(job))
        for folder in unwanted:
            shutil.rmtree(folder, ignore_errors=True)

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(self.folder / ".lock")

    def _save(self, job: Job) -> None:
        write_durably(self.folder / job.id / "job.json", encode(job), self.folder / job.id)


def _is_abandoned(folder: Path, now: datetime) -> bool:
    days = DAYS_KEPT if (folder / "job.json").exists() else 1
    return now - datetime.fromtimestamp(stamp(folder)[1] / 10**9, UTC) > timedelta(days)
