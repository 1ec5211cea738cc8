"""Why a result is as it is. `results/sentences.py` has the words for each.

A field's name says what it holds, so that a page can hide names: `student` and `owner` are
students' ids, `file` and `files` are files, and `parts` are permanent ids with letters.
"""

from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, Union

from msgspec import Struct


class FileName(NamedTuple):
    name: str
    id: str


class PageName(NamedTuple):
    file: FileName
    number: int
    """In the file."""
    id: str


class Reason(Struct, frozen=True, tag=True):
    pass


class AboutFile(Reason, frozen=True):
    file: FileName


class AboutFiles(Reason, frozen=True):
    files: Sequence[FileName]


class AboutParts(Reason, frozen=True):
    parts: Sequence[tuple[str, str]]


# Whose work it is.


class AnothersVariant(AboutFile, frozen=True):
    owner: str


class MixedVariants(AboutFile, frozen=True):
    codes: Sequence[str]


class NoVariant(Reason, frozen=True): ...


class VersionOfNobody(Reason, frozen=True):
    letter: str


# Which attempt counts.


class UnusableAttempt(AboutFile, frozen=True): ...


class ChosenByStaff(AboutFiles, frozen=True): ...


class RejectedByStaff(AboutFiles, frozen=True): ...


class FilesDiffer(AboutParts, frozen=True): ...


class ChoiceOvertaken(AboutFiles, frozen=True): ...


class ChoiceNeeded(AboutFiles, frozen=True): ...


class NotebookAndSheet(AboutFiles, frozen=True): ...


class SeveralVariants(Reason, frozen=True):
    codes: Sequence[str]


class ReplacedVariant(Reason, frozen=True): ...


class BorrowedVariant(Reason, frozen=True): ...


# When it came.


class Late(Reason, frozen=True):
    time: datetime


class DaysLate(Reason, frozen=True):
    days: int


class LateWithoutPenalty(Reason, frozen=True): ...


class LateWithoutTime(Reason, frozen=True): ...


class NoTimeGiven(Reason, frozen=True): ...


class NotOnWorksheet(Reason, frozen=True): ...


class TimeOfAnotherAttempt(Reason, frozen=True): ...


class EarlierAttemptInTime(Reason, frozen=True): ...


class AfterKeys(Reason, frozen=True): ...


class AfterClosing(Reason, frozen=True): ...


# Answer sheets. `cell` says where a cell is and what it holds.


class BadCell(Reason, frozen=True):
    cell: str
    problem: str


class AnothersName(Reason, frozen=True):
    where: str
    owner: str
    student: str


class AnothersPaper(Reason, frozen=True):
    cell: str
    owner: str
    student: str


class CodeMissing(Reason, frozen=True):
    where: str


class SheetsDiffer(AboutFiles, frozen=True): ...


class PaperInDoubt(AboutParts, frozen=True):
    """The points that were typed can be out of what more than one printing says."""


class RowMoved(AboutFile, frozen=True):
    student: str


class RowEmptied(AboutFile, frozen=True):
    student: str


class LeftEmpty(Reason, frozen=True):
    headings: Sequence[str]


class Corrected(Reason, frozen=True):
    headings: Sequence[str]


class PointsWin(AboutParts, frozen=True):
    typed: Fraction
    earned: Fraction


# Scans. `paper` is a paper's id, and `number` that of one of its printed pages.


class PageUnreadable(Reason, frozen=True): ...


class PageDamaged(Reason, frozen=True): ...


class PageUnknown(Reason, frozen=True):
    code: str


class PageOfOtherExam(Reason, frozen=True):
    exam: str


class PageOfNoPaper(Reason, frozen=True):
    number: int
    code: str


class PageMissing(Reason, frozen=True):
    paper: str
    number: int


class PageDoubled(Reason, frozen=True):
    paper: str
    number: int
    pages: Sequence[PageName]


class Rescanned(Reason, frozen=True):
    pages: Sequence[PageName]


class WhosePaper(Reason, frozen=True):
    """Why a paper is nobody's yet."""


class NoCover(WhosePaper, frozen=True): ...


class IdUnclear(WhosePaper, frozen=True): ...


class IdNotConfirmed(WhosePaper, frozen=True):
    student: str


class IdsDiffer(WhosePaper, frozen=True):
    student: str
    owner: str


class TwoPapers(WhosePaper, frozen=True):
    student: str


class CodeNotUnique(WhosePaper, frozen=True): ...


class OwnerNotOnRoster(WhosePaper, frozen=True):
    owner: str


class PaperMayBeTheirs(Reason, frozen=True):
    paper: str


class OnlyExtraSheets(Reason, frozen=True): ...


class NotebookAndPaper(AboutFiles, frozen=True): ...


class ReadOnOtherVariant(Reason, frozen=True): ...


class ToRead(AboutParts, frozen=True): ...


# Decisions and marks.


class DecisionsDiffer(Reason, frozen=True):
    decisions: Sequence[str]


class OverridesDiffer(AboutParts, frozen=True):
    scores: Sequence[str]


class OverrideWasShared(AboutParts, frozen=True): ...


class OverrideOutdated(AboutParts, frozen=True): ...


class OnOtherWork(AboutParts, frozen=True):
    """An override that staff may want to withdraw, and not give again."""


class WorkIsGone(OnOtherWork, frozen=True): ...


class PageIsGone(OnOtherWork, frozen=True): ...


class OverrideOnOtherVariant(OnOtherWork, frozen=True): ...


class KeyInDoubt(AboutParts, frozen=True): ...


class ToReview(AboutParts, frozen=True): ...


class Advice(Reason, frozen=True):
    """What the reader of an answer or a cell tells staff."""

    text: str


class GraderFailed(Reason, frozen=True):
    error: str


class Untouched(Reason, frozen=True): ...


def _descendants(parent: type[Reason]) -> list[type[Reason]]:
    return [own for child in parent.__subclasses__() for own in (child, *_descendants(child))]


# To read a stored reason back, msgspec has to be told every type that it can have.
if TYPE_CHECKING:
    AnyReason = Reason
else:
    AnyReason = Union[*_descendants(Reason)]
