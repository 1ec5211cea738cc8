"""Whose each submission is.

Staff's word comes first, then the learning system's, then an id in the file's name, and failing
those the variant. A version is nobody's, and an answer sheet names its students row by row.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from autograder.files import file_name
from autograder.lms.directory import Directory
from autograder.lms.origins import Origin, Origins
from autograder.lms.roster import normal_id
from autograder.workflow.decisions.log import Assign
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.record import Owners
from autograder.workflow.marking.submissions import Submission
from autograder.workflow.online.store import portal_origin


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


def is_letter(owner: str) -> bool:
    return len(owner) == 1 and "A" <= owner <= "Z"


def row_id(sheet: Submission, pseudonym: str) -> str:
    """What `assign` chooses of a sheet is one student's row."""
    return f"{sheet.id}/{pseudonym}"


def other_assignment(assignment: Assignment, code: str) -> str:
    found = assignment.folder("releases").parent.glob(f"*/variants/{code}.json")
    return next((path.parent.parent.name for path in found), "")


class Matcher:
    def __init__(
        self,
        owners: Owners,
        directory: Directory,
        assigned: Sequence[tuple[str, Assign]],
        *,
        is_exam: bool = False,
        has_versions: bool = False,
    ) -> None:
        self._is_exam, self._has_versions = is_exam, has_versions
        self._owners, self._directory = owners, directory
        self._students = {student.id: student for student in directory.students}
        self._assigned = {
            decision.file: (student, decision)
            for student, decision in assigned
            # What was set aside while its owner was off the roster counts again on their return.
            if student or not (decision.variant and owners.of(decision.variant) in self._students)
        }
        self.attempts: defaultdict[str, list[Attempt]] = defaultdict(list)
        self.unmatched: list[Unmatched] = []
        self.choices = {student: decision for student, decision in assigned if student}
        """The file that staff chose for a student."""
        self.sheets: list[tuple[Submission, list[str]]] = []
        """Each with the only students whose rows count, or none for all."""

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {label.casefold(): who for who in self._students for label in (who, file_name(who))}

    def add(self, submissions: Sequence[Submission]) -> None:
        origins = Origins([submission.record for submission in submissions if submission.record])
        for file in submissions:
            match = self._match_sheet if file.is_sheet else self._match
            if not file.record and (
                reason := match(file, portal_origin(file.stored) or origins.of(file.name))
            ):
                self.unmatched.append(Unmatched(file.name, reason, file.stored, file.id))

    def _match_sheet(self, file: Submission, origin: Origin | None) -> str:
        """A sheet can give points, so one that a student may have handed in is not believed."""
        if file.id in self._assigned:
            return ""
        senders = self._by_system(origin, "") if origin else self._by_name(file.name, "")
        chosen = [s for s, d in self.choices.items() if d.file == row_id(file, d.student)]
        is_staffs = self._is_exam and not (origin or senders)
        if is_staffs or chosen:
            self.sheets.append((file, [] if is_staffs else chosen))
            return ""
        for student in senders or ():
            self.attempts[student].append(Attempt(file, origin))
        if not self._is_exam:
            return "It is a spreadsheet, not a notebook. Only an exam takes answer sheets."
        return (
            "By its name, a student handed this spreadsheet in. If it is an assistant's answer "
            "sheet, give it another name and hand it in again."
        )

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
            # A group's file stays the work of its other members.
            group = (origin and self._by_system(origin, student)) or []
            others = [s for s in group if student in group and s not in self.choices]
            for member in filter(None, [student, *others]):
                self.attempts[member].append(Attempt(file, origin, variant, "", decision))
            return ""
        code, owner = next(iter(owners.items()), ("", ""))
        letter, owner = (owner, "") if self._has_versions and is_letter(owner) else ("", owner)
        named = self._by_system(origin, owner) if origin else self._by_name(file.name, owner)
        if not owners:
            for student in named or ():
                self.attempts[student].append(Attempt(file, origin))
            return file.refusal or self._foreign(file.variants)
        if letter and not named:
            return (
                f"It is version {letter}, which many students share, and nothing says whose it is. "
                "Put the student's id in its name, or use `assign`."
            )
        if named is None:
            return f"It holds the variant of {owner}, but someone else handed it in."
        if not named and owner not in self._students:
            return f"Its variant belongs to {owner}, who is not on the roster."
        if origin and origin.system == "moodle" and not named:
            origin = replace(origin, feedback="")  # Its number may be a group's.
        for student in named or [owner]:
            doubt = "" if letter or student == owner else f"{file.name} is the variant of {owner}."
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
        if other := other_assignment(self._owners.assignment, codes[0]):
            return f"It is a notebook of another assignment, {other}."
        return f"Its variant, {codes[0]}, is not in this course's record."
