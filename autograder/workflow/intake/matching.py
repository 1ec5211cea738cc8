"""Whose each submission is, as far as the file tells.

Its owner is decided in this order: 1. the learning system or the portal; 2. an id in the file's
name; 3. its variant. A version is nobody's, and an answer sheet names its students row by row.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from autograder.files import file_name
from autograder.lms.origins import Origin, Origins
from autograder.lms.roster import normal_id
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import VariantIndex
from autograder.workflow.course.roster import Roster
from autograder.workflow.intake.portal import portal_origin
from autograder.workflow.intake.submissions import Submission
from autograder.workflow.reasons import (
    Advice,
    AnothersVariant,
    MixedVariants,
    Reason,
    VersionOfNobody,
)

_COPY_NUMBER = re.compile(r"[1-9]\d?")


class Attempt(Struct, gc=False):
    """A file of one student's."""

    student: str
    file: Submission
    origin: Origin | None
    variant: str = ""
    """The one that it holds; empty if it cannot be used."""
    doubt: Reason | None = None
    """Why it may not be theirs."""


class Match(NamedTuple):
    attempts: list[Attempt]
    """Several for a group."""
    refusal: Reason | None = None
    """Why the file cannot be used."""


def _unused(why: str) -> Match:
    return Match([], Advice(why))


def is_letter(owner: str) -> bool:
    return len(owner) == 1 and "A" <= owner <= "Z"


def other_assignment(assignment: Assignment, code: str) -> str:
    found = assignment.folder("releases").parent.glob(f"*/variants/{code}.json")
    return next((path.parent.parent.name for path in found), "")


class Matcher:
    def __init__(
        self, index: VariantIndex, roster: Roster, files: Sequence[Submission], is_exam: bool
    ) -> None:
        self._index, self._roster, self._is_exam = index, roster, is_exam
        self._origins = Origins([file.record for file in files if file.record])
        self.students = {student.id: student for student in roster.students}

    def origin(self, file: Submission) -> Origin | None:
        return portal_origin(file.stored) or self._origins.of(file.name)

    def is_staffs_sheet(self, file: Submission) -> bool:
        """A sheet can give points, so one that a student may have handed in is not believed."""
        return file.is_sheet and self._is_staffs(file)

    def is_staffs_scan(self, file: Submission) -> bool:
        """A student could fill in another copy at home, or one with a classmate's id."""
        return file.is_scan and self._is_staffs(file)

    def _is_staffs(self, file: Submission) -> bool:
        return self._is_exam and not (self.origin(file) or self._by_name(file.name, ""))

    def match(self, file: Submission) -> Match:
        """Of any file but the staff's own answer sheets and scans."""
        origin = self.origin(file)
        code = next(filter(self._index.owner, file.variants), "")
        owner, letter = self._index.owner(code) if code else "", ""
        if self._index.record.revision.has_versions and is_letter(owner):
            letter, owner = owner, ""
        named = self.senders(origin, owner) if origin else self._by_name(file.name, owner)
        if named and self.students.keys().isdisjoint(named):
            return _unused(f"It was handed in by {named[0]}, who is not on the roster.")
        named = named and [student for student in named if student in self.students]
        if not code:
            attempts = [Attempt(who, file, origin) for who in named or ()]
            return Match(attempts, Advice(self._refusal(file)))
        if letter and not named:
            return Match([], VersionOfNobody(letter))
        if named is None:
            return _unused(f"It holds the variant of {owner}, but someone else handed it in.")
        if not named and owner not in self.students:
            return _unused(f"Its variant belongs to {owner}, who is not on the roster.")
        if origin and origin.system == "moodle" and not named:
            origin = replace(origin, feedback="")  # Its number may be a group's.
        attempts = [Attempt(student, file, origin, code) for student in named or [owner]]
        for attempt in attempts:
            if len(file.variants) > 1:
                attempt.doubt = MixedVariants(file.label, file.variants[:5])
            elif not letter and attempt.student != owner:
                attempt.doubt = AnothersVariant(file.label, owner)
        return Match(attempts)

    def senders(self, origin: Origin, likeliest: str) -> list[str] | None:
        """Empty if the roster cannot tell who that is; None if it can tell only who it is not."""
        students = []
        for identity in origin.who:
            if origin.system == "portal":  # It names a student by the course's own id.
                return [id_ for _, id_ in identity.keys]
            found = self._roster.directory.candidates(identity)
            found = found or self._roster.past_directory.candidates(identity)
            candidates = list(dict.fromkeys(student.id for student in found))
            if likeliest in candidates or len(candidates) == 1:
                students.append(likeliest if likeliest in candidates else candidates[0])
            elif candidates or (
                likeliest in self.students
                and dict(identity.keys).keys() & dict(self.students[likeliest].aliases)
            ):
                return None
        return students

    @cached_property
    def _labels(self) -> dict[str, str]:
        """Each person, by the course's id for them and, where that differs, by the roster's."""
        students = [*[person.student for person in self._roster.gone], *self.students.values()]
        ids = [(id_, s.id) for s in students for scheme, id_ in s.aliases if scheme == "id"]
        ids += [(student.id, student.id) for student in students]
        ids = [(id_, who) for id_, who in ids if id_.casefold() not in self._roster.contested]
        return {label.casefold(): who for id_, who in ids for label in (id_, file_name(id_))}

    def _by_name(self, name: str, owner: str) -> list[str]:
        """The student whose id stands in the path, as in `s1/hw1.ipynb` or `hw1_s1.ipynb`."""
        students = []
        for part in normal_id(name).casefold().split("/"):
            stem = part.removesuffix(".txt").rpartition(".")[0] or part
            labels = [part, stem]
            for title in self._titles:
                rest = stem.removeprefix(title).removesuffix(title)
                # Browsers and learning systems call a second download hw1-2.ipynb.
                is_copy = stem.startswith(title) and _COPY_NUMBER.fullmatch(rest.strip("_- "))
                if rest.strip("_- ") != rest and not is_copy:
                    labels.append(rest.strip("_- "))
            students += [
                self._labels[x] for x in labels if x in self._labels and x not in self._titles
            ]
        return [owner] if owner in students else students[-1:]

    @cached_property
    def _titles(self) -> list[str]:
        """Every name under which handouts of the assignment have gone out."""
        earlier = [revision.assignment for revision in self._index.record.revisions]
        return sorted({name.casefold() for name in (*earlier, self._index.assignment.name)})

    def _refusal(self, file: Submission) -> str:
        if file.is_sheet and not self._is_exam:
            return "It is a spreadsheet, not a notebook. Only an exam takes answer sheets."
        if file.is_sheet:
            return (
                "By its name, a student handed this spreadsheet in. If it is an assistant's answer "
                "sheet, give it another name and hand it in again."
            )
        if file.is_scan and self._is_exam:
            return (
                "By its name, a student handed this in, so it does not count as a scan. If staff "
                "scanned it, give it another name and hand it in again."
            )
        if file.refusal:
            return file.refusal
        if not file.variants:
            return "It has no variant code, so it is not a notebook that was handed out."
        if other := other_assignment(self._index.assignment, file.variants[0]):
            return f"It is a notebook of another assignment, {other}."
        return f"Its variant, {file.variants[0]}, is not in this course's record."
