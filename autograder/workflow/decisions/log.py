"""The staff's decisions: a line of JSON each, added to and never changed.

A student appears under a pseudonym and a file as a digest, so the log can be shared in git.
Lines may come in any order, as after a merge.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.question import FORMAT, Correction
from autograder.slots import Slot
from autograder.workflow.course.stored import check_format, decoder, encode

_MERGE_MARKER = re.compile(rb"<{7}|={7}|>{7}|\|{7}")


class Entry(Struct, kw_only=True, omit_defaults=True, tag_field="type", tag=str.lower):
    format: Literal[2]
    term: str = ""
    assignment: str = ""
    """Its first name, which no renaming changes."""
    id: str
    time: datetime
    author: str
    reason: str = ""
    replaces: list[str] = []
    """The decisions on the same matter that its author knew of."""

    def matters(self, student: str) -> set[Hashable]:
        """Decisions that share one of these cannot both hold. `student` is whom it is about."""
        return {self.id}

    def ruling(self, student: str) -> Hashable:
        """Two on one matter are in dispute if this differs."""
        return None


class Personal(Entry, kw_only=True):
    student: str = ""
    """A pseudonym."""
    check: str = ""
    """A second one, of their name and address."""
    variant: str = ""


class Line(Struct, frozen=True, omit_defaults=True, gc=False):
    """Of a part's rubric. Without a text, there is no such line."""

    id: str
    text: str = ""
    share: Fraction = Fraction(0)
    """Of the part's points. A deduction's is negative."""


class Override(Personal, kw_only=True):
    question: str
    """Its permanent id."""
    letter: str = ""
    score: Fraction
    out_of: Fraction
    """The part's points at the time. The score follows a change of them."""
    files: list[str]
    """The contents that were held for the student."""
    comment: str = ""
    """For the student, who never sees the reason."""
    shared_by: list[str] = []
    """The letters of the parts among which a score for the whole question was shared out."""
    is_for_whole_files: bool = False
    """Whether any other file puts it in doubt, even one with the same answer to this part."""
    lines: list[Line] = []
    """Those that were ticked, as the question has them: a line that staff added is only an id.
    With any, the score is worked out anew from `base` and from what the lines are worth now.
    """
    base: Fraction = Fraction(0)
    """The share of the points that does not come from the lines."""
    group: str = ""
    """The same in all that were made together, for equal answers."""
    is_reply: bool = False
    """Whether it only answers a regrade request, and leaves the mark to whatever else gives it."""

    def matters(self, student: str) -> set[Hashable]:
        return {("reply" if self.is_reply else "mark", student, self.question, self.letter)}


class RubricLine(Entry, kw_only=True, tag="line"):
    """It adds a line to a part's rubric, or changes or removes the one with that id."""

    question: str
    """Its permanent id."""
    letter: str = ""
    line: Line
    place: int = 0
    """Among the lines that staff have added. It is 0 for one of the question's own."""

    def matters(self, student: str) -> set[Hashable]:
        return {("line", self.question, self.letter, self.line.id)}

    def ruling(self, student: str) -> Hashable:
        return self.line.share

    def rescores(self, override: Override) -> bool:
        is_same_part = (override.question, override.letter) == (self.question, self.letter)
        return is_same_part and any(line.id == self.line.id for line in override.lines)


class Assign(Personal, kw_only=True):
    """This file is the student's attempt that counts or, with no student, nobody's."""

    file: str
    is_row: bool = False
    """Whether it is an answer sheet, of which only the student's row is meant."""
    counts: bool = True
    """False rejects the file as their attempt or, of a sheet, sets their rows in `files` aside."""
    files: list[str] = []
    """The contents that it was preferred to."""
    handed_in: datetime | None = None

    def matters(self, student: str) -> set[Hashable]:
        own = ("file", self.file, student)
        if not (student and self.counts):
            return {own}
        return {own, ("choice", student), own if self.is_row else ("file", self.file, "")}

    def ruling(self, student: str) -> Hashable:
        return self.file, student, self.counts, self.handed_in


class Amend(Entry, kw_only=True):
    question: str
    """Its permanent id."""
    edit: int = 0
    """The question's latest at the time. What is generated after a further edit is not amended."""
    other_edits: list[int] = []
    """The earlier ones that it leaves out, as when the letter stands for another part there."""
    since: int | None = None
    """The first edit that has this part, if an earlier one has another under its letter."""
    letter: str = ""
    """Empty for all parts."""
    parts: int
    """Of the question."""
    action: Literal["drop", "credit", "accept", "old key", "new key"]
    answer: str = ""
    """The one that is accepted, or a digest of the new key."""
    value: str = ""
    """What an accepted mistake gives, if the instructor typed it and so can rename it."""
    kind: str = ""
    """If the question is a choice among kinds, the only one that is meant."""
    keys: dict[str, Correction] = {}
    """The new key, by the label of each earlier edit that it marks."""

    @property
    def is_on_key(self) -> bool:
        return self.action in ("old key", "new key")

    def covers(self, question: str, edit: int) -> bool:
        return question == self.question and edit <= self.edit and edit not in self.other_edits

    def changes_marks_of(self, slot: Slot) -> bool:
        return not self.is_on_key and self.covers(slot.id, slot.edit)

    def matters(self, student: str) -> set[Hashable]:
        return {("question", self.question, self.kind, self.letter, self.answer, self.since)}

    def ruling(self, student: str) -> Hashable:
        return self.action


class Extend(Personal, kw_only=True):
    """With neither a time nor days, it excuses the work."""

    until: datetime | None = None
    """On the course's clocks."""
    days: int = 0
    """From the assignment's deadline, wherever that moves."""

    @property
    def excuses(self) -> bool:
        return not (self.until or self.days)

    def matters(self, student: str) -> set[Hashable]:
        return {("deadline", student)}

    def ruling(self, student: str) -> Hashable:
        return self.until, self.days


class KeysReleased(Personal, kw_only=True, tag="release", dict=True):
    """From now on the class, or one student, may have marks and solutions."""

    files: list[str] = []
    """The contents that were held then."""
    waiting: list[str] = []
    """The extensions that were running. Their students are not meant."""

    @cached_property
    def held(self) -> frozenset[str]:
        return frozenset(self.files)


class Hold(Entry, kw_only=True):
    """No marks or solutions go out, whatever has been released and though all deadlines pass."""

    def matters(self, student: str) -> set[Hashable]:
        return {"hold"}


class Lateness(Entry, kw_only=True):
    """For work that has no time: what is marked late came so many days after the deadline, and
    the rest was in time.
    """

    days: int
    due: datetime
    """The deadline at the time, on the course's clocks."""
    files: list[str]

    def matters(self, student: str) -> set[Hashable]:
        return {("time", file) for file in self.files}

    def ruling(self, student: str) -> Hashable:
        return self.days


class Sat(Entry, kw_only=True):
    """Of an exam that was generated more than once, this paper was sat."""

    paper: str
    """A digest of its questions and points."""
    printed: list[str] = []
    """The same of all that there were. It says nothing of sheets that come after another."""

    def matters(self, student: str) -> set[Hashable]:
        return {"sat"}

    def ruling(self, student: str) -> Hashable:
        return self.paper


class Read(Personal, kw_only=True):
    """What staff read in a part of the student's paper."""

    question: str
    """Its permanent id."""
    letter: str = ""
    text: str = ""
    """Empty if there is no answer."""
    pages: list[str] = []
    """The ids of the scanned pages that it was read from."""

    def matters(self, student: str) -> set[Hashable]:
        return {("reading", student, self.question, self.letter)}

    def ruling(self, student: str) -> Hashable:
        return self.variant, self.text


class Place(Entry, kw_only=True):
    """A scanned page belongs to this paper or, with none, is set aside."""

    page: str
    paper: str = ""
    number: int = 0
    """Which of its pages it is, or 0 for an extra sheet."""

    def matters(self, student: str) -> set[Hashable]:
        return {("page", self.page)}

    def ruling(self, student: str) -> Hashable:
        return self.paper, self.number


class Rescan(Entry, kw_only=True):
    """Two scanned pages are pictures of the same piece of paper."""

    page: str
    earlier: str

    def matters(self, student: str) -> set[Hashable]:
        return {("page", self.page)}

    def ruling(self, student: str) -> Hashable:
        return self.earlier


class Owner(Personal, kw_only=True):
    """This scanned paper is the student's."""

    paper: str
    pages: list[str]
    """Those that it had. They stay together, even if a photocopy turns up."""
    is_extra: bool = False
    """Whether it is an extra sheet, of which a student may have many."""

    def matters(self, student: str) -> set[Hashable]:
        own = ("paper", self.paper)
        return {own} if self.is_extra else {own, ("paper of", student)}

    def ruling(self, student: str) -> Hashable:
        return self.paper, student


class Absent(Entry, kw_only=True):
    """This page of a paper was not handed in, so nothing on it is answered."""

    paper: str
    number: int

    def matters(self, student: str) -> set[Hashable]:
        return {("absent", self.paper, self.number)}


class Withdraw(Entry, kw_only=True):
    decision: str


Decision = (
    Override
    | RubricLine
    | Assign
    | Amend
    | Extend
    | KeysReleased
    | Hold
    | Lateness
    | Sat
    | Read
    | Place
    | Rescan
    | Owner
    | Absent
    | Withdraw
)
OnPages = Place | Rescan | Owner | Absent
D = TypeVar("D", bound=Entry)


def log_lines(content: bytes) -> list[tuple[int, bytes]]:
    """Those that hold a decision, with their numbers."""
    lines = enumerate(content.removeprefix(b"\xef\xbb\xbf").splitlines(), start=1)
    return [(n, line) for n, line in lines if line.strip() and not _MERGE_MARKER.match(line)]


def read_log(*paths: Path) -> list[Decision]:
    """In order of time."""
    decisions: dict[str, Decision] = {}
    for path in filter(Path.exists, paths):
        for number, line in log_lines(path.read_bytes()):
            check_format(line, FORMAT, f"{path}, line {number}")
            try:
                decision = decoder(Decision).decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, ZeroDivisionError) as error:
                problem = f"{path}, line {number} is damaged ({error})"
                raise InputError(f"{problem}. Restore the line from git.") from None
            decisions[decision.id] = decision
    return sorted(decisions.values(), key=lambda decision: (decision.time.timestamp(), decision.id))


def matters(decision: Entry, students: Mapping[str, str]) -> set[Hashable]:
    """`students` has the student of each decision that could be placed."""
    return decision.matters(_subject(decision, students))


def _subject(decision: Entry, students: Mapping[str, str]) -> str:
    return students.get(decision.id, decision.student) if isinstance(decision, Personal) else ""


def in_force(log: Sequence[Decision], students: Mapping[str, str]) -> list[Decision]:
    """Withdrawing a decision brings back the one that it replaced."""
    withdrawn = {entry.decision for entry in log if isinstance(entry, Withdraw)}
    standing = [entry for entry in log if entry.id not in withdrawn]
    by_id, replaced = {entry.id: entry for entry in log}, set[str]()
    for entry in standing:
        # After a merge, what it replaced may be withdrawn. It then replaces what that one did.
        chain = list(entry.replaces)
        for id_ in chain:
            earlier = by_id.get(id_)
            if earlier and matters(earlier, students) & matters(entry, students):
                replaced.add(id_)
            if earlier and id_ in withdrawn:
                chain += [older for older in earlier.replaces if older not in chain]
    return [e for e in standing if e.id not in replaced and not isinstance(e, Withdraw)]


def disputes(decisions: Sequence[Decision], students: Mapping[str, str]) -> list[list[Decision]]:
    """Those in force that settle one matter differently, as they can after a merge."""
    by_matter = defaultdict[Hashable, list[Decision]](list)
    for decision in decisions:
        for matter in sorted(matters(decision, students), key=str):
            by_matter[matter].append(decision)
    differing = {
        tuple(decision.id for decision in same): same
        for same in by_matter.values()
        if len({decision.ruling(_subject(decision, students)) for decision in same}) > 1
    }
    return list(differing.values())


def of_type(decisions: Sequence[Decision], wanted: type[D]) -> list[D]:
    return [decision for decision in decisions if isinstance(decision, wanted)]


def remove(path: Path, ids: Collection[str]) -> None:
    """Lines leave a log only when a student is erased, or when they belong in another."""
    lines = path.read_bytes().splitlines(keepends=True)
    gone = [f'"id":"{id_}"'.encode() for id_ in ids]
    write_atomically(path, b"".join(x for x in lines if not any(g in x for g in gone)))


def append(path: Path, decisions: Sequence[Decision]) -> None:
    """The caller holds the course's lock."""
    before = path.read_bytes() if path.exists() else b""
    before += b"\n" * (before[-1:] not in (b"", b"\n"))
    write_atomically(path, before + b"".join([encode(d) + b"\n" for d in decisions]))
