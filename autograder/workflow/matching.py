"""Whose each submission is: its variant says, unless its name says otherwise."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from msgspec import Struct

from autograder.files import file_name
from autograder.grading.responses import Sheet
from autograder.lms.roster import Student, normal_id
from autograder.question import Release
from autograder.workflow.course import Assignment
from autograder.workflow.record import load_owner, variant_path
from autograder.workflow.submissions import Submission


class Unmatched(Struct):
    file: str
    reason: str
    stored: str


class Work(Struct):
    """What one student handed in."""

    student: Student
    variant: str
    """The one to mark against, or empty if the student has none."""
    sheets: list[Sheet] = []
    files: list[str] = []
    doubts: list[str] = []
    """Reasons for staff to look at all of it."""
    replaced: bool = False
    """Whether the variant is one that `generate --replace` has superseded."""
    unusable: list[Unmatched] = []
    """Unmatched files that bear the student's id."""


class Matcher:
    def __init__(self, assignment: Assignment, release: Release, roster: Sequence[Student]) -> None:
        self._assignment = assignment
        self._owners: dict[str, str | None] = {code: who for who, code in release.variants.items()}
        self._labels = {label.casefold(): s.id for s in roster for label in (s.id, file_name(s.id))}
        self.work = {s.id: Work(s, release.variants.get(s.id, "")) for s in roster}
        self.unmatched: list[Unmatched] = []

    def add(self, submissions: Iterable[Submission]) -> None:
        for submission in submissions:
            named = self._named(submission.name)
            if reason := submission.refusal or self._match(submission, named):
                self.unmatched.append(Unmatched(submission.name, reason, submission.stored))
                for student in named:
                    self.work[student].unusable.append(self.unmatched[-1])

    def _match(self, submission: Submission, named: list[str]) -> str:
        """Give the submission to a student, or say why that cannot be done."""
        sheet = submission.sheet
        if sheet is None or not sheet.variants:
            return "It has no variant code, so it is not a notebook that was handed out."
        owners = {code: owner for code in sheet.variants if (owner := self._owner(code))}
        if not owners:
            return self._foreign(sheet.variants[0])
        code, owner = next(iter(owners.items()))
        student = owner if owner in named or not named else named[-1]
        if student not in self.work:
            return f"Its variant belongs to {student}, who is not on the roster."
        work = self.work[student]
        if len(sheet.variants) > 1:
            codes = [f"{c} ({owners.get(c, 'unknown')})" for c in sheet.variants[:5]]
            work.doubts.append(f"{submission.name} mixes the variants {' and '.join(codes)}.")
        elif student != owner:
            work.doubts.append(f"{submission.name} is the variant of {owner}.")
        elif work.sheets and work.variant != code:
            work.doubts.append(f"The files are of two variants, {work.variant} and {code}.")
        else:
            work.replaced |= work.variant != code
            work.variant = code
            work.sheets.append(sheet)
        work.files.append(submission.stored)
        return ""

    def _owner(self, code: str) -> str | None:
        if code not in self._owners:
            replaced = variant_path(self._assignment, code).exists()
            self._owners[code] = load_owner(self._assignment, code) if replaced else None
        return self._owners[code]

    def _foreign(self, code: str) -> str:
        releases = self._assignment.folder("releases").parent
        if other := next(releases.glob(f"*/variants/{code}.json"), None):
            return f"It is a notebook of another assignment, {other.parent.parent.name}."
        return f"Its variant, {code}, is not in this course's record."

    def _named(self, name: str) -> list[str]:
        """The students whose ids stand in the path, as in `s1/hw1.ipynb` or `hw1_s1.ipynb`."""
        title, students = self._assignment.name.casefold(), []
        for part in PurePosixPath(normal_id(name).casefold()).parts:
            stem = part.removesuffix(".txt").rpartition(".")[0] or part
            short = stem.removeprefix(title).removesuffix(title)
            for label in (part, stem, short.strip("_- ") if short.strip("_- ") != short else ""):
                if label != title and label in self._labels:
                    students.append(self._labels[label])
        return list(dict.fromkeys(students))
