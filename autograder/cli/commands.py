"""Commands and their options. Each imports what it needs when it runs, so that all start fast."""

import json
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from click import IntRange, argument, group, option, version_option

from autograder.errors import InputError

if TYPE_CHECKING:
    from autograder.workflow.course import Assignment, Course
    from autograder.workflow.workers import Workers

assignment_argument = argument("name", metavar="ASSIGNMENT")
course_option = option(
    "--course", metavar="DIR", help="Default: the nearest folder upward with a course.toml."
)
jobs_option = option(
    "--jobs", "-j", type=IntRange(min=1), metavar="N", help="Processes. Default: one per core."
)
json_option = option("--json", "as_json", is_flag=True, help="Print only JSON.")
student_option = option("--student", metavar="ID", help="Only this student.")
set_option = option(
    "--set",
    "settings",
    multiple=True,
    metavar="OPTION=VALUE",
    help="An option of the kind. May be repeated.",
)
_FORMATS = "Any of notebook, latex, pdf and html, with commas between."


def _assignment(course: str | None, name: str) -> "Assignment":
    from autograder.workflow.course import Course

    return Course.open(course).assignment(name)


def _any_course(folder: str | None) -> "Course | None":
    """For commands that need none, but use the kinds and models of one."""
    from autograder.workflow.course import Course

    return Course.open(folder) if folder else Course.nearest()


def _workers(jobs: int | None) -> "Workers":
    from autograder.workflow.workers import Workers

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if not sys.stderr.isatty():
        return Workers(jobs or cores or 1)
    from autograder.cli.progress import track

    return Workers(jobs or cores or 1, track)


def _split(formats: Iterable[str]) -> list[str]:
    return [name for listed in formats for name in listed.split(",")]


def _options(settings: Iterable[str]) -> dict[str, str]:
    options = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes OPTION=VALUE, such as nodes=8, not {setting!r}.")
        options[name.strip().replace("-", "_")] = value.strip()
    return options


def _print_json_list(items: Iterable[Any]) -> None:
    print("[" + ",\n".join(map(json.dumps, items)) + "]")


@group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@version_option(package_name="pgm-autograder")
def autograder() -> None:
    """Draw each student their own exercises on graphical models, and grade them exactly.

    Start with `autograder demo`. For a real course: init, generate, hand out, grade.
    """


@autograder.command()
@argument("folder", metavar="[DIR]", default="autograder-demo")
@jobs_option
def demo(folder: str, jobs: int | None) -> None:
    """Make a course, simulate a class and grade it.

    DIR is a new folder, by default autograder-demo. The demo ends by saying what to open.
    """
    from autograder.cli import summaries
    from autograder.workflow.demo import demo

    summaries.demo(*demo(folder, workers=_workers(jobs)))


@autograder.command()
@argument("folder", metavar="DIR")
@option("--seed", metavar="TEXT", help="Whoever guesses it has every key. Default: a secret one.")
def init(folder: str, seed: str | None) -> None:
    """Start a course from the sample.

    DIR is a new or empty folder.
    """
    from autograder.cli import summaries
    from autograder.workflow.course import Course

    summaries.created(Course.create(folder, seed))


@autograder.command()
@option("--wording", metavar="KIND", help="Print this kind's wording, to copy and change.")
@json_option
@course_option
def kinds(wording: str | None, as_json: bool, course: str | None) -> None:
    """List the kinds of question and their options."""
    from autograder.workflow.sample import all_kinds, wording_of

    if wording:
        print(wording_of(wording, _any_course(course)), end="")
    elif as_json:
        _print_json_list(kind.catalogue_entry() for kind in all_kinds(_any_course(course)))
    else:
        from autograder.cli import listings

        listings.kinds(all_kinds(_any_course(course)))


@autograder.command()
@argument("kind")
@option("-n", "count", type=IntRange(1, 10_000), default=1, metavar="N", help="How many.")
@option("--seed", default="sample", metavar="TEXT", help="Any text. Other seeds, other questions.")
@set_option
@json_option
@course_option
def sample(
    kind: str, count: int, seed: str, settings: tuple[str, ...], as_json: bool, course: str | None
) -> None:
    """Preview a kind of question, with its solution.

    \b
    Example: autograder sample independence --set nodes=8
    """
    from autograder.workflow.sample import sample
    from autograder.workflow.views import question_json

    questions = sample(
        kind, count, seed=seed, options=_options(settings), course=_any_course(course)
    )
    if as_json:
        _print_json_list(map(question_json, questions))
    else:
        from autograder.cli import listings

        listings.samples(questions)


@autograder.command()
@assignment_argument
@option("--format", "formats", multiple=True, help=f"{_FORMATS} Default: notebook,latex.")
@option(
    "--replace",
    is_flag=True,
    help="Draw anew, as changed questions need. Old handouts still grade.",
)
@course_option
@jobs_option
def generate(
    name: str, formats: tuple[str, ...], replace: bool, course: str | None, jobs: int | None
) -> None:
    """Draw variants, and write handouts and keys.

    ASSIGNMENT is hw1 for assignments/hw1.toml. A student who has a variant keeps it, so run this
    again after adding students or editing dates and points.
    """
    from autograder.cli import summaries
    from autograder.workflow.generate import DEFAULT_FORMATS, generate

    assignment, chosen = _assignment(course, name), _split(formats) or DEFAULT_FORMATS
    written = generate(assignment, chosen, replace=replace, workers=_workers(jobs))
    summaries.written(assignment, written)


@autograder.command()
@assignment_argument
@student_option
@option("--format", "formats", multiple=True, help=f"{_FORMATS} Default: those generated so far.")
@option("--verify", "redraw", is_flag=True, help="Also redraw from the seed; exit 1 if it differs.")
@course_option
@jobs_option
def regenerate(
    name: str,
    student: str | None,
    formats: tuple[str, ...],
    redraw: bool,
    course: str | None,
    jobs: int | None,
) -> None:
    """Write handouts and keys again from the record.

    The questions and keys are always the same, and so are the bytes, given the same templates and
    tools.
    """
    from autograder.cli import summaries
    from autograder.workflow.generate import regenerate, verify

    assignment, workers = _assignment(course, name), _workers(jobs)
    differences = verify(assignment, student=student, workers=workers) if redraw else []
    written = regenerate(assignment, _split(formats), student=student, workers=workers)
    summaries.written(assignment, written)
    if redraw:
        summaries.verified(differences)
    if differences:
        sys.exit(1)


@autograder.command()
@assignment_argument
@student_option
@json_option
@course_option
@option("--jobs", type=int, hidden=True, expose_value=False)
def show(name: str, student: str | None, as_json: bool, course: str | None) -> None:
    """Show questions, keys and marks.

    After grading, each answer is shown as it was typed, as it was read, and with its mark.
    """
    from autograder.workflow.show import show
    from autograder.workflow.views import shown_json

    shown = show(_assignment(course, name), student=student)
    if as_json:
        _print_json_list(map(shown_json, shown))
    else:
        from autograder.cli import listings

        listings.variants(shown)


@autograder.command()
@assignment_argument
@argument("paths", metavar="[PATH]...", nargs=-1)
@json_option
@course_option
@jobs_option
def grade(
    name: str, paths: tuple[str, ...], as_json: bool, course: str | None, jobs: int | None
) -> None:
    """Mark submissions, and write grades and feedback.

    Each PATH is a notebook, a folder or a zip. A copy of every file is kept in submissions/, and
    all that is there gets marked, so late work can be added with another run.
    """
    from autograder.cli import summaries
    from autograder.workflow.grade import grade
    from autograder.workflow.views import grades_json

    assignment = _assignment(course, name)
    grades = grade(assignment, paths, workers=_workers(jobs))
    if as_json:
        print(json.dumps(grades_json(grades)))
    else:
        summaries.graded(assignment, grades)


@autograder.command()
@argument("model")
@argument("query")
@option("--steps", "with_steps", is_flag=True, help="Also show how it is worked out.")
@json_option
def solve(model: str, query: str, with_steps: bool, as_json: bool) -> None:
    """Answer a probability or independence query on a model.

    MODEL is a BIF, XMLBIF, Hugin, GeNIe or TOML file, or a story's name.

    \b
    Examples: autograder solve asia.bif "p(lung=yes | dysp=yes, smoke=no)"
              autograder solve house_alarm "Burglary _|_ Radio | Neighbour"
    """
    from autograder.cli.solutions import solved_json, solved_text
    from autograder.workflow.solve import solve, steps

    solved = solve(model, query)
    worked = ""
    if with_steps:
        from autograder.cli.listings import as_text

        worked = as_text(steps(model, query))
    if as_json:
        print(json.dumps(solved_json(solved) | ({"steps": worked} if worked else {})))
    else:
        print(f"{worked}\n\n{solved_text(solved)}".strip())


@autograder.command()
@argument("notebook")
@json_option
def check(notebook: str, as_json: bool) -> None:
    """For students: see how each answer will be read.

    It needs no course, and cannot tell whether an answer is right. Exits 1 if something would have
    to go to staff.
    """
    from autograder.cli import summaries
    from autograder.workflow.check import check

    checked = check(notebook)
    if as_json:
        print(json.dumps(checked._asdict() | {"parts": [p._asdict() for p in checked.parts]}))
    else:
        summaries.checked(checked)
    sys.exit(0 if checked.passed else 1)


@autograder.command()
@argument("name", metavar="[ASSIGNMENT]", required=False)
@option("--kind", metavar="KIND", help="Audit a kind instead. This needs no course.")
@set_option
@option(
    "-n", "variants", type=IntRange(20, 100_000), default=400, metavar="N", help="Default: 400."
)
@option("--out", metavar="FILE", help="A page of charts. Default: results/ASSIGNMENT/audit.html.")
@json_option
@course_option
@jobs_option
def audit(
    name: str | None,
    kind: str | None,
    settings: tuple[str, ...],
    variants: int,
    out: str | None,
    as_json: bool,
    course: str | None,
    jobs: int | None,
) -> None:
    """Measure how fair and how guessable the variants are.

    Simulated students guess, or use a wrong method, on N variants of each question. Exits 1 if
    something is unfair.
    """
    from msgspec import to_builtins

    from autograder.workflow.audit import audit, audit_kind, write_audit

    if kind and not name:
        reports = audit_kind(
            kind, options=_options(settings), variants=variants, course=_any_course(course)
        )
    elif name and not kind and not settings:
        assignment = _assignment(course, name)
        reports = audit(assignment, variants=variants, workers=_workers(jobs))
        out = out or str(assignment.folder("results") / "audit.html")
    else:
        raise InputError("Name an assignment, or else a kind with --kind and any --set options.")
    if out:
        write_audit(out, name or kind or "", reports)
    if as_json:
        _print_json_list(to_builtins(reports))
    else:
        from autograder.cli.audits import print_audit

        print_audit(reports)
        print(f"Charts: {out}" if out else "For a page of charts, add --out audit.html.")
    sys.exit(1 if any(report.unfair for report in reports) else 0)
