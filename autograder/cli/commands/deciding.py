"""Commands that record what staff decide."""

import json
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from click import IntRange, argument, command, confirm, option

from autograder.cli.commands.shared import (
    assignment_argument,
    course_option,
    jobs_option,
    json_option,
    open_assignment,
    open_course,
    print_json_list,
    student_option,
    workers_for,
)
from autograder.errors import InputError

if TYPE_CHECKING:
    from autograder.workflow.staff.decide import Decided, Staff


def _decision(decide: Callable[..., "Decided"]) -> Callable[..., None]:
    """Adds the options that all decisions have, and says whose results change."""

    @option("--reason", default="", metavar="TEXT", help="For the log. Do not name the student.")
    @option("--author", metavar="NAME", help="Default: $AUTOGRADER_AUTHOR, or your login.")
    @option("--dry-run", is_flag=True, help="Show what would change, and keep nothing.")
    @json_option
    @course_option
    @jobs_option
    @wraps(decide)
    def run(
        name: str,
        author: str | None,
        dry_run: bool,
        as_json: bool,
        course: str | None,
        jobs: int | None,
        **own: Any,
    ) -> None:
        from autograder.cli import summaries
        from autograder.workflow.staff.decide import Staff
        from autograder.workflow.views import decided_json

        staff = Staff(
            open_assignment(course, name), author, dry_run=dry_run, workers=workers_for(jobs)
        )
        decided = decide(staff, **own)
        if as_json:
            print(json.dumps(decided_json(decided)))
        else:
            summaries.decided(decided, dry_run)

    return run


@command()
@assignment_argument
@argument("student")
@argument("part")
@argument("score")
@option("--comment", default="", metavar="TEXT", help="For the student's feedback.")
@_decision
def override(
    staff: "Staff", student: str, part: str, score: str, reason: str, comment: str
) -> "Decided":
    """Give a mark that outlives regrading. It needs a --reason.

    PART is q3a, or q3 for a whole question; by its id, alarm:a or alarm. SCORE is in points, or a
    share such as 50%.
    """
    return staff.override(student, part, score, reason=reason, comment=comment)


@command()
@assignment_argument
@argument("file")
@argument("student", required=False)
@option("--time", metavar="TIME", help="When it was handed in, such as 2030-02-01T08:00.")
@option(
    "--nobody", is_flag=True, help="It is no submission. FILE may be a pattern such as '*.pdf'."
)
@_decision
def assign(
    staff: "Staff", file: str, student: str | None, time: str | None, nobody: bool, reason: str
) -> "Decided":
    """Settle whose a file is, or which attempt counts.

    FILE is its name, the id that `grade` gives it, or its path. With both a student and --nobody,
    that attempt of theirs is rejected, or what an answer sheet has in their row is set aside.
    """
    if nobody:
        return staff.ignore(file, student, reason=reason)
    if not student:
        raise InputError("Name a student, or give --nobody.")
    return staff.assign(file, student, handed_in=time, reason=reason)


@command()
@assignment_argument
@argument("student")
@argument("entries", metavar="PART[=TEXT]...", nargs=-1, required=True)
@option("--code", default="", metavar="CODE", help="The one on a paper that was not scanned.")
@_decision
def enter(
    staff: "Staff", student: str, entries: tuple[str, ...], code: str, reason: str
) -> "Decided":
    """Say what a student wrote on their exam paper.

    q1a=3/8 gives the text, which is marked as any answer is, and q1a=- says that there is none.
    q1a alone confirms what was read from the scan.
    """
    from autograder.workflow.staff.papers import StaffReading

    readings = []
    for entry in entries:
        part, has_text, text = entry.partition("=")
        readings.append(StaffReading(student, part, text if has_text else None, code))
    return staff.read(readings, reason=reason)


@command()
@assignment_argument
@argument("page")
@argument("student", required=False)
@option("--page", "number", type=IntRange(min=1), metavar="N", help="It is page N of their paper.")
@option("--extra", is_flag=True, help="It is an extra sheet of theirs.")
@option("--aside", is_flag=True, help="It is nobody's.")
@option("--rescan-of", metavar="PAGE", help="It shows the same piece of paper as that one.")
@option("--absent", type=IntRange(min=1), metavar="N", help="Its page N was not handed in.")
@_decision
def place(
    staff: "Staff",
    page: str,
    student: str | None,
    number: int | None,
    extra: bool,
    aside: bool,
    rescan_of: str | None,
    absent: int | None,
    reason: str,
) -> "Decided":
    """Settle a scanned page or paper.

    PAGE is an id from unmatched.csv, or a file and a page of it, as in scans.pdf:17. With a
    student and no option, the whole paper is theirs.
    """
    if sum(map(bool, (student, aside, rescan_of, absent))) != 1 or (number and extra):
        raise InputError(
            "Give one of a student, --aside, --rescan-of and --absent. With a student, you may "
            "add --page or --extra."
        )
    if aside:
        return staff.set_pages_aside(page, reason=reason)
    if rescan_of:
        return staff.note_rescan(page, rescan_of, reason=reason)
    if not student:
        return staff.note_absent(page, absent or 0, reason=reason)
    if number or extra:
        return staff.place_page(page, student, number or 0, reason=reason)
    return staff.give_papers({page: student}, reason=reason)


@command()
@assignment_argument
@argument("question")
@option("--drop", is_flag=True, help="It counts for nobody.")
@option("--credit", is_flag=True, help="All who handed in get full marks.")
@option("--accept", metavar="ANSWER", help="This answer, or this named mistake, is right too.")
@option(
    "--old-key", is_flag=True, help="Its text and key have changed, and it is another question."
)
@option("--new-key", is_flag=True, help="Its text and key have changed, and that is a correction.")
@_decision
def amend(
    staff: "Staff", question: str, accept: str | None, reason: str, **flags: bool
) -> "Decided":
    """Repair a flawed question or part.

    QUESTION is q3 or q3a or, by its id, alarm or alarm:a. Of a choice among kinds, name one, as in
    'q3a of gibbs'.
    """
    chosen = {**flags, "accept": bool(accept)}
    actions: list[Any] = [name.replace("_", " ") for name in chosen if chosen[name]]
    if len(actions) != 1:
        raise InputError("Give one of --drop, --credit, --accept ANSWER, --old-key and --new-key.")
    return staff.amend(question, actions[0], accept or "", reason=reason)


@command()
@assignment_argument
@option("--days-late", type=IntRange(0, 366), metavar="N", help="For work that has no time.")
@option(
    "--sat", type=IntRange(min=1), metavar="REVISION", help="Which printing of an exam was sat."
)
@_decision
def settle(staff: "Staff", days_late: int | None, sat: int | None, reason: str) -> "Decided":
    """Settle one doubt for the whole class.

    With --days-late, work that a learning system marks late, with no time, came N days after the
    deadline, and other work with no time was in time. With --sat, answer sheets go by the papers
    and points of that revision, which `status` lists.
    """
    if days_late is not None and not sat:
        return staff.settle_lateness(days_late, reason=reason)
    if sat and days_late is None:
        return staff.settle_paper(sat, reason=reason)
    raise InputError("Give one of --days-late N and --sat REVISION.")


@command()
@assignment_argument
@argument("student")
@argument("date", required=False)
@option("--until", metavar="DATE", help="The same as DATE.")
@option("--days", type=IntRange(1, 1000), metavar="N", help="From the assignment's deadline.")
@option("--excuse", is_flag=True, help="The student need not hand it in.")
@_decision
def extend(
    staff: "Staff",
    student: str,
    date: str | None,
    until: str | None,
    days: int | None,
    excuse: bool,
    reason: str,
) -> "Decided":
    """Move a student's deadline, or excuse the work.

    DATE is 2030-02-07, which means 23:59, or 2030-02-07T12:00, in the course's time zone.
    """
    if sum(map(bool, (date, until, days, excuse))) != 1:
        raise InputError("Give one of a date, --days and --excuse.")
    return (
        staff.excuse(student, reason=reason)
        if excuse
        else staff.extend(student, date or until, days=days or 0, reason=reason)
    )


@command()
@assignment_argument
@_decision
def release(staff: "Staff", reason: str) -> "Decided":
    """Let marks and solutions go to students now.

    Work that comes in afterwards goes to review.
    """
    return staff.release(reason=reason)


@command()
@assignment_argument
@option("--unseen", is_flag=True, help="Nobody has seen a solution, so withdraw the release too.")
@_decision
def hold(staff: "Staff", unseen: bool, reason: str) -> "Decided":
    """Keep marks and solutions from students until `release`.

    It hides those that are out, and holds when the last deadline passes.
    """
    return staff.hold(unseen=unseen, reason=reason)


@command()
@assignment_argument
@argument("decision")
@_decision
def withdraw(staff: "Staff", decision: str, reason: str) -> "Decided":
    """Take back a decision, by the id that `decisions` shows."""
    return staff.withdraw(decision, reason=reason)


@command()
@assignment_argument
@student_option
@json_option
@course_option
def decisions(name: str, student: str | None, as_json: bool, course: str | None) -> None:
    """List what staff have decided."""
    from autograder.cli import summaries
    from autograder.workflow.staff.history import history

    lines = history(open_assignment(course, name), student)
    if as_json:
        print_json_list(line._asdict() for line in lines)
    else:
        summaries.history(lines)


@command()
@argument("student")
@option("--yes", is_flag=True, help="Do not ask.")
@course_option
@jobs_option
def erase(student: str, yes: bool, course: str | None, jobs: int | None) -> None:
    """Erase all that the course holds about a student. It cannot be undone."""
    from autograder.cli.summaries import printable
    from autograder.workflow.erase import erase

    opened = open_course(course)
    if not yes:
        confirm(f"Erase {student}'s work, marks and place on the roster for good?", abort=True)
    erased = erase(opened, student, workers=workers_for(jobs))
    print(f"Erased {printable(erased.student)}. Backups and git's history are yours to see to.")
    for name in erased.kept:
        print(f"Kept, as it is another student's work: {printable(name)}")
