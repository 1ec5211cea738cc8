"""What the server knows of its course. It is read again when a file has changed."""

import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar, cast

from autograder.errors import InputError
from autograder.files import file_name
from autograder.lms.roster import Student
from autograder.workflow.course.cache import stamp
from autograder.workflow.course.folder import REMOVED, Assignment, CourseFolder
from autograder.workflow.course.roster import Roster
from autograder.workflow.course.toml_files import AssignmentSettings, read_toml
from autograder.workflow.jobs.runner import JobRunner
from autograder.workflow.jobs.store import JobStore
from autograder.workflow.online.links import SIDES, Person, keys_path, staff_members, with_links
from autograder.workflow.online.marked import MarkKeeper
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.results.state import AssignmentState

if TYPE_CHECKING:
    from autograder.workflow.online.practice import Practice

T = TypeVar("T")


class Site:
    """With no course, it is one student's practice, whose progress is kept in `home`."""

    def __init__(
        self, course: CourseFolder | None, home: Path | None = None, jobs: int = 1
    ) -> None:
        self._course, self._home = course, home
        self._known: dict[str, tuple[object, Any]] = {}
        self._stale: set[str] = set()
        self._turns: dict[str, Lock] = {}
        self._keepers: dict[str, MarkKeeper] = {}
        # Marking many students in a thread would take the processor from those who hand in.
        self.workers = Workers(jobs, fewest_shared=100)
        self.news: dict[str, Sequence[str]] = {}
        """What each person's last form did, by their token, until a page has told them."""

    @property
    def has_course(self) -> bool:
        return self._course is not None

    @property
    def course(self) -> CourseFolder:
        assert self._course
        return self._course

    def _current(self, name: str, paths: list[Path], read: Callable[[], T]) -> T:
        """A slip in an edit must not stop hand-ins, so what was last read holds meanwhile."""
        stamps = [stamp(path) for path in paths]
        if (known := self._known.get(name)) is None or known[0] != stamps:
            try:
                value = read()
                self._stale.discard(name)
            except InputError as error:
                if known is None:
                    raise
                logging.getLogger("autograder").error("%s Until then, it stays as it was.", error)
                value = known[1]
                self._stale.add(name)
            known = self._known[name] = stamps, value
        return cast(T, known[1])

    @cached_property
    def _class_files(self) -> list[Path]:
        root = self.course.root
        return [root / "course.toml", root / "roster.csv", self.course.register]

    @property
    def title(self) -> str:
        if not self._course:
            return "Graphical models"
        return self._current("title", self._class_files[:1], lambda: self.course.settings().title)

    def person(self, token: str, sides: Collection[str] = SIDES) -> Person | None:
        """Tokens are compared by their digests, so that the time taken tells nothing."""
        wanted = _token_digest(token)
        if "staff" in sides and (member := self._staff().get(wanted)):
            return member
        return self._students().get(wanted) if "student" in sides else None

    def students(self) -> list[Person]:
        """Of the roster as it is now. If that cannot be used, this says why."""
        if not self.roster_is_usable:
            Roster(self.course)
        return list(self._students().values())

    @property
    def roster_is_usable(self) -> bool:
        with suppress(InputError):
            return bool(self._roster()) and "roster" not in self._stale
        return False

    def _roster(self) -> list[Student]:
        return self._current("roster", self._class_files, lambda: Roster(self.course).students)

    def _students(self) -> dict[bytes, Person]:
        """A link that is revoked ends at once, even while the roster is broken."""
        paths, roster = [*self._class_files, keys_path(self.course)], self._roster()
        return self._current("students", paths, lambda: _by_token(with_links(self.course, roster)))

    def _staff(self) -> dict[bytes, Person]:
        paths = [keys_path(self.course)]
        return self._current("staff", paths, lambda: _by_token(staff_members(self.course)))

    def turn_of(self, person: Person) -> Lock:
        """For one hand-in at a time, as a form builds on the attempt before it."""
        return self._turns.setdefault(person.id, Lock())

    def assignments(self) -> Iterator[Assignment]:
        """Those that have been generated."""
        folder = self.course.root / "releases"
        for name in sorted(os.listdir(folder)) if folder.is_dir() else ():  # noqa: PTH208
            assignment = Assignment(self.course, name)
            if assignment.record_file.is_file() and not name.endswith(REMOVED):
                yield assignment

    def assignment(self, name: str) -> Assignment | None:
        return next((a for a in self.assignments() if a.name == name), None)

    def state(self, assignment: Assignment) -> AssignmentState:
        """For its dates, variants and decisions. Ask it nothing of the files that are held."""
        paths = [*self._class_files, assignment.file, assignment.record_file, assignment.log]

        def read() -> AssignmentState:
            # Each mark that staff save changes the log, and the keeper has that already.
            return self.keeper(assignment).current_state or AssignmentState(assignment)

        return self._current(f"state {assignment.name}", paths, read)

    def title_of(self, assignment: Assignment) -> str:
        """Its name stands in for the title while it cannot be read."""
        with suppress(InputError):
            if assignment.record_file.is_file():
                return self.state(assignment).settings.title
            return read_toml(assignment.file, AssignmentSettings).title or assignment.name
        return assignment.name

    def has_papers(self, assignment: Assignment) -> bool:
        with suppress(InputError):
            return assignment.record_file.is_file() and self.state(assignment).takes_papers
        return False

    def keeper(self, assignment: Assignment) -> MarkKeeper:
        """Of its marks and of the files that it holds."""
        return self._keepers.setdefault(assignment.name, MarkKeeper(assignment, self.workers))

    @cached_property
    def jobs(self) -> JobStore:
        return JobStore(self.course)

    @cached_property
    def runner(self) -> JobRunner:
        return JobRunner(self.jobs, self.workers.jobs)

    def is_broken(self, assignment: Assignment) -> bool:
        """Whether its state is from before an edit that could not be read."""
        return f"state {assignment.name}" in self._stale

    @property
    def practice(self) -> "Practice":
        from autograder.workflow.online.practice import Practice

        if not self._course:
            return self._current("practice", [], Practice)
        paths = [self._class_files[0], *sorted(self.course.root.glob("questions/*"))]
        return self._current("practice", paths, lambda: Practice(self.course))

    def progress_file(self, person: Person) -> Path:
        if self._home:
            return self._home / "practice.json"
        return self.course.root.joinpath(
            "portal", "practice", person.side, f"{file_name(person.id)}.json"
        )


def _token_digest(token: str) -> bytes:
    return sha256(token.encode(errors="replace")).digest()


def _by_token(people: Iterable[Person]) -> dict[bytes, Person]:
    return {_token_digest(person.token): person for person in people}
