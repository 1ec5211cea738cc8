"""What is known of the files that were taken in, and cannot be read from the files themselves."""

from fractions import Fraction
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.files import write_atomically
from autograder.lms.archives import OWN_FILE
from autograder.question import FORMAT
from autograder.slots import Slot, Worth
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.stored import load, readable


class SheetArrival(Struct, omit_defaults=True):
    """How things stood when an answer sheet first came in."""

    file: str
    """Its id."""
    turn: int
    """Higher for a later command. File times would not survive a backup."""
    revision: int
    points: dict[str, Fraction]
    """What each question was then worth, by the id of its table."""
    points_are_sure: bool = False
    """Whether its points are known to be out of those, whatever papers were printed with."""
    beside: list[str] = []
    """The digests of earlier sheets that it does not go on from: each has cells that the other
    lacks, as two colleagues' copies do."""
    moved: dict[str, list[str]] = {}
    """By the digest of an earlier sheet: those of its rows that this one has under another id."""
    weights: dict[str, tuple[Fraction, ...]] = {}
    """The lists of points that questions then had, by their labels."""
    elsewhere: dict[str, list[Worth]] = {}
    """By label, what questions were worth on papers that only a clone had printed."""

    def worth(self, slot: Slot) -> Worth:
        if slot.table not in self.points:
            return slot.worth
        return Worth(self.points[slot.table], self.weights.get(slot.label, ()))


class Ledger(Struct):
    format: Literal[2]
    sheets: dict[str, SheetArrival] = {}
    """By the digest of each, so the same bytes never arrive twice."""
    originals: dict[str, str] = {}
    """The digest that a file came with, by its key and by its digest since an erasure."""
    unreadable: dict[str, tuple[str, str]] = {}
    """By the name of each file that could not be opened: its path, and why."""
    needs_no_time: list[str] = []
    """The digests of work that has had its mark with no time of handing in, and keeps it."""
    held_at_release: dict[str, list[str]] = {}
    """For a release that was made in a clone with no work: what was held here when it arrived."""

    def original(self, digest: str, key: str = "") -> str:
        return self.originals.get(key) or self.originals.get(digest, digest)


def ledger_file(assignment: Assignment) -> Path:
    return assignment.folder("submissions") / OWN_FILE


def load_ledger(assignment: Assignment) -> Ledger:
    remedy = "Restore it from your backup: without it, the order of the answer sheets is lost."
    path = ledger_file(assignment)
    return load(path, Ledger, remedy) if path.exists() else Ledger(FORMAT)


def save_ledger(assignment: Assignment, ledger: Ledger) -> None:
    """The caller holds the course's lock."""
    if ledger != load_ledger(assignment):
        write_atomically(ledger_file(assignment), readable(ledger, levels=2) + b"\n")
