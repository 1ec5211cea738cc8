"""Files that cannot be used as they came: giving one to a student, and setting them aside."""

from typing import NamedTuple

from autograder.errors import InputError, unknown
from autograder.workflow.decisions.log import Assign
from autograder.workflow.intake.submissions import Submission
from autograder.workflow.online.choosing_files import unmatched_in_words
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.steps import OvertakenError, Step
from autograder.workflow.online.student_files import StudentFiles, other_owner
from autograder.workflow.results.state import AssignmentState
from autograder.workflow.staff.files import wholly_unused


class UnmatchedFile(NamedTuple):
    file: Submission
    reasons: list[str]
    """A sheet has one for each row that is nobody's."""

    @property
    def can_be_given(self) -> bool:
        return not (self.file.refusal or self.file.is_sheet)


def unmatched_files(marked: MarkedClass) -> dict[str, UnmatchedFile]:
    """By their ids."""
    found: dict[str, UnmatchedFile] = {}
    for unused in marked.state.holdings.unused:
        own = found.setdefault(unused.file.id, UnmatchedFile(unused.file, []))
        own.reasons.append(unmatched_in_words(marked, unused))
    return found


def unmatched_count(marked: MarkedClass) -> int:
    return len({unused.file.id for unused in marked.state.holdings.unused})


def set_aside(state: AssignmentState) -> list[Assign]:
    """The latest first."""
    return [decision for decision in reversed(state.decisions.on_files) if not decision.student]


def _unmatched(marked: MarkedClass, id_: str) -> UnmatchedFile:
    if not (found := unmatched_files(marked).get(id_)):
        raise OvertakenError("Nothing was saved: that file has been settled meanwhile.")
    return found


def giving(marked: MarkedClass, id_: str, typed: str) -> Step:
    """`typed` is a student's id, alias or address."""
    state, unmatched = marked.state, _unmatched(marked, id_)
    file = unmatched.file
    if not unmatched.can_be_given:
        raise InputError(f"{file.name} is no notebook, so it cannot be marked.")
    if not typed:
        raise InputError(f"Say whose {file.name} is.")
    if not (student := state.roster.find(typed)):
        raise InputError(unknown("student", typed, [student.id for student in state.students]))
    held = StudentFiles(marked, student)
    if not held.can_be_marked:
        raise InputError(f"{student.id} has no variant yet. Generate the handouts first.")
    warnings = []
    if owner := other_owner(state, next(filter(state.index.owner, file.variants), ""), student.id):
        warnings.append(f"It is the variant of {owner}, and would be marked against that one.")
    if held.files.keys() - {id_}:
        warnings.append("It would count in place of the work that they have now.")
    return Step(lambda staff: staff.assign(file, held.name), needs_preview=True, warnings=warnings)


def setting_aside(marked: MarkedClass, id_: str) -> Step:
    file, warnings = _unmatched(marked, id_).file, []
    if file not in wholly_unused(marked.state):
        warnings.append(f"The other rows of {file.name} would no longer count either.")
    return Step(lambda staff: staff.ignore([file]), bool(warnings), warnings)


def setting_all_aside(marked: MarkedClass) -> Step:
    """But for the sheets of which other rows count."""
    files = list({file.id: file for file in wholly_unused(marked.state)}.values())
    if not files:
        raise InputError("No file is left to set aside, except sheets of which some rows count.")
    return Step(lambda staff: staff.ignore(files), needs_preview=True)
