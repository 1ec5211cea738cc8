"""Commands that look after a course as a whole."""

from typing import Literal

from click import Choice, argument, command, option

from autograder.cli.commands.shared import (
    assignment_argument,
    course_option,
    jobs_option,
    json_option,
    open_assignment,
    open_course,
    print_json_list,
    workers_for,
)


@command()
@argument("name", metavar="[ASSIGNMENT]", required=False)
@json_option
@course_option
@jobs_option
def status(name: str | None, as_json: bool, course: str | None, jobs: int | None) -> None:
    """Say where each assignment stands, and what to do next.

    For one assignment, it also lists the names of its questions and its revisions.
    """
    from msgspec import to_builtins

    from autograder.cli import statuses
    from autograder.workflow.term.status import status

    found = status(open_course(course), name, workers=workers_for(jobs))
    if as_json:
        print_json_list(to_builtins(found))
    elif name:
        statuses.in_detail(found[0])
    else:
        statuses.in_brief(found)


@command()
@option("--same", nargs=2, multiple=True, metavar="ROW PERSON", help="This row is that person.")
@option("--new", multiple=True, metavar="ROW", help="This row is someone new.")
@option("--trust", type=Choice(["id", "name"]), help="What decides for all other doubtful rows.")
@course_option
def roster(
    same: tuple[tuple[str, str], ...],
    new: tuple[str, ...],
    trust: Literal["id", "name"] | None,
    course: str | None,
) -> None:
    """Check roster.csv against the people whom the course knows.

    Where a row contradicts that, the options say who is who. ROW is the id in a row of the roster,
    and PERSON is the id by which the course has known someone.
    """
    from autograder.cli import statuses
    from autograder.workflow.term.enrolment import settle_roster

    statuses.enrolled(
        settle_roster(open_course(course), same=dict(same), new=new, trust=trust or "")
    )


@command()
@argument("old")
@argument("new")
@course_option
def rename(old: str, new: str, course: str | None) -> None:
    """Rename an assignment, with all that belongs to it.

    Variants, work and decisions stay as they are, and notebooks that are out still grade.
    """
    from autograder.workflow.term.renaming import rename

    assignment = open_assignment(course, old)
    print(f"{assignment.name} is now {rename(assignment, new).name}.")


@command()
@assignment_argument
@course_option
def remove(name: str, course: str | None) -> None:
    """Take an assignment out of the gradebook and the portal. Nothing is deleted."""
    from autograder.workflow.term.renaming import remove

    assignment = open_assignment(course, name)
    name, removed = assignment.name, remove(assignment).name
    print(f"{name} no longer counts. All that belongs to it is kept under the name {removed}.")
    print(f"To bring it back: autograder rename {removed} {name}")


@command("new-term")
@argument("folder", metavar="DIR")
@course_option
def new_term(folder: str, course: str | None) -> None:
    """Start the next term in a new folder.

    It gets the course's settings, assignments, models, questions and templates, and a new seed. It
    gets no student, work or decision.
    """
    from autograder.cli import summaries
    from autograder.workflow.opening import Course

    summaries.created(Course.find(course).new_term(folder), "move the dates in assignments/")
