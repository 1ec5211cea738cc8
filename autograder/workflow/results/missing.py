"""When missing work may be given a zero."""

from datetime import UTC, datetime

from autograder.errors import InputError
from autograder.workflow.results.saved import Summary
from autograder.workflow.results.sentences import named
from autograder.workflow.results.state import AssignmentState


def check_all_files_are_used(state: AssignmentState, summary: Summary) -> None:
    if summary.unmatched:
        raise InputError(
            "Some of the missing work may be among the files that were not used: "
            f"{named([unused.file for unused in summary.unmatched])}. Settle each with "
            f"`autograder assign {state.assignment.name} FILE STUDENT` or `... FILE --nobody`, "
            "and a scanned page with `autograder place`."
        )


def may_still_come(state: AssignmentState, student: str) -> bool:
    """A release ends the time for work, but not an extension or the days for late work."""
    decisions, schedule, now = state.decisions, state.schedule, datetime.now(UTC)
    if not (deadline := decisions.deadline(student)) or now >= schedule.closes(deadline):
        return False
    is_ended = decisions.release and not schedule.takes_late_work
    return not is_ended or decisions.extension_runs(student, now)
