"""What one student handed in, and all else that their result rests on."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from autograder.lms.answer_sheets import POINTS, Cell, Layout
from autograder.lms.roster import Student
from autograder.workflow.course.cache import digest
from autograder.workflow.decisions.log import Override
from autograder.workflow.intake.submissions import Submission
from autograder.workflow.reasons import Reason


class Entered(Struct, gc=False):
    """What answer sheets say of one student."""

    cells: dict[str, list[Cell]]
    """Under each heading, those that stand. They may differ."""
    layout: Layout
    row: int
    """With `layout`, where to type what is still missing."""


class PartOnPaper(Struct, frozen=True, gc=False, array_like=True):
    state: Literal["ticked", "confirmed", "empty", "written", "doubtful", "read", "no page"]
    """What the machine has seen, unless staff have `read` it, or its page is missing or doubled."""
    text: str = ""
    key: str = ""
    """The one against which the machine confirmed it."""
    pages: Sequence[str] = ()
    """The ids of those that it is on."""
    rival: str | None = None
    """What a scan clearly shows, if staff typed it in without one."""


class OnPaper(Struct, gc=False):
    """What scans and the staff's readings say of one student."""

    parts: dict[str, PartOnPaper]
    extra_sheets: list[str]
    """The ids of their pages."""
    scans: dict[str, str]
    """By the id of each page, in their order, that of the picture that counts."""
    layout: str = ""
    """Its id. It is empty if the exam was not scanned."""
    elsewhere: PartOnPaper = PartOnPaper("doubtful")
    """It holds for the parts that are not listed."""

    @property
    def is_scanned(self) -> bool:
        return bool(self.layout)

    def part(self, name: str) -> PartOnPaper:
        return self.parts.get(name, self.elsewhere)

    def evidence(self, name: str) -> list[str]:
        """A page keeps its id when it is scanned again."""
        part = self.part(name)
        if part.pages or part.state != "read":
            return [*part.pages, *self.extra_sheets]
        return [digest(part.text)[:12]]


class Work(Struct, gc=False):
    student: Student
    variant: str
    """The one to mark against, or empty if the student has none."""
    overrides: list[Override]
    excused: bool = False
    files: list[Submission] = []
    counted: list[Submission] = []
    """Several if nothing says which is the last."""
    earlier: list[Submission] = []
    replaced: list[tuple[str, Submission]] = []
    """Earlier attempts at another of the student's variants, each with its code."""
    order: Sequence[str] = ()
    """The ids of these attempts and of those that count, with the latest last."""
    judged: list[Submission] = []
    """Attempts that no longer count, and on which an override was given."""
    later_variants: Sequence[str] = ()
    """Those that have replaced theirs, if the course's own kinds have been edited since."""
    doubts: list[Reason] = []
    """Reasons not to mark it at all."""
    holds: list[Reason] = []
    """Reasons for staff to look, though it can be marked."""
    notes: list[Reason] = []
    handed_in: datetime | None = None
    late: bool = False
    days_late: int = 0
    feedback: dict[str, str] = {}
    """Its place in an archive for upload, for each system that takes one."""
    entered: Entered | None = None
    paper: OnPaper | None = None

    @property
    def is_handed_in(self) -> bool:
        return bool(self.counted or self.paper)

    @property
    def is_on_paper(self) -> bool:
        """Whether its answers come from answer sheets, scans or the staff's readings."""
        return bool(self.entered or self.paper)

    def evidence(self, part: str) -> list[str]:
        """Digests of what the part's mark rests on. The rest of a sheet may change freely."""
        if not self.is_on_paper:
            return [file.digest for file in self.counted]
        cells = sorted({digest(*cell)[:12] for cell in self.cell_texts(part)})
        return [*cells, *self.paper.evidence(part)] if self.paper else cells

    def cell_texts(self, part: str) -> list[tuple[str, str]]:
        """The answers and points that sheets have for the part, each after its heading."""
        cells = self.entered.cells if self.entered else {}
        return [(c.heading, c.text) for h in (part, part + POINTS) for c in cells.get(h, [])]
