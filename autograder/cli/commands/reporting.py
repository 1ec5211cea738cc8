"""Commands that sum up a class."""

import json
from pathlib import Path

from click import Path as PathType
from click import command, option

from autograder.cli.commands.shared import (
    assignment_argument,
    course_option,
    jobs_option,
    json_option,
    open_assignment,
    open_course,
    workers_for,
)

_FILE = PathType(dir_okay=False)


@command()
@assignment_argument
@option("--out", type=_FILE, help="Default: results/ASSIGNMENT/report.html.")
@json_option
@course_option
@jobs_option
def report(name: str, out: str | None, as_json: bool, course: str | None, jobs: int | None) -> None:
    """Write the class report: what to teach again.

    It shows scores, hard questions, common mistakes, likely copying and what waits for staff. It
    holds keys and names, so it is not for students. It changes no mark.
    """
    from autograder.files import write_atomically
    from autograder.workflow.report import report, report_json, report_page
    from autograder.workflow.summaries import reported

    assignment = open_assignment(course, name)
    found = report(assignment, workers=workers_for(jobs))
    path = (
        Path(out) if out else assignment.course.output(assignment.folder("results") / "report.html")
    )
    write_atomically(path, report_page(found, assignment.course.templates))
    if as_json:
        print(json.dumps(report_json(found)))
        return
    print(reported(found))
    print(f"Open {path}")


@command()
@option("--out", type=_FILE, help="Default: results/gradebook.csv.")
@option("--missing-as-zero", is_flag=True, help="Give 0 for missing work that can no longer come.")
@course_option
@jobs_option
def gradebook(out: str | None, missing_as_zero: bool, course: str | None, jobs: int | None) -> None:
    """Write all assignments' scores as one CSV file.

    Work that is missing, excused or in review is named so, and is not a zero.
    """
    from autograder.workflow.report.gradebook import gradebook
    from autograder.workflow.summaries import gradebook_notes

    book = gradebook(
        open_course(course), out, missing_as_zero=missing_as_zero, workers=workers_for(jobs)
    )
    print(f"Wrote {', '.join(book.assignments)} to {book.path}")
    for note in gradebook_notes(book):
        print(note)
