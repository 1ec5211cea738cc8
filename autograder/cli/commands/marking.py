"""Commands that mark, and show marks."""

import json
import sys

from click import argument, command, option

from autograder.cli.commands.shared import (
    assignment_argument,
    cluster_option,
    course_option,
    jobs_option,
    json_option,
    open_assignment,
    print_json_list,
    student_option,
    workers_for,
)


@command()
@assignment_argument
@argument("paths", metavar="[PATH]...", nargs=-1)
@json_option
@course_option
@jobs_option
@cluster_option
def grade(
    name: str,
    paths: tuple[str, ...],
    as_json: bool,
    course: str | None,
    jobs: int | None,
    cluster: str,
) -> None:
    """Mark submissions, and write grades and feedback.

    Each PATH is a notebook, an answer sheet, a scan, a folder or a zip. A copy of every file is
    kept in submissions/, and all that is there gets marked, so late work is just another run.
    """
    from autograder.cli import summaries
    from autograder.workflow.results.grade import update
    from autograder.workflow.results.saved import results_of

    assignment = open_assignment(course, name)
    summary = update(assignment, paths, workers=workers_for(jobs, cluster))
    if as_json:
        from autograder.workflow.views import student_json, unmatched_json

        print('{"students": ', end="")
        print_json_list(map(student_json, results_of(assignment, summary)))
        print(f', "unmatched": {json.dumps(list(map(unmatched_json, summary.unmatched)))}}}')
    else:
        summaries.graded(assignment, summary)


@command()
@assignment_argument
@student_option
@option("--question", "-q", metavar="Q", help="Only this one, such as q3, with its solution.")
@json_option
@course_option
@option("--jobs", type=int, hidden=True, expose_value=False)
def show(
    name: str, student: str | None, question: str | None, as_json: bool, course: str | None
) -> None:
    """Show questions, keys and marks.

    After grading, each answer is shown as it was typed, as it was read, and with its mark.
    """
    from autograder.workflow.results.show import view
    from autograder.workflow.views import shown_json

    seen = view(open_assignment(course, name))
    shown = seen.shown(student, question)
    if as_json:
        print_json_list(shown_json(seen.assignment, own) for own in shown)
    else:
        from autograder.cli import listings
        from autograder.workflow.staff.history import history_of

        decisions = history_of(seen, student) if student else []
        listings.variants(shown, seen.names, decisions, with_solutions=bool(question))


@command()
@argument("notebook")
@json_option
def check(notebook: str, as_json: bool) -> None:
    """For students: see how each answer will be read.

    It needs no course, and cannot tell whether an answer is right. Exits 1 if something would have
    to go to staff.
    """
    from autograder.cli import summaries
    from autograder.workflow.marking.check import check

    checked = check(notebook)
    if as_json:
        print(json.dumps(checked._asdict() | {"parts": [p._asdict() for p in checked.parts]}))
    else:
        summaries.checked(checked)
    sys.exit(0 if checked.passed else 1)
