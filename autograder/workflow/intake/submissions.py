"""The files that an assignment holds, and what each one is."""

import hashlib
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import InputError
from autograder.grading import forms
from autograder.grading.cells import UnusableError, read_cells
from autograder.grading.responses import variant_codes
from autograder.lms.answer_sheets import NO_HEADER, may_be_sheet
from autograder.lms.archives import LARGEST_FILE, Member, members, read_member
from autograder.lms.origins import Record, read_record
from autograder.scanning.files import is_scan
from autograder.workflow.course.cache import recall, remember, stamp
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.intake.ledger import Ledger
from autograder.workflow.intake.portal import portal_origin, read_whole
from autograder.workflow.intake.store import files_under, folder_for, stored_path
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.reasons import FileName

_DIGEST_FOLDER = re.compile(r"^[0-9a-f]{16}/")
_WORTH_SHARING = 2**21
_DIGEST = 12
_SIGNATURE = 1024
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
    """Of its content when it was taken in. Erasing a student from it does not change this."""
    variants: list[str] = []
    refusal: str = ""
    record: Record | None = None
    """If it is a learning system's list of who handed in what."""
    is_sheet: bool = False
    """Whether it may be an answer sheet, with rows for many students."""
    id: str = ""
    """The same when an archive is downloaded again, and it names nobody."""
    is_scan: bool = False
    """Whether it is a PDF or a picture. It has a `refusal` too, as it is no notebook."""

    def with_digest(self, digest: str) -> "Submission":
        archive = unquote(_DIGEST_FOLDER.sub("", self.stored.split("/", 2)[-1]))
        inner = self.name.removeprefix(archive) if self.place else self.name
        return replace(self, digest=digest, id=content_digest(f"{inner} {digest}".encode()))

    def key_with(self, digest: str) -> str:
        """For this very copy, when it has that content. Two copies may become equal by erasing."""
        return content_digest(f"{self.stored.split('/', 2)[-1]} {self.name} {digest}".encode())

    @property
    def label(self) -> FileName:
        return FileName(self.name, self.id)


class _Indexed(Struct, gc=False, array_like=True):
    stamp: tuple[int, int]
    submissions: list[Submission]


def held(assignment: Assignment, ledger: Ledger, workers: Workers) -> list[Submission]:
    """All that the store holds. A file is read once, and then known by its size and time."""
    store, index = assignment.folder("submissions"), assignment.cache("held.json")
    before = recall(index, dict[str, _Indexed]) or {}
    stamps = {name: stamp(path) for path, name in files_under(store)} if store.exists() else {}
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
    files = [submission for name in sorted(now) for submission in now[name].submissions]
    if ledger.originals:
        files = [f.with_digest(ledger.original(f.digest, f.key_with(f.digest))) for f in files]
    for name, (path, problem) in sorted(ledger.unreadable.items()):
        files.append(Submission(unquote(name), path, refusal=problem).with_digest(""))
    return files


def _read_held(assignment: Assignment, task: tuple[str, int, int]) -> list[Submission]:
    path, share, shares = task
    stored, label = f"submissions/{assignment.name}/{path}", _DIGEST_FOLDER.sub("", unquote(path))
    place = stored_path(assignment.course, stored)
    if stamp(place)[0] > LARGEST_FILE and (scan := _large_scan(label, place, stored)):
        return [scan] if share == 0 else []
    return [_examined(member, stored) for member in members(label, place, share, shares)]


def _large_scan(name: str, path: Path, stored: str) -> Submission | None:
    """A class's scans are larger than any other file may be, and than the memory."""
    with suppress(OSError), path.open("rb") as stream:
        if is_scan(name, stream.read(_SIGNATURE)):
            stream.seek(0)
            scan = Submission(name, stored, refusal="It is not a notebook.", is_scan=True)
            return scan.with_digest(stream_digest(stream))
    return None


def _examined(member: Member, stored: str) -> Submission:
    name, content, refusal, place = member
    submission = Submission(name, stored, place, refusal=refusal).with_digest(
        content_digest(content)
    )
    try:
        submission.record = None if refusal else read_record(name, content)
        submission.is_sheet = not (refusal or submission.record) and may_be_sheet(name, content)
        if not (refusal or submission.record or submission.is_sheet):
            submission.variants = variant_codes(read_cells(content))
    except (UnusableError, InputError) as error:
        submission.refusal = str(error)
    except Exception as error:  # No one file may stop the class.
        submission.refusal = f"The grader failed on it ({error!r:.200}). Please report that."
    if submission.refusal and not refusal:
        submission.is_scan = is_scan(name, content[:_SIGNATURE])
    if submission.refusal and (hint := _HINTS.get(Path(name).suffix.lower())):
        submission.refusal += f" {hint}"
    return submission


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGEST]


def stream_digest(content: IO[bytes]) -> str:
    """The same as `content_digest`, without holding the content."""
    return folder_for(content)[:_DIGEST]


def content_of(course: CourseFolder, submission: Submission) -> bytes:
    path = stored_path(course, submission.stored)
    if submission.stored.endswith(forms.SUFFIX) and portal_origin(submission.stored):
        return read_whole(path)
    return read_member(path, submission.place)
