"""Where work that came through the portal is kept: `portal/STUDENT/TIME` in the submissions."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from autograder.files import file_name, write_durably
from autograder.lms.identity import Identity, Origin
from autograder.workflow.course.folder import Assignment

_TIME = "%Y%m%dT%H%M%S.%fZ"
_NAME = re.compile(r"(\d{8}T\d{6}\.\d{6}Z)\.(?:ipynb|form\.json)")


class Kept(NamedTuple):
    number: int
    time: datetime
    path: Path


def folder(assignment: Assignment, student: str) -> Path:
    return assignment.folder("submissions").joinpath("portal", file_name(student))


def _time(name: str) -> datetime | None:
    found = _NAME.fullmatch(name)
    return datetime.fromisoformat(found[1]) if found else None


def kept(assignment: Assignment, student: str) -> list[Kept]:
    """The student's attempts, the earliest first."""
    own = folder(assignment, student)
    timed = [
        (t, path) for path in (own.iterdir() if own.is_dir() else ()) if (t := _time(path.name))
    ]
    return [Kept(number, *entry) for number, entry in enumerate(sorted(timed), start=1)]


def keep(assignment: Assignment, student: str, time: datetime, suffix: str, content: bytes) -> Path:
    """It is on the disk when this returns. It takes no lock, so grading holds nobody up."""
    path = folder(assignment, student) / f"{time.astimezone(UTC):{_TIME}}{suffix}"
    # A command that tidies the submissions must not find a half-written file there.
    write_durably(path, content, scratch=assignment.course.root / "portal" / "incoming")
    return path


def portal_origin(stored: str) -> Origin | None:
    """By its place in the store, which no name inside an archive can imitate."""
    match stored.split("/")[2:]:
        case ["portal", student, name] if time := _time(name):
            return Origin("portal", (Identity((("id", unquote(unquote(student))),)),), time)
    return None
