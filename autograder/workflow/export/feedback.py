"""Feedback as an archive for upload, once it gives no key away."""

from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from autograder.errors import InputError
from autograder.files import file_name, write_zip
from autograder.formats.templates import moment
from autograder.workflow.course.folder import Assignment
from autograder.workflow.decisions.log import append
from autograder.workflow.export.request import Exported, Request
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.results.grade import mark_class
from autograder.workflow.results.handwriting import feedback_to_give, marked_paper, paper_as_pdf
from autograder.workflow.results.sentences import named
from autograder.workflow.results.state import AssignmentState, opened
from autograder.workflow.staff.decide import Staff


def withheld(state: AssignmentState) -> str:
    """Why students cannot have marks and solutions yet, if they cannot."""
    if state.decisions.keys_are_out(datetime.now(UTC)):
        return ""
    wait, over = "", state.decisions.over
    if over and not (state.schedule.exam or state.decisions.is_held):
        end = moment(state.schedule.on_the_clock(over))
        wait = f"{end}, when nobody can hand in any more, or until "
    name = state.assignment.name
    return f"Feedback gives keys away, so it is held back until {wait}`autograder release {name}`."


def release_to(state: AssignmentState, students: Collection[str]) -> tuple[set[str], list[str]]:
    """Keys are leaving the course, so what comes in from now on has to be reviewed.

    Returns those of the students who may have theirs, and notes for the instructor.
    """
    assignment, now = state.assignment, datetime.now(UTC)
    waiting = [who for who in students if not state.decisions.keys_are_out(now, who)]
    ready, notes = set(students).difference(waiting), []
    if waiting:
        notes.append(f"No feedback until their extension has ended: {named(waiting)}.")
    reason = "Feedback was exported, or shown in the portal."
    people = (student for student in state.students if student.id in ready)
    if decisions := Staff(assignment).releasing(state, reason, people):
        assignment.course.check_writable()
        if not state.decisions.release:
            notes.append(
                "The feedback counts as a release, so work that comes in from now on goes to "
                "review. If no student gets it, take that back with `autograder withdraw "
                f"{assignment.name} {decisions[0].id}`."
            )
        append(assignment.log, decisions)
        state.add_decisions(decisions)
    return ready, notes


def write_archive(state: AssignmentState, path: Path, places: Mapping[str, str]) -> list[str]:
    """`places` gives each student's name in the archive. Returns notes for the instructor."""
    ready, notes = release_to(state, places)
    own = {who: name for who, name in places.items() if who in ready}
    write_zip(path, _members(state, own))
    return [f"Students with feedback in it: {len(ready)}.", *notes]


def _members(state: AssignmentState, places: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
    """A scanned paper stands beside its feedback."""
    assignment = state.assignment
    for who, name in places.items():
        if state.takes_papers and (paper := marked_paper(assignment, who)):
            yield name, feedback_to_give(assignment, who).encode()
            yield f"{name.removesuffix('.html')}.pdf", paper_as_pdf(assignment, paper)
        else:
            yield name, assignment.feedback(who).read_bytes()


def export(assignment: Assignment, request: Request, workers: Workers) -> Exported:
    with opened(assignment, workers) as state:
        if reason := withheld(state):
            raise InputError(reason)
        rows, path = mark_class(state).rows, request.folder(assignment) / "feedback.zip"
        places = {r.student: f"{file_name(r.student)}.html" for r in rows if r.status == "graded"}
        return Exported({"Feedback": path}, write_archive(state, path, places))
