"""Files that cannot be used as they came: giving one to a student, and setting them aside."""

from itertools import groupby
from typing import NamedTuple

from autograder.errors import InputError, unknown
from autograder.workflow.course.cache import digest
from autograder.workflow.intake.submissions import Submission
from autograder.workflow.online.choosing_files import (
    OvertakenError,
    Step,
    Taken,
    unmatched_in_words,
)
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.student_files import StudentFiles, other_owner
from autograder.workflow.results.state import AssignmentState
from autograder.workflow.staff.files import wholly_unused

_NAMES_SHOWN = 3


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
        if (reason := unmatched_in_words(marked, unused)) not in own.reasons:
            own.reasons.append(reason)
    return found


def set_aside(state: AssignmentState) -> list[Taken]:
    """The latest first. What one person set aside in the same second is one entry."""
    names, found = {file.id: file.name for file in state.files}, []
    decisions = [d for d in state.decisions.on_files if not d.student and d.file in names]
    for _, together in groupby(decisions, lambda d: (d.author, d.time.replace(microsecond=0))):
        own = list(together)
        what = f"{_listed([names[decision.file] for decision in own])} set aside"
        taken = Taken.of(state, own[0], {})
        found.append(taken._replace(ids=[decision.id for decision in own], what=what))
    return found[::-1]


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _unmatched(marked: MarkedClass, id_: str) -> UnmatchedFile:
    if not (found := unmatched_files(marked).get(id_)):
        raise OvertakenError("Nothing was saved: that file has been settled meanwhile.")
    return found


def giving(marked: MarkedClass, id_: str, typed: str, author: str) -> Step:
    """`typed` is a student's id, alias or address."""
    state, unmatched = marked.state, _unmatched(marked, id_)
    file = unmatched.file
    if not unmatched.can_be_given:
        raise InputError(f"{file.name} is no notebook, so it cannot be marked.")
    if not typed:
        raise InputError(f"Say whose {file.name} is.")
    if not (student := state.roster.find(typed)):
        raise InputError(unknown("student", typed, [student.id for student in state.students]))
    held, who = StudentFiles(marked, student), f"{student.name} ({student.id})".lstrip()
    if not held.can_be_marked:
        raise InputError(f"{who} has no variant yet. Generate the handouts first.")
    question = [f"Give {file.name} to {who}?"]
    if owner := other_owner(state, next(filter(state.index.owner, file.variants), ""), student.id):
        question.append(f"It is the variant of {owner}, and would be marked against that one.")
    if held.files.keys() - {id_}:
        question.append("It would count in place of the work that they have now.")
    if state.holdings.choices.get(student.id):
        question.append(f"{state.holdings.choices[student.id].author} has chosen that work.")
    return Step(
        lambda staff: staff.assign(file, student.id),
        f"{file.name} counts for {who}.",
        " ".join(question),
        digest(id_, student.id, held.seen_by(author)),
    )


def setting_aside(marked: MarkedClass, id_: str) -> Step:
    file, question = _unmatched(marked, id_).file, ""
    if file not in wholly_unused(marked.state):
        question = f"Set all of {file.name} aside? Its other rows would no longer count either."
    return Step(
        lambda staff: staff.ignore([file]), f"{file.name} is set aside.", question, digest(id_)
    )


def setting_all_aside(marked: MarkedClass) -> Step:
    """But for the sheets of which other rows count."""
    files = list({file.id: file for file in wholly_unused(marked.state)}.values())
    if not files:
        raise OvertakenError("No file is left to set aside.")
    names = _listed([file.name for file in files])
    return Step(
        lambda staff: staff.ignore(files),
        f"Set aside: {names}.",
        f"Set aside {names}?",
        digest([file.id for file in files]),
    )
