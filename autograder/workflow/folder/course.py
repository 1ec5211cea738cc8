"""A course folder, and where everything in it is."""

import os
import secrets
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from zoneinfo import ZoneInfo

from filelock import FileLock

from autograder.errors import InputError, unknown
from autograder.files import (
    file_name,
    read_text,
    remove_unfinished,
    write_atomically,
    write_privately,
)
from autograder.formats.shells import notice_change
from autograder.grading.sandbox import Limits, Sandbox
from autograder.lms.roster import Student, read_roster
from autograder.workflow.folder.cache import folder_digest
from autograder.workflow.folder.register import with_permanent_ids
from autograder.workflow.folder.settings import CourseSettings, read_toml

Location = str | os.PathLike[str]


def _localised(content: bytes) -> bytes:
    """A new course's deadlines are on this machine's clocks."""
    from tzlocal import get_localzone_name

    with suppress(LookupError, ValueError, OSError), warnings.catch_warnings(action="ignore"):
        zone = (get_localzone_name() or "UTC").removeprefix("Etc/")
        return content.replace(b'time_zone = "UTC"', f'time_zone = "{ZoneInfo(zone)}"'.encode())
    return content


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def open(cls, folder: Location | None = None) -> "Course":
        """The course in this folder or, given none, in the nearest one upward."""
        start = Path(folder or ".").resolve()
        if course := cls._among([start]) if folder else cls.nearest():
            return course
        raise InputError(
            f"There is no course.toml in {start}{'' if folder else ' or above it'}. "
            "Name a course with --course DIR, or make one with `autograder init DIR`."
        )

    @classmethod
    def nearest(cls) -> "Course | None":
        return cls._among([Path.cwd(), *Path.cwd().parents])

    @classmethod
    def _among(cls, folders: Iterable[Path]) -> "Course | None":
        return next((cls(root) for root in folders if (root / "course.toml").is_file()), None)

    @classmethod
    def create(cls, folder: Location, seed: str | None = None) -> "Course":
        """Copy the sample course into a new or empty folder. The seed defaults to a secret one."""
        root = Path(folder).resolve()
        if root.exists() and (root.is_file() or any(p.name != ".git" for p in root.iterdir())):
            raise InputError(f"{root} is not an empty folder. Name a new one.")
        seed = secrets.token_hex(16) if seed is None else seed.strip()
        if not seed:
            raise InputError("The seed is empty. Leave out --seed to draw a secret one.")
        write_privately(root / "seed.txt", f"{seed}\n".encode())
        sample = Path(str(files("autograder.sample_course")))
        for source in sample.rglob("*"):
            if source.is_file() and source.name != "__init__.py" and source.suffix != ".pyc":
                # A wheel leaves dotfiles out.
                name = source.relative_to(sample).as_posix()
                name = f".{name}" if name.startswith("git") else name
                write_atomically(root / name, _localised(source.read_bytes()))
        return cls(root)

    def settings(self) -> CourseSettings:
        return read_toml(self.root / "course.toml", CourseSettings)

    def sandbox(self) -> Sandbox:
        settings = self.settings().sandbox
        limits = Limits(settings.seconds, settings.memory_mb)
        if not settings.python:
            return Sandbox(None, limits, private=(self.root,))
        python = self.root / Path(settings.python).expanduser()
        python = python / "bin/python" if python.is_dir() else python
        if not python.is_file():
            raise InputError(f"{self.root / 'course.toml'}: sandbox.python: there is no {python}.")
        return Sandbox(python, limits, private=(self.root,))

    def seed(self) -> str:
        path = self.root / "seed.txt"
        if not (seed := read_text(path).strip() if path.is_file() else ""):
            raise InputError(
                f"{path} is missing or empty. Restore it from your backup: "
                "a new seed would draw different questions."
            )
        return seed

    def roster(self) -> list[Student]:
        """Each student under the id that they had when they first got a variant."""
        return with_permanent_ids(read_roster(self.root / "roster.csv"), self.register)

    @property
    def register(self) -> Path:
        return self.root / "releases" / "students.json"

    def relative(self, path: Path) -> str:
        return str(path)[len(str(self.root)) + 1 :]

    @property
    def templates(self) -> Path:
        return self.root / "templates"

    def assignments(self) -> list["Assignment"]:
        known = {path.stem for path in (self.root / "assignments").glob("*.toml")}
        known |= {path.parent.name for path in (self.root / "releases").glob("*/release.json")}
        return [Assignment(self, name) for name in sorted(known)]

    def assignment(self, name: str) -> "Assignment":
        """The assignment of this name, whether it has a file, a release or both."""
        name, known = Path(name).name.removesuffix(".toml"), [a.name for a in self.assignments()]
        if name not in known:
            problem = unknown("assignment", name, known)
            raise InputError(f"{self.root / 'assignments'}: {problem}")
        return Assignment(self, name)


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str

    @property
    def file(self) -> Path:
        return self.course.root / "assignments" / f"{self.name}.toml"

    def folder(self, purpose: str) -> Path:
        """Its place under releases, handouts, keys, submissions, results or exports."""
        return self.course.root.joinpath(purpose, self.name)

    @contextmanager
    def writing(self, *purposes: str) -> Iterator[None]:
        """Wait until no other command is writing, and clear away what a killed one left."""
        with FileLock(self.course.root / ".lock"):
            notice_change(folder_digest([self.course.templates]))
            busy = self.cache("busy")
            for purpose in busy.read_text().split() if busy.exists() else ():
                remove_unfinished(self.folder(purpose))
            write_atomically(busy, " ".join(purposes))
            yield
            busy.unlink(missing_ok=True)

    @property
    def log(self) -> Path:
        """Of the staff's decisions."""
        return self.course.root / "decisions" / f"{self.name}.jsonl"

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

    def markers_key(self, student: str, suffix: str) -> Path:
        return self.key(student, suffix).with_name(f"{self.name}-marking{suffix}")

    def feedback(self, student: str) -> Path:
        return self.folder("results").joinpath("feedback", f"{file_name(student)}.html")
