"""Taking files in, and reading what is held.

The folder is the whole store: a file is kept as `<digest>/<its name>`, so none overwrites another,
and any file that is put there by hand counts too.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import UNFINISHED, replacing
from autograder.grading.cells import UnusableError, read_cells
from autograder.grading.responses import variant_codes
from autograder.lms.answer_sheets import NO_HEADER, may_be_sheet
from autograder.lms.archives import Member, is_clutter, members, read_member
from autograder.lms.origins import Record, read_record
from autograder.workflow.folder.cache import recall, remember, stamp
from autograder.workflow.folder.course import Assignment, Course, Location
from autograder.workflow.parallel.workers import Workers

_DIGEST_FOLDER = re.compile(r"^[0-9a-f]{16}/")
_WORTH_SHARING = 2**21
_HINTS = dict.fromkeys((".csv", ".tsv"), NO_HEADER) | dict.fromkeys(
    (".xls", ".xlsx", ".xlsb", ".ods", ".numbers"),
    "If it is an answer sheet, save it as .xlsx with no password, or as CSV.",
)


class Submission(Struct, gc=False, omit_defaults=True):
    name: str
    """As it was handed in. Inside a zip, the zip's name comes first."""
    stored: str
    """Its place in the course, or that of its zip."""
    place: tuple[int, ...] = ()
    digest: str = ""
    """Of its content."""
    variants: list[str] = []
    refusal: str = ""
    record: Record | None = None
    """If it is a learning system's list of who handed in what."""
    is_sheet: bool = False
    """Whether it may be an answer sheet, with rows for many students."""

    @property
    def id(self) -> str:
        """The same when an archive is downloaded again, and it names nobody."""
        archive = unquote(_DIGEST_FOLDER.sub("", self.stored.split("/", 2)[-1]))
        inner = self.name.removeprefix(archive) if self.place else self.name
        return content_digest(f"{inner} {self.digest}".encode())


class _Indexed(Struct, gc=False, array_like=True):
    stamp: tuple[int, int]
    submissions: list[Submission]


def _files(folder: str | Path, within: str = "") -> Iterator[tuple[str, str]]:
    """Each file under the folder, and its path from there."""
    with os.scandir(folder) as entries:
        listed = [e for e in entries if not (is_clutter(e.name) or e.name.startswith(UNFINISHED))]
    for entry in listed:
        if entry.is_dir():
            yield from _files(entry.path, f"{within}{_escaped(entry.name)}/")
        else:
            yield entry.path, within + _escaped(entry.name)


def arrivals(assignment: Assignment, paths: Iterable[Location]) -> list[tuple[str, str]]:
    """The files that the paths name and the store does not yet hold under them."""
    found: list[tuple[str, str]] = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        if assignment.course.root.is_relative_to(path.resolve()):
            raise InputError(f"{path} holds the course itself. Name the folder of submissions.")
        if not path.resolve().is_relative_to(assignment.folder("submissions")):
            found += _files(path) if path.is_dir() else [(str(path), _escaped(path.name))]
    return found


def take_in(store: Path, arrival: tuple[str, str]) -> Submission:
    """Keep a copy of the file. Returns its place, or a refusal if it cannot be read."""
    source, name = Path(arrival[0]), arrival[1]
    try:
        if not source.is_file():
            raise OSError(0, "it is a broken link or no ordinary file")
        with source.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    except OSError as error:
        refusal = f"It cannot be read: {error.strerror}."
        return Submission(unquote(name), _escaped(arrival[0]), refusal=refusal)
    target = store / digest / _unescaped(name)
    if not target.exists() or target.stat().st_size != source.stat().st_size:
        with replacing(target) as scratch:
            shutil.copyfile(source, scratch)
    return Submission(unquote(name), f"submissions/{store.name}/{digest}/{name}")


def held(assignment: Assignment, workers: Workers) -> list[Submission]:
    """All that the store holds. A file is read once, and then known by its size and time."""
    store, index = assignment.folder("submissions"), assignment.cache("held.json")
    before = recall(index, dict[str, _Indexed]) or {}
    stamps = {name: stamp(path) for path, name in _files(store)} if store.exists() else {}
    now = {
        name: before[name]
        for name in stamps
        if name in before and before[name].stamp == stamps[name]
    }
    shares = {
        name: workers.jobs if stamps[name][0] > _WORTH_SHARING else 1
        for name in stamps
        if name not in now
    }
    tasks = [(name, share, shares[name]) for name in shares for share in range(shares[name])]
    worth = 1 if len(tasks) > len(shares) else 20
    read = workers.stream(partial(_read_held, assignment), tasks, "Reading", worth)
    for (name, _, _), found in zip(tasks, read, strict=True):
        known = now.setdefault(name, _Indexed(stamps[name], [])).submissions
        known += found if known != found else []
        known.sort(key=lambda submission: (submission.name, submission.place))
    if now != before:
        remember(index, now)
    return [submission for name in sorted(now) for submission in now[name].submissions]


def _read_held(assignment: Assignment, task: tuple[str, int, int]) -> list[Submission]:
    path, share, shares = task
    stored, label = f"submissions/{assignment.name}/{path}", _DIGEST_FOLDER.sub("", unquote(path))
    return [
        _examined(member, stored)
        for member in members(label, stored_path(assignment.course, stored), share, shares)
    ]


def _examined(member: Member, stored: str) -> Submission:
    name, content, refusal, place = member
    submission = Submission(name, stored, place, content_digest(content), refusal=refusal)
    try:
        submission.record = None if refusal else read_record(name, content)
        submission.is_sheet = not (refusal or submission.record) and may_be_sheet(name, content)
        if not (refusal or submission.record or submission.is_sheet):
            submission.variants = variant_codes(read_cells(content))
    except (UnusableError, InputError) as error:
        submission.refusal = str(error)
    except Exception as error:  # No one file may stop the class.
        submission.refusal = f"The grader failed on it ({error!r:.200}). Please report that."
    if submission.refusal and (hint := _HINTS.get(Path(name).suffix.lower())):
        submission.refusal += f" {hint}"
    return submission


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def content_of(course: Course, submission: Submission) -> bytes:
    return read_member(stored_path(course, submission.stored), submission.place)


def stored_path(course: Course, stored: str) -> Path:
    return course.root / _unescaped(stored)


def _escaped(path: str) -> str:
    """JSON cannot hold a file name that is no Unicode."""
    return path if path.isprintable() and "%" not in path else quote(os.fsencode(path))


def _unescaped(path: str) -> str:
    return os.fsdecode(unquote_to_bytes(path))
