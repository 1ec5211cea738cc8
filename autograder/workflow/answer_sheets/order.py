"""Which `grade` command last took each sheet in. File times would not survive a backup."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.files import write_atomically
from autograder.lms.archives import OWN_FILE
from autograder.question import FORMAT
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.stored import load, readable
from autograder.workflow.marking.submissions import Submission


class _Order(Struct):
    format: Literal[1]
    sheets: dict[str, int]


def _path(assignment: Assignment) -> Path:
    return assignment.folder("submissions") / OWN_FILE


def _key(file: Submission) -> str:
    return file.stored.split("/", 2)[-1]


def _recorded(assignment: Assignment) -> dict[str, int]:
    remedy = "Restore it from your backup, or delete it and hand in the latest sheets again."
    return load(_path(assignment), _Order, remedy).sheets if _path(assignment).exists() else {}


def turns(assignment: Assignment, sheets: Sequence[Submission]) -> list[int]:
    """Higher is later. A sheet that was put into the store by hand is the latest."""
    recorded = _recorded(assignment) if sheets else {}
    following = max(recorded.values(), default=0) + 1
    return [recorded.get(_key(sheet), following) for sheet in sheets]


def record_turn(assignment: Assignment, files: Sequence[Submission], came: Collection[str]) -> None:
    """`came` has the places in the course of the files that this command was given."""
    if not (sheets := [file for file in files if file.is_sheet]):
        return
    recorded = _recorded(assignment)
    new = {_key(sheet) for sheet in sheets if sheet.stored in came or _key(sheet) not in recorded}
    last = max(recorded.values(), default=0)
    if new and new != {key for key, turn in recorded.items() if turn == last}:
        order = _Order(FORMAT, recorded | dict.fromkeys(sorted(new), last + 1))
        write_atomically(_path(assignment), readable(order, levels=2) + b"\n")
