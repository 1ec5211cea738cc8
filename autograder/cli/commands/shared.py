"""Options that several commands take, and what they stand for."""

import json
import os
import sys
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from click import IntRange, argument, get_current_context, option

from autograder.errors import InputError

if TYPE_CHECKING:
    from autograder.workflow.course.folder import Assignment
    from autograder.workflow.notices import Notice
    from autograder.workflow.opening import Course
    from autograder.workflow.parallel.workers import Workers

assignment_argument = argument("name", metavar="ASSIGNMENT")
course_option = option(
    "--course", metavar="DIR", help="Default: the nearest folder upward with a course.toml."
)
jobs_option = option(
    "--jobs", "-j", type=IntRange(min=1), metavar="N", help="Processes. Default: one per core."
)
cluster_option = option(
    "--cluster", default="", metavar="ADDRESS", help="Run on this Dask scheduler's workers."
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
FORMATS = "Any of notebook, latex, pdf, large-print and html, with commas between."


def open_course(folder: str | None) -> "Course":
    from autograder.workflow.course.unseen import take_unseen
    from autograder.workflow.opening import Course

    course = Course.open(folder, partial(_announce, folder))
    if not _is_portal() and (lines := take_unseen(course)):
        _say(["While the portal was running:", *lines])
    return course


def _is_portal() -> bool:
    context = get_current_context(silent=True)  # The portal's threads have none.
    return not context or context.command.name == "serve"


def _announce(folder: str | None, notice: "Notice") -> None:
    from autograder.workflow.course.unseen import keep_unseen
    from autograder.workflow.notices import DecisionsLost, ResultsChanged
    from autograder.workflow.opening import Course
    from autograder.workflow.results.sentences import notice_lines

    _say(lines := notice_lines(notice))
    if _is_portal() and isinstance(notice, ResultsChanged | DecisionsLost):
        keep_unseen(Course.find(folder), lines)


def _say(lines: list[str]) -> None:
    from autograder.cli.summaries import printable

    is_for_scripts = _is_portal() or get_current_context().params.get("as_json")
    print(*map(printable, lines), sep="\n", file=sys.stderr if is_for_scripts else sys.stdout)


def open_assignment(course: str | None, name: str) -> "Assignment":
    return open_course(course).assignment(name)


def any_course(folder: str | None) -> "Course | None":
    """For commands that need none, but use the kinds and models of one."""
    from autograder.workflow.opening import Course

    return Course.find(folder) if folder else Course.nearest()


def workers_for(jobs: int | None, cluster: str = "") -> "Workers":
    from autograder.workflow.parallel.workers import Workers

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if not sys.stderr.isatty():
        return Workers(jobs or cores or 1, cluster=cluster)
    from autograder.cli.progress import track

    return Workers(jobs or cores or 1, track, cluster)


def split_formats(formats: Iterable[str]) -> list[str]:
    return [name for listed in formats for name in listed.split(",")]


def parse_options(settings: Iterable[str]) -> dict[str, str]:
    options = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes OPTION=VALUE, such as nodes=8, not {setting!r}.")
        options[name.strip().replace("-", "_")] = value.strip()
    return options


def print_json_list(items: Iterable[Any]) -> None:
    print("[", end="")
    for number, item in enumerate(items):
        print(",\n" * bool(number) + json.dumps(item), end="")
    print("]")
