"""Taking files in, and reading what is held.

The folder is the whole store: a file is kept as `<digest>/<its name>`, so none overwrites another,
and any file that is put there by hand counts too.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import UNFINISHED, replacing
from autograder.grading.cells import UnusableError, read_cells
from autograder.grading.responses import Sheet, find_responses
from autograder.lms.archives import is_clutter, members
from autograder.workflow.course import Assignment, Location

_DIGEST_FOLDER = re.compile(r"^[0-9a-f]{16}/")


class Submission(Struct, gc=False):
    name: str
    """As it was handed in. Inside a zip, the zip's name comes first."""
    stored: str
    """Its place in the course, or that of its zip."""
    sheet: Sheet | None
    refusal: str = ""


def _files(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each file under the folder, and its path from there."""

    def refuse(error: OSError) -> None:
        raise error

    for parent, _, names in os.walk(folder, onerror=refuse, followlinks=True):
        within = Path(parent).relative_to(folder)
        for name in names:
            if not is_clutter(within / name) and not name.startswith(UNFINISHED):
                yield Path(parent, name), within / name


def arrivals(assignment: Assignment, paths: Iterable[Location]) -> list[tuple[Path, Path]]:
    """The files that the paths name and the store does not yet hold under them."""
    found: list[tuple[Path, Path]] = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        if assignment.course.root.is_relative_to(path.resolve()):
            raise InputError(f"{path} holds the course itself. Name the folder of submissions.")
        if not path.resolve().is_relative_to(assignment.folder("submissions")):
            found += _files(path) if path.is_dir() else [(path, Path(path.name))]
    return found


def take_in(store: Path, arrival: tuple[Path, Path]) -> list[Submission]:
    """Keep a copy of the file. Returns a refusal if it cannot be read."""
    source, name = arrival
    try:
        if not source.is_file():
            raise OSError(0, "it is a broken link or no ordinary file")
        with source.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    except OSError as error:
        refusal = f"It cannot be read: {error.strerror}."
        return [Submission(_printable(name), _printable(source), None, refusal)]
    target = store / digest / name
    if not target.exists() or target.stat().st_size != source.stat().st_size:
        with replacing(target) as scratch:
            shutil.copyfile(source, scratch)
    return []


def held(assignment: Assignment) -> list[Path]:
    """What the store holds, by paths from its top."""
    store = assignment.folder("submissions")
    return sorted((name for _, name in _files(store)), key=str) if store.exists() else []


def read_held(assignment: Assignment, path: Path) -> list[Submission]:
    stored = f"submissions/{assignment.name}/{_printable(path)}"
    file = assignment.folder("submissions") / path
    submissions = []
    for name, content, refusal in members(_DIGEST_FOLDER.sub("", _printable(path)), file):
        try:
            sheet = None if refusal else find_responses(read_cells(content))
        except UnusableError as error:
            sheet, refusal = None, str(error)
        except Exception as error:  # No one file may stop the class.
            sheet, refusal = None, f"The grader failed on it ({error!r:.200}). Please report that."
        submissions.append(Submission(name, stored, sheet, refusal))
    return submissions


def _printable(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="replace")
