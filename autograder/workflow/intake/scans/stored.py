"""What is kept of each scan beside the original: its pages, straightened, and what they say.

This is no cache. Marks rest on it, so they stay as they are with another model, or with none.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.files import write_atomically
from autograder.lms.archives import OWN_FILE
from autograder.paper import PageCode
from autograder.question import FORMAT
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.stored import encode, load

PAGES_IN_A_BATCH = 12
UNCLEAR = "?"
"""In a ticked id, it stands for a row that is in doubt."""
_REMEDY = "Restore it from your backup, or delete it to have its pages read again."

Flaw = Literal["", "ticks contradict", "tick unclear", "ink unclear", "ink beside", "corrected"]


class PartSeen(Struct, frozen=True, gc=False, array_like=True, omit_defaults=True):
    """What the machine made of a part's boxes."""

    state: Literal["ticked", "confirmed", "empty", "written", "doubtful"]
    """`confirmed` is handwriting that is surely right, and `written` is any other."""
    text: str = ""
    """As the part's answer type reads it. If `written` or `doubtful`, it is only a proposal."""
    key: str = ""
    """The one that it was confirmed against."""
    flaw: Flaw = ""
    """What a person who reads it has to look out for."""


class ScannedPage(Struct, gc=False, omit_defaults=True):
    """One picture in a file."""

    file: str
    """Its digest."""
    number: int
    """In the file, from 1."""
    state: Literal["read", "unknown", "unreadable", "damaged", "blank", "erased"]
    """An `unknown` page has a code that the record lacks, and an `unreadable` one has none. Their
    pictures are not straightened. One that is `damaged` or `erased` has no picture."""
    code: PageCode | None = None
    length: int = 0
    """How many pages its paper has."""
    parts: dict[str, PartSeen] = {}
    """Those that have a box on it, by their names on that paper."""
    ticked_id: list[str] = []
    """For each row of the grid."""
    written_id: str = ""
    """The likeliest reading of the handwritten id."""
    is_id_written: bool = False
    """Whether the handwritten id is surely the ticked one."""
    rescan_of: str = ""
    """The id of the first picture of the same piece of paper, with the same ink on it."""

    @property
    def id(self) -> str:
        return f"{self.file}-{self.number}"


def is_page_id(text: str) -> bool:
    """Unlike a digest, it has a page's number."""
    return "-" in text


class ScanArrival(Struct):
    format: Literal[2]
    turn: int
    """Higher for a later command."""
    pages: int


class _Batch(Struct):
    format: Literal[2]
    pages: list[ScannedPage]


def scan_folder(assignment: Assignment, file: str) -> Path:
    """`file` is a digest."""
    return assignment.folder("submissions").joinpath(f"{OWN_FILE}-pages", file)


def picture_path(assignment: Assignment, page: ScannedPage) -> Path:
    """A grey JPEG. If the page was `read`, it spans exactly the `size` of its layout."""
    return scan_folder(assignment, page.file) / f"{page.number}.jpg"


def load_arrival(assignment: Assignment, file: str) -> ScanArrival | None:
    path = scan_folder(assignment, file) / "arrival.json"
    return load(path, ScanArrival, _REMEDY) if path.exists() else None


def save_arrival(assignment: Assignment, file: str, arrival: ScanArrival) -> None:
    write_atomically(scan_folder(assignment, file) / "arrival.json", encode(arrival) + b"\n")


def batches(arrival: ScanArrival) -> list[range]:
    """The numbers of the pages that are read and kept together."""
    numbers = range(1, arrival.pages + 1)
    return [numbers[n : n + PAGES_IN_A_BATCH] for n in range(0, len(numbers), PAGES_IN_A_BATCH)]


def _batch_path(assignment: Assignment, file: str, number: int) -> Path:
    first = number - (number - 1) % PAGES_IN_A_BATCH
    return scan_folder(assignment, file) / f"from-{first}.json"


def load_batch(assignment: Assignment, file: str, number: int) -> list[ScannedPage]:
    """The one that has this page. It is empty until it has been read."""
    path = _batch_path(assignment, file, number)
    return load(path, _Batch, _REMEDY).pages if path.exists() else []


def save_pages(assignment: Assignment, pages: Sequence[ScannedPage]) -> None:
    """They are of one batch, whose other pages stay as they are."""
    file, number = pages[0].file, pages[0].number
    by_number = {page.number: page for page in (*load_batch(assignment, file, number), *pages)}
    batch = _Batch(FORMAT, [by_number[own] for own in sorted(by_number)])
    write_atomically(_batch_path(assignment, file, number), encode(batch) + b"\n")
