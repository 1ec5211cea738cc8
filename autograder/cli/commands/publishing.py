"""Commands that write files for students and for learning systems."""

import json
import sys
from typing import Any

from click import IntRange, argument, command, option

from autograder.cli.commands.shared import (
    FORMATS,
    assignment_argument,
    cluster_option,
    course_option,
    jobs_option,
    json_option,
    open_assignment,
    open_course,
    split_formats,
    student_option,
    workers_for,
)

_keys_option = option(
    "--keys/--no-keys", default=True, help="Solutions take most of the time that PDFs need."
)


@command()
@assignment_argument
@option("--format", "formats", multiple=True, help=f"{FORMATS} Default: notebook,latex.")
@option(
    "--replace",
    is_flag=True,
    help="Draw anew, as changed questions need. Old handouts still grade.",
)
@_keys_option
@course_option
@jobs_option
@cluster_option
def generate(
    name: str,
    formats: tuple[str, ...],
    replace: bool,
    keys: bool,
    course: str | None,
    jobs: int | None,
    cluster: str,
) -> None:
    """Draw variants, and write handouts and keys.

    ASSIGNMENT is hw1 for assignments/hw1.toml. A student who has a variant keeps it, so run this
    again after adding students or editing dates and points.
    """
    from autograder.cli import summaries
    from autograder.workflow.generation.generate import DEFAULT_FORMATS, generate

    assignment, chosen = open_assignment(course, name), split_formats(formats) or DEFAULT_FORMATS
    written = generate(
        assignment, chosen, replace=replace, keys=keys, workers=workers_for(jobs, cluster)
    )
    summaries.written(assignment, written)


@command()
@assignment_argument
@student_option
@option("--format", "formats", multiple=True, help=f"{FORMATS} Default: those generated so far.")
@option("--verify", "redraw", is_flag=True, help="Also redraw from the seed; exit 1 if it differs.")
@_keys_option
@course_option
@jobs_option
def regenerate(
    name: str,
    student: str | None,
    formats: tuple[str, ...],
    redraw: bool,
    keys: bool,
    course: str | None,
    jobs: int | None,
) -> None:
    """Write handouts and keys again from the record.

    The questions and keys are always the same, and so are the bytes, given the same templates and
    tools.
    """
    from autograder.cli import summaries
    from autograder.workflow.generation.generate import regenerate
    from autograder.workflow.generation.verify import verify

    assignment, workers = open_assignment(course, name), workers_for(jobs)
    differences = verify(assignment, student=student, workers=workers) if redraw else []
    written = regenerate(
        assignment, split_formats(formats), student=student, keys=keys, workers=workers
    )
    summaries.written(assignment, written)
    if redraw:
        summaries.verified(differences)
    if differences:
        sys.exit(1)


@command()
@argument("code", nargs=-1, required=True, metavar="CODE")
@option("--format", "formats", multiple=True, help=f"{FORMATS} Default: pdf.")
@option("--out", metavar="DIR", help="Default: exports/ASSIGNMENT/CODE.")
@course_option
def reprint(
    code: tuple[str, ...], formats: tuple[str, ...], out: str | None, course: str | None
) -> None:
    """Write a handout or exam and its keys again, from the code on its pages.

    It looks through the record of every assignment, replaced variants included.
    """
    from autograder.cli import summaries
    from autograder.workflow.generation.reprint import reprint

    chosen = split_formats(formats) or ["pdf"]
    summaries.reprinted(reprint(open_course(course), " ".join(code), chosen, out=out))


@command()
@assignment_argument
@option("--to", required=True, metavar="TARGET", help="See above.")
@option("--into", metavar="FILE", help="The system's grade export. Default: roster.csv.")
@option("--column", metavar="TITLE", help="Default: the one named like the assignment.")
@option("--out-of", type=float, metavar="N", help="The column's maximum, if the file gives none.")
@option("--with-feedback", is_flag=True, help="Put released feedback into a pickup site.")
@option("--missing-as-zero", is_flag=True, help="Give 0 for missing work that has no grade.")
@option(
    "--variants",
    type=IntRange(1, 1000),
    default=30,
    metavar="N",
    help="In a quiz's pools. Default: 30.",
)
@option("--out", metavar="DIR", help="Default: exports/ASSIGNMENT.")
@json_option
@course_option
@jobs_option
def export(name: str, as_json: bool, course: str | None, jobs: int | None, **request: Any) -> None:
    """Write files for a learning system or a web server.

    \b
    canvas, moodle, blackboard, brightspace  grades, and feedback for upload
    feedback                                 a zip of the feedback pages
    pickup                                   a site where students fetch their own files
    moodle-xml, qti                          pools of variants for a quiz
    gradescope                               an autograder
    """
    from autograder.cli import summaries
    from autograder.workflow.export import Request, export

    exported = export(open_assignment(course, name), Request(**request), workers=workers_for(jobs))
    if as_json:
        print(
            json.dumps({"files": list(map(str, exported.files.values())), "notes": exported.notes})
        )
    else:
        summaries.exported(exported)
