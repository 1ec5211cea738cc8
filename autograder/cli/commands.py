"""Commands and their options. Each imports what it needs when it runs, so that all start fast."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from autograder.errors import InputError

if TYPE_CHECKING:
    from autograder.workflow.course import Assignment
    from autograder.workflow.workers import Workers

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Name = Annotated[str, Argument(metavar="ASSIGNMENT", help="hw1 for assignments/hw1.toml.")]
CourseFolder = Annotated[
    Path | None,
    Option(
        "--course", metavar="DIR", help="Default: the nearest folder upward with a course.toml."
    ),
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, metavar="N", help="Processes. Default: one per core.")
]
AsJson = Annotated[bool, Option("--json", help="Print only JSON.")]
OneStudent = Annotated[str | None, Option("--student", metavar="ID", help="Only this student.")]
_FORMATS = "Any of notebook, latex, pdf and html, with commas between."


def _assignment(course: Path | None, name: str) -> "Assignment":
    from autograder.workflow.course import Course

    return Course.open(course).assignment(name)


def _workers(jobs: int | None) -> "Workers":
    from autograder.workflow.workers import Workers

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if not sys.stderr.isatty():
        return Workers(jobs or cores or 1)
    from autograder.cli.progress import track

    return Workers(jobs or cores or 1, track)


def _split(formats: list[str]) -> list[str]:
    return [name for listed in formats for name in listed.split(",")]


def _print_json_list(items: Iterable[Any]) -> None:
    print("[" + ",\n".join(map(json.dumps, items)) + "]")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"autograder {version('pgm-autograder')}")
        raise Exit


@app.callback()
def overview(
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Draw each student their own exercises on graphical models, and grade them exactly.

    Start with `autograder demo`. Then: init, generate, hand out, grade.
    """


@app.command()
def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="A new folder.")] = Path(
        "autograder-demo"
    ),
    jobs: Jobs = None,
) -> None:
    """Make a course, simulate a class and grade it."""
    from autograder.cli import summaries
    from autograder.workflow.demo import demo

    summaries.demo(*demo(folder, workers=_workers(jobs)))


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    seed: Annotated[
        str | None,
        Option(metavar="TEXT", help="Whoever guesses it has every key. Default: a secret one."),
    ] = None,
) -> None:
    """Start a course from the sample."""
    from autograder.cli import summaries
    from autograder.workflow.course import Course

    summaries.created(Course.create(folder, seed))


@app.command()
def kinds(as_json: AsJson = False) -> None:
    """List the kinds of question, with their options and mistakes."""
    from autograder.authoring.kind import all_kinds

    if as_json:
        _print_json_list(kind.catalogue_entry() for kind in all_kinds())
    else:
        from autograder.cli import listings

        listings.kinds(all_kinds())


@app.command()
def sample(
    kind: Annotated[str, Argument(metavar="KIND", help="One of `autograder kinds`.")],
    count: Annotated[int, Option("-n", min=1, max=10_000, metavar="N", help="How many.")] = 1,
    seed: Annotated[str, Option(metavar="TEXT", help="Any text.")] = "sample",
    settings: Annotated[
        list[str] | None, Option("--set", metavar="OPTION=VALUE", help="May be repeated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Preview a kind of question, with its solution."""
    from autograder.workflow.sample import sample
    from autograder.workflow.views import question_json

    options = {}
    for setting in settings or []:
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes OPTION=VALUE, such as nodes=8, not {setting!r}.")
        options[name.strip().replace("-", "_")] = value.strip()
    questions = sample(kind, count, seed=seed, options=options)
    if as_json:
        _print_json_list(map(question_json, questions))
    else:
        from autograder.cli import listings

        listings.samples(questions)


@app.command()
def generate(
    name: Name,
    formats: Annotated[
        list[str] | None,
        Option("--format", metavar="LIST", help=f"{_FORMATS} Default: notebook,latex."),
    ] = None,
    replace: Annotated[
        bool,
        Option("--replace", help="Draw anew after changing questions. Old handouts still grade."),
    ] = False,
    course: CourseFolder = None,
    jobs: Jobs = None,
) -> None:
    """Draw a variant for each new student; write handouts and keys."""
    from autograder.cli import summaries
    from autograder.workflow.generate import DEFAULT_FORMATS, generate

    assignment, chosen = _assignment(course, name), _split(formats or []) or DEFAULT_FORMATS
    written = generate(assignment, chosen, replace=replace, workers=_workers(jobs))
    summaries.written(assignment, written)


@app.command()
def regenerate(
    name: Name,
    student: OneStudent = None,
    formats: Annotated[
        list[str] | None,
        Option("--format", metavar="LIST", help=f"{_FORMATS} Default: those generated so far."),
    ] = None,
    check: Annotated[
        bool, Option("--verify", help="Also redraw from the seed, and exit 1 if anything differs.")
    ] = False,
    course: CourseFolder = None,
    jobs: Jobs = None,
) -> None:
    """Write handouts and keys again from the record."""
    from autograder.cli import summaries
    from autograder.workflow.generate import regenerate, verify

    assignment, workers = _assignment(course, name), _workers(jobs)
    differences = verify(assignment, student=student, workers=workers) if check else []
    written = regenerate(assignment, _split(formats or []), student=student, workers=workers)
    summaries.written(assignment, written)
    if check:
        summaries.verified(differences)
    if differences:
        raise Exit(1)


@app.command()
def show(
    name: Name,
    student: OneStudent = None,
    as_json: AsJson = False,
    course: CourseFolder = None,
    jobs: Annotated[int | None, Option("--jobs", hidden=True)] = None,
) -> None:
    """Show questions and keys and, after grading, each answer and its mark."""
    from autograder.workflow.show import show
    from autograder.workflow.views import shown_json

    shown = show(_assignment(course, name), student=student)
    if as_json:
        _print_json_list(map(shown_json, shown))
    else:
        from autograder.cli import listings

        listings.variants(shown)


@app.command()
def grade(
    name: Name,
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help="Notebooks, folders or zips.")
    ] = None,
    as_json: AsJson = False,
    course: CourseFolder = None,
    jobs: Jobs = None,
) -> None:
    """Take in submissions, mark all that is held, and write grades and feedback."""
    from autograder.cli import summaries
    from autograder.workflow.grade import grade
    from autograder.workflow.views import grades_json

    assignment = _assignment(course, name)
    grades = grade(assignment, paths or [], workers=_workers(jobs))
    if as_json:
        print(json.dumps(grades_json(grades)))
    else:
        summaries.graded(assignment, grades)
