"""Taking files in.

A file is kept as `<digest>/<its name>` in the assignment's submissions, so none overwrites another.
Any file that is put there by hand counts too.
"""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import IO, cast
from urllib.parse import quote, unquote_to_bytes

from autograder.errors import InputError
from autograder.files import UNFINISHED, replacing
from autograder.lms.archives import is_clutter
from autograder.workflow.course.folder import Assignment, CourseFolder, Location
from autograder.workflow.intake.ledger import load_ledger, save_ledger
from autograder.workflow.parallel.workers import Workers

_OUR_OUTPUT = ("handouts", "keys", "releases", "results")


def take_in(assignment: Assignment, paths: Iterable[Location], workers: Workers) -> None:
    """Keep a copy of each file that the paths name. The caller holds the course's lock."""
    if not (arrivals := [found for path in paths for found in _arrivals(assignment, Path(path))]):
        return
    assignment.course.check_writable()
    keep, ledger = partial(_keep, assignment.folder("submissions")), load_ledger(assignment)
    problems = workers.map(keep, arrivals, "Taking in", 50)
    for (source, name), problem in zip(arrivals, problems, strict=True):
        if problem:
            ledger.unreadable[name] = _escaped(source), problem
        else:
            ledger.unreadable.pop(name, None)
    save_ledger(assignment, ledger)


def _arrivals(assignment: Assignment, path: Path) -> list[tuple[str, str]]:
    """Each file's path, and the name that it is kept under."""
    root, place = assignment.course.root, path.resolve()
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if root.is_relative_to(place):
        raise InputError(f"{path} holds the course itself. Name the folder of submissions.")
    if place.is_relative_to(assignment.folder("submissions")):
        return []
    if not path.is_dir():
        return [(str(path), _escaped(path.name))]
    if any(place.is_relative_to(root / folder) for folder in _OUR_OUTPUT):
        raise InputError(
            f"{path} holds what autograder wrote, and not what students handed in. Name the folder "
            "of submissions. To try out a notebook from there, name the notebook itself."
        )
    files = files_under(place)
    return [(source, name) for source, name in files if not _is_copied_handout(assignment, source)]


def _is_copied_handout(assignment: Assignment, source: str) -> bool:
    """In a copy of the handouts folder, a file that nobody has touched was never handed in."""
    if f"{os.sep}handouts{os.sep}" not in source:
        return False
    handout = assignment.folder("handouts").joinpath(*Path(source).parts[-2:])
    return handout.is_file() and Path(source).is_file() and filecmp.cmp(handout, source, False)


def _keep(store: Path, arrival: tuple[str, str]) -> str:
    """Returns why the file cannot be read, if it cannot."""
    source, name = Path(arrival[0]), arrival[1]
    try:
        if not source.is_file():
            raise OSError(0, "it is a broken link or no ordinary file")
        with source.open("rb") as stream:
            digest = folder_for(stream)
    except OSError as error:
        return f"It cannot be read: {error.strerror}."
    if not (target := store / digest / _unescaped(name)).exists():
        with replacing(target) as scratch:
            shutil.copyfile(source, scratch)
    return ""


def folder_for(content: IO[bytes]) -> str:
    return hashlib.file_digest(cast(BufferedReader, content), "sha256").hexdigest()[:16]


def files_under(folder: str | Path, within: str = "") -> Iterator[tuple[str, str]]:
    """Each file under the folder, and its path from there."""
    with os.scandir(folder) as entries:
        listed = [e for e in entries if not (is_clutter(e.name) or e.name.startswith(UNFINISHED))]
    for entry in listed:
        if entry.is_dir():
            yield from files_under(entry.path, f"{within}{_escaped(entry.name)}/")
        else:
            yield entry.path, within + _escaped(entry.name)


def stored_path(course: CourseFolder, stored: str) -> Path:
    return course.root / _unescaped(stored)


def _escaped(path: str) -> str:
    """JSON cannot hold a file name that is no Unicode."""
    return path if path.isprintable() and "%" not in path else quote(os.fsencode(path))


def _unescaped(path: str) -> str:
    return os.fsdecode(unquote_to_bytes(path))
