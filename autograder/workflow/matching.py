"""Whose each submission is.

Staff's word comes first, then the learning system's, then an id in the file's name, and failing
those the variant.
"""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from autograder.files import file_name
from autograder.lms.directory import Directory
from autograder.lms.origins import Origin, Origins
from autograder.lms.roster import Student, normal_id
from autograder.workflow.decisions.log import Assign
from autograder.workflow.record import Owners
from autograder.workflow.submissions import Submission


class Unmatched(Struct):
    file: str
    reason: str
    stored: str
    id: str = ""
    """For `assign`."""


class Attempt(Struct, gc=False):
    """A file of one student's."""

    file: Submission
    origin: Origin | None
    variant: str = ""
    """The one that it holds; empty if it cannot be used."""
    doubt: str = ""
    """Why it may not be theirs."""
    assigned: Assign | None = None


class Matcher:
    def __init__(
        self, owners: Owners, roster: Sequence[Student], assigned: Sequence[tuple[str, Assign]]
    ) -> None:
        self._owners, self._directory = owners, Directory(roster)
        self._students = {student.id: student for student in roster}
        self._labels = {label.casefold(): s.id for s in roster for label in (s.id, file_name(s.id))}
        self._assigned = {decision.file: (student, decision) for student, decision in assigned}
        self.attempts: defaultdict[str, list[Attempt]] = defaultdict(list)
        self.unmatched: list[Unmatched] = []

    def add(self, submissions: Sequence[Submission]) -> None:
        origins = Origins([submission.record for submission in submissions if submission.record])
        for file in submissions:
            if not file.record and (reason := self._match(file, origins.of(file.name))):
                self.unmatched.append(Unmatched(file.name, reason, file.stored, file.id))

    def _match(self, file: Submission, origin: Origin | None) -> str:
        """Give the file to a student, or say why it cannot be used."""
        owners = {code: owner for code in file.variants if (owner := self._owners.of(code))}
        if self._assigned and file.id in self._assigned:
            student, decision = self._assigned[file.id]
            variant = (
                decision.variant
                if decision.variant in owners
                else next(iter(owners), decision.variant)
            )
            if student:
                self.attempts[student].append(Attempt(file, origin, variant, "", decision))
            return ""
        code, owner = next(iter(owners.items()), ("", ""))
        named = self._by_system(origin, owner) if origin else self._by_name(file.name, owner)
        if not owners:
            for student in named or ():
                self.attempts[student].append(Attempt(file, origin))
            return file.refusal or self._foreign(file.variants)
        if named is None:
            return f"It holds the variant of {owner}, but someone else handed it in."
        if not named and owner not in self._students:
            return f"Its variant belongs to {owner}, who is not on the roster."
        if origin and origin.system == "moodle" and not named:
            origin = replace(origin, feedback="")  # Its number may be a group's.
        for student in named or [owner]:
            doubt = "" if student == owner else f"{file.name} is the variant of {owner}."
            if len(file.variants) > 1:
                codes = [f"{c} ({owners.get(c, 'unknown')})" for c in file.variants[:5]]
                doubt = f"{file.name} mixes the variants {' and '.join(codes)}."
            self.attempts[student].append(Attempt(file, origin, code, doubt))
        return ""

    def _by_system(self, origin: Origin, owner: str) -> list[str] | None:
        """Empty if the roster cannot tell who that is; None if it can tell only who it is not."""
        students = []
        for identity in origin.who:
            candidates = [student.id for student in self._directory.candidates(identity)]
            if owner in candidates or len(candidates) == 1:
                students.append(owner if owner in candidates else candidates[0])
            elif candidates or (
                owner in self._students
                and dict(identity.keys).keys() & dict(self._students[owner].aliases)
            ):
                return None
        return students

    def _by_name(self, name: str, owner: str) -> list[str]:
        """The student whose id stands in the path, as in `s1/hw1.ipynb` or `hw1_s1.ipynb`."""
        title, students = self._owners.assignment.name.casefold(), []
        for part in normal_id(name).casefold().split("/"):
            stem = part.removesuffix(".txt").rpartition(".")[0] or part
            short = stem.removeprefix(title).removesuffix(title)
            for label in (part, stem, short.strip("_- ") if short.strip("_- ") != short else ""):
                if label != title and label in self._labels:
                    students.append(self._labels[label])
        return [owner] if owner in students else students[-1:]

    def _foreign(self, codes: Sequence[str]) -> str:
        if not codes:
            return "It has no variant code, so it is not a notebook that was handed out."
        releases = self._owners.assignment.folder("releases").parent
        if other := next(releases.glob(f"*/variants/{codes[0]}.json"), None):
            return f"It is a notebook of another assignment, {other.parent.parent.name}."
        return f"Its variant, {codes[0]}, is not in this course's record."
