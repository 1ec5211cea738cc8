"""Feedback as an archive for upload, once it gives no key away."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from autograder.errors import InputError
from autograder.files import file_name, write_zip
from autograder.formats.shells import moment
from autograder.workflow.decisions.log import append
from autograder.workflow.decisions.staff import Staff
from autograder.workflow.export.request import Exported, Request
from autograder.workflow.folder.course import Assignment
from autograder.workflow.marking.grade import mark_class, opened
from autograder.workflow.marking.standing import Standing
from autograder.workflow.parallel.workers import Workers


def withheld(standing: Standing) -> str:
    """Why students cannot have marks and solutions yet, if they cannot."""
    calendar, name = standing.calendar, standing.assignment.name
    if calendar.keys_are_out(datetime.now(UTC)):
        return ""
    end = (
        calendar.over
        and not standing.schedule.exam
        and standing.schedule.on_the_clock(calendar.over)
    )
    wait = f"{moment(end)}, when nobody can hand in any more, or until " if end else ""
    return f"Feedback gives keys away, so it is held back until {wait}`autograder release {name}`."


def record_release(standing: Standing) -> list[str]:
    """Keys are leaving the course, so what comes in from now on has to be reviewed.

    Returns a note that says so, if it is news.
    """
    assignment = standing.assignment
    if decisions := Staff(assignment).releasing(
        standing, "Feedback was exported, or shown in the portal."
    ):
        append(assignment, decisions)
    return [
        "The feedback counts as a release, so work that comes in from now on goes to review. If "
        f"no student gets it, take that back with `autograder withdraw {assignment.name} {d.id}`."
        for d in decisions
    ]


def write_archive(standing: Standing, path: Path, places: Mapping[str, str]) -> list[str]:
    """`places` gives each student's name in the archive. Returns notes for the instructor."""
    notes = record_release(standing)
    pages = ((name, standing.assignment.feedback(who).read_bytes()) for who, name in places.items())
    write_zip(path, pages)
    return notes


def export(assignment: Assignment, request: Request, workers: Workers) -> Exported:
    with opened(assignment, workers) as standing:
        if reason := withheld(standing):
            raise InputError(reason)
        rows, path = mark_class(standing, workers).rows, request.folder(assignment) / "feedback.zip"
        places = {r.student: f"{file_name(r.student)}.html" for r in rows if r.status == "graded"}
        notes = write_archive(standing, path, places)
    return Exported(
        {"Feedback": path}, [f"It has a page for each of the {len(places)} who are graded.", *notes]
    )
