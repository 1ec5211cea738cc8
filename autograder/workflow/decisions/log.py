"""The staff's decisions: a line of JSON each, added to and never changed.

A student appears under a pseudonym and a file as a digest, so the log can be shared in git.
Lines may come in any order, as after a merge.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from datetime import datetime
from fractions import Fraction
from typing import TYPE_CHECKING, Literal, TypeVar

import msgspec
from msgspec import Struct

from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.slots import Slot, repeats
from autograder.workflow.folder.stored import check_version, decoder, encode

if TYPE_CHECKING:  # The Gradescope zip imports this module, and has none of a course's libraries.
    from autograder.workflow.folder.course import Assignment

_MERGE_MARKER = re.compile(rb"<{7}|={7}|>{7}|\|{7}")


class Entry(Struct, kw_only=True, omit_defaults=True, tag_field="type", tag=str.lower):
    format: Literal[1]
    id: str
    time: datetime
    author: str
    reason: str = ""
    replaces: list[str] = []
    """The decisions on the same matter that its author knew of."""

    @property
    def matter(self) -> set[Hashable]:
        """Decisions that share any of this cannot both hold."""
        return {self.id}


class Personal(Entry, kw_only=True):
    student: str = ""
    """A pseudonym."""
    variant: str = ""


class Override(Personal, kw_only=True):
    part: str
    score: Fraction
    out_of: Fraction
    """The part's points at the time. The score follows a change of them."""
    files: list[str]
    """The contents that were held for the student."""
    comment: str = ""
    """For the student, who never sees the reason."""

    @property
    def matter(self) -> set[Hashable]:
        return {(self.student, self.part)}


class Assign(Personal, kw_only=True):
    """This file is the student's attempt that counts or, with no student, nobody's."""

    file: str
    files: list[str] = []
    """The contents that it was preferred to."""
    handed_in: datetime | None = None

    @property
    def matter(self) -> set[Hashable]:
        return {("file", self.file), ("file", self.student or self.file)}


class Amend(Entry, kw_only=True):
    question: str
    """What was asked, which stays the same when the question moves."""
    letter: str = ""
    """Empty for all parts."""
    parts: int
    """Of the question."""
    action: Literal["drop", "credit", "accept"]
    answer: str = ""
    kind: str = ""
    """If the question is a choice among kinds, the only one that is meant."""
    repeats: int = 0
    """How many questions had its kind and options. With another number, it may be another."""

    def concerns(self, slots: Sequence[Slot]) -> bool:
        alike = repeats(slots).get(self.question)
        return alike is not None and self.repeats in (0, len(alike))

    @property
    def matter(self) -> set[Hashable]:
        return {(self.question, self.repeats, self.kind, self.letter, self.answer)}


class Extend(Personal, kw_only=True):
    until: datetime | None = None
    """On the course's clocks. None excuses the work."""

    @property
    def matter(self) -> set[Hashable]:
        return {("deadline", self.student)}


class Release(Entry, kw_only=True):
    """From now on students may have marks and solutions."""

    files: list[str] = []
    """The contents that were held then."""


class Withdraw(Entry, kw_only=True):
    decision: str


Decision = Override | Assign | Amend | Extend | Release | Withdraw
D = TypeVar("D", bound=Entry)


def read_log(assignment: "Assignment") -> list[Decision]:
    """In order of time."""
    path, decisions = assignment.log, dict[str, Decision]()
    lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines() if path.exists() else []
    for number, line in enumerate(lines, start=1):
        if line.strip() and not _MERGE_MARKER.match(line):
            check_version(line, f"{path}, line {number}")
            try:
                decision = decoder(Decision).decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, ZeroDivisionError) as error:
                problem = f"{path}, line {number} is damaged ({error})"
                raise InputError(f"{problem}. Restore the line from git.") from None
            decisions[decision.id] = decision
    return sorted(decisions.values(), key=lambda decision: (decision.time.timestamp(), decision.id))


def in_force(log: Sequence[Decision]) -> list[Decision]:
    """Withdrawing a decision brings back the one that it replaced."""
    withdrawn = {entry.decision for entry in log if isinstance(entry, Withdraw)}
    standing = [entry for entry in log if entry.id not in withdrawn]
    by_id, replaced = {entry.id: entry for entry in log}, set[str]()
    for entry in standing:
        # After a merge, what it replaced may be withdrawn. It then replaces what that one did.
        chain = list(entry.replaces)
        for id_ in chain:
            if (earlier := by_id.get(id_)) and earlier.matter & entry.matter:
                replaced.add(id_)
            if earlier and id_ in withdrawn:
                chain += [older for older in earlier.replaces if older not in chain]
    return [e for e in standing if e.id not in replaced and not isinstance(e, Withdraw)]


def disputes(decisions: Sequence[D], ruling: Callable[[D], Hashable]) -> list[list[D]]:
    """Those in force that settle one matter differently, as they can after a merge."""
    by_matter = defaultdict[Hashable, list[D]](list)
    for decision in decisions:
        for matter in sorted(decision.matter, key=str):
            by_matter[matter].append(decision)
    return [same for same in by_matter.values() if len(set(map(ruling, same))) > 1]


def of_type(decisions: Sequence[Decision], wanted: type[D]) -> list[D]:
    return [decision for decision in decisions if isinstance(decision, wanted)]


def remove(assignment: "Assignment", ids: Collection[str]) -> None:
    """Only erasing a student takes lines out of the log."""
    lines = assignment.log.read_bytes().splitlines(keepends=True)
    gone = [f'"id":"{id_}"'.encode() for id_ in ids]
    write_atomically(assignment.log, b"".join(x for x in lines if not any(g in x for g in gone)))


def append(assignment: "Assignment", decisions: Sequence[Decision]) -> None:
    """The caller holds the course's lock."""
    path = assignment.log
    before = path.read_bytes() if path.exists() else b""
    before += b"\n" * (before[-1:] not in (b"", b"\n"))
    write_atomically(path, before + b"".join([encode(d) + b"\n" for d in decisions]))
