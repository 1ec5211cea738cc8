"""Handouts and keys that someone has edited are put aside before they are written again."""

import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from autograder.files import replacing, write_atomically
from autograder.workflow.course.cache import stamp
from autograder.workflow.course.folder import Assignment


def _marker(assignment: Assignment, name: str) -> Path:
    return assignment.cache(f"written-at/{name}.time")


def note_written(assignment: Assignment, names: Iterable[str], whole_class: bool) -> None:
    """Files of these names that change from now on were edited.

    Writing for a few students must not hide an earlier edit to another's file.
    """
    for marker in (_marker(assignment, name) for name in names):
        if whole_class or not marker.exists():
            write_atomically(marker, b"")


def put_aside_if_edited(assignment: Assignment, path: Path, new: bytes | None = None) -> None:
    _, changed = stamp(path)
    if not changed or changed <= (stamp(_marker(assignment, path.name))[1] or changed):
        return
    if path.read_bytes() != new:
        folder = assignment.folder("edited") / path.parent.name
        places = (folder / f"{path.stem}{f'-{n}' * (n > 1)}{path.suffix}" for n in count(1))
        with replacing(next(place for place in places if not place.exists())) as scratch:
            shutil.copyfile(path, scratch)
