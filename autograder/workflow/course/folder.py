"""A course folder, and where everything in it is."""

import atexit
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Self
from zoneinfo import ZoneInfo

from autograder.errors import InputError, unknown
from autograder.files import file_name, read_text, remove_unfinished, write_atomically
from autograder.formats.templates import notice_change
from autograder.grading.sandbox import Limits, Sandbox
from autograder.workflow.course.cache import folder_digest
from autograder.workflow.course.toml_files import CourseSettings, read_toml, time_zone
from autograder.workflow.notices import Notice

_NOT_COPIED = {".git", ".lock", "keys", "exports", "graded", "written"}
Location = str | os.PathLike[str]


REMOVED = ".removed"
"""The end of the name of an assignment that counts for nothing any more."""


def _say_nothing(notice: Notice) -> None:
    pass


@dataclass(frozen=True)
class CourseFolder:
    root: Path
    announce: Callable[[Notice], None] = field(default=_say_nothing, compare=False)
    """Is told what the user has to know, whichever command finds it."""
    original: Path | None = None
    """The read-only course of which this is a scratch copy."""

    @property
    def is_writable(self) -> bool:
        return os.access(self.root, os.W_OK)

    def writable(self) -> Self:
        """The course itself or, if it is read-only, a copy that lasts as long as this process."""
        if self.is_writable:
            return self
        scratch = Path(mkdtemp(prefix="autograder-"))
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        for parent, folders, names in os.walk(self.root, followlinks=True):
            linked = {"handouts"}.intersection(folders)
            folders[:] = set(folders) - _NOT_COPIED - linked
            copy = scratch / Path(parent).relative_to(self.root)
            copy.mkdir(exist_ok=True)
            # Files are replaced and never written into, so a link will do for a copy.
            for name in {*names, *linked} - _NOT_COPIED:
                (copy / name).symlink_to(Path(parent, name))
        return replace(self, root=scratch, original=self.root)

    def check_writable(self) -> None:
        if self.original or not self.is_writable:
            raise InputError(
                f"{self.original or self.root} is read-only, and this would have to be recorded in "
                "it. Work in a copy of the course."
            )

    def output(self, path: Path) -> Path:
        """The usual place for a report or the like or, if the course is read-only, a new folder."""
        if self.is_writable and not self.original:
            return path
        return Path(mkdtemp(prefix="autograder-"), path.name)

    @contextmanager
    def lock(self, patience: float | None = None) -> Iterator[None]:
        """Commands that write take turns. `patience` is how many seconds to wait for one."""
        from filelock import FileLock, Timeout

        if not self.is_writable:
            self.check_writable()
        lock = FileLock(self.root / ".lock")
        try:
            lock.acquire(timeout=-1 if patience is None else patience, poll_interval=0.01)
        except Timeout:
            raise InputError(
                "The course is busy with long work, so nothing was changed. Try again in a moment."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def settings(self) -> CourseSettings:
        return read_toml(self.root / "course.toml", CourseSettings)

    def zone(self) -> ZoneInfo:
        return time_zone(self.settings().time_zone, str(self.root / "course.toml"))

    def sandbox(self) -> Sandbox:
        settings, home = self.settings().sandbox, self.original or self.root
        limits = Limits(settings.seconds, settings.memory_mb)
        if not settings.python:
            return Sandbox(None, limits, private=(home,))
        python = home / Path(settings.python).expanduser()
        python = python / "bin/python" if python.is_dir() else python
        if not python.is_file():
            raise InputError(f"{self.root / 'course.toml'}: sandbox.python: there is no {python}.")
        return Sandbox(python, limits, private=(home,))

    @property
    def has_seed(self) -> bool:
        return (self.root / "seed.txt").is_file()

    def seed(self) -> str:
        path = self.root / "seed.txt"
        if not (seed := read_text(path).strip() if path.is_file() else ""):
            raise InputError(
                f"{path} is missing or empty. Restore it from your backup: "
                "a new seed would draw different questions."
            )
        return seed

    @property
    def roster_file(self) -> Path:
        return self.root / "roster.csv"

    @property
    def roster_cache(self) -> Path:
        return self.root / ".cache" / ".roster"

    @property
    def register(self) -> Path:
        return self.root / "releases" / "students.json"

    def relative(self, path: Path) -> str:
        return str(path)[len(str(self.root)) + 1 :]

    @property
    def templates(self) -> Path:
        return self.root / "templates"

    def notice_templates(self) -> None:
        """A process that runs for long has to compile them again once they have changed."""
        notice_change(folder_digest([self.templates]))

    def assignments(self, with_removed: bool = False) -> list["Assignment"]:
        known = {path.stem for path in (self.root / "assignments").glob("*.toml")}
        known |= {path.parent.name for path in (self.root / "releases").glob("*/release.json")}
        names = [name for name in sorted(known) if with_removed or not name.endswith(REMOVED)]
        return [Assignment(self, name) for name in names]

    def generated(self, with_removed: bool = False) -> list["Assignment"]:
        return [a for a in self.assignments(with_removed) if a.record_file.is_file()]

    def assignment(self, name: str) -> "Assignment":
        """The assignment of this name, whether it has a file, a release or both."""
        name = Path(name).name.removesuffix(".toml")
        known = [assignment.name for assignment in self.assignments(with_removed=True)]
        if name not in known:
            problem = unknown("assignment", name, known)
            raise InputError(f"{self.root / 'assignments'}: {problem}")
        return Assignment(self, name)


@dataclass(frozen=True)
class Assignment:
    course: CourseFolder
    name: str

    @property
    def file(self) -> Path:
        return self.course.root / "assignments" / f"{self.name}.toml"

    def folder(self, purpose: str) -> Path:
        """Its place under releases, handouts, keys, submissions, results or exports."""
        return self.course.root.joinpath(purpose, self.name)

    @contextmanager
    def writing(self, *purposes: str, patience: float | None = None) -> Iterator[None]:
        """Wait until no other command is writing, and clear away what a killed one left."""
        with self.course.lock(patience):
            self.course.notice_templates()
            busy = self.cache("busy")
            for purpose in busy.read_text().split() if busy.exists() else ():
                remove_unfinished(self.folder(purpose))
            write_atomically(busy, " ".join(purposes))
            yield
            busy.unlink(missing_ok=True)

    @property
    def draws_file(self) -> Path:
        return self.file.with_name(f"{self.name}.draws.json")

    @property
    def record_file(self) -> Path:
        return self.folder("releases") / "release.json"

    @property
    def settings_file(self) -> Path:
        return self.folder("releases") / "settings.json"

    def writable(self) -> "Assignment":
        """For a command that changes only results, which it can keep in a scratch copy."""
        return Assignment(self.course.writable(), self.name)

    @property
    def log(self) -> Path:
        """Of the staff's decisions."""
        return self.course.root / "decisions" / f"{self.name}.jsonl"

    @property
    def has_work(self) -> bool:
        """Whether anything has been handed in or decided."""
        return self.folder("submissions").is_dir() or self.log.exists()

    def cache(self, name: str) -> Path:
        """For what only saves time."""
        return self.folder(".cache") / name

    def runs(self, student: str) -> Path:
        """What the sandbox made of the student's notebooks."""
        return self.folder(".cache").joinpath("runs", file_name(student))

    def marks(self, student: str) -> Path:
        return self.folder("results").joinpath("marks", f"{file_name(student)}.json")

    def handout(self, student: str, suffix: str) -> Path:
        return self.folder("handouts").joinpath(file_name(student), self.name + suffix)

    def key(self, student: str, suffix: str) -> Path:
        return self.folder("keys").joinpath(file_name(student), f"{self.name}-key{suffix}")

    def large_print(self, student: str, suffix: str) -> Path:
        return self.handout(student, f"-large-print{suffix}")

    @property
    def extra_sheets(self) -> Path:
        return self.folder("handouts") / f"{self.name}-extra-sheets.pdf"

    def markers_key(self, student: str, suffix: str) -> Path:
        return self.key(student, suffix).with_name(f"{self.name}-marking{suffix}")

    def feedback(self, student: str) -> Path:
        return self.folder("results").joinpath("feedback", f"{file_name(student)}.html")
