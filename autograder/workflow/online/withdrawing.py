"""Withdrawing a decision, from whichever page lists it."""

from autograder.errors import InputError
from autograder.workflow.decisions import log
from autograder.workflow.online.decision_log import logged
from autograder.workflow.online.links import Role
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.steps import OvertakenError, Step, may_let_keys_out
from autograder.workflow.online.student_files import StudentFiles


def withdrawing(marked: MarkedClass, id_: str, reason: str, role: Role) -> Step:
    state = marked.state
    lines = logged(state, [decision for decision in state.decisions.log if decision.id == id_])
    if not (lines and lines[0].can_be_withdrawn):
        raise OvertakenError(
            "Nothing was withdrawn, as that decision has been withdrawn or replaced meanwhile."
        )
    decision, student = lines[0].decision, lines[0].student
    if lines[0].is_for_class and role != "instructor":
        raise InputError("That decision is about the whole class, so it takes an instructor.")
    labels, needs_preview = None, not isinstance(decision, log.Personal)
    if student and isinstance(decision, log.Extend):
        needs_preview = may_let_keys_out(state.decisions, student.id)
    if student and isinstance(decision, log.Assign):
        # What it replaced holds again, and that may be to count a copied file.
        labels, needs_preview = StudentFiles(marked, student).labels, bool(decision.replaces)
    return Step(lambda staff: staff.withdraw(id_, reason=reason), needs_preview, labels=labels)
