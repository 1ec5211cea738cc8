"""Commands for starting a course and choosing its questions."""

import json
import sys

from click import IntRange, argument, command, option

from autograder.cli.commands.shared import (
    any_course,
    course_option,
    jobs_option,
    json_option,
    open_assignment,
    parse_options,
    print_json_list,
    set_option,
    workers_for,
)
from autograder.errors import InputError


@command()
@argument("folder", metavar="[DIR]", default="autograder-demo")
@option(
    "--scans", is_flag=True, help="A paper exam, scanned. It needs pdflatex and the scan extra."
)
@jobs_option
def demo(folder: str, scans: bool, jobs: int | None) -> None:
    """Make a course, simulate a class and grade it.

    DIR is a new folder, by default autograder-demo. The demo ends by saying what to open.
    """
    from autograder.cli import summaries
    from autograder.workflow.demo import SCANS, demo

    assignment, grades = demo(folder, scans=scans, workers=workers_for(jobs))
    summaries.demo(assignment, grades, assignment.course.root / SCANS if scans else None)


@command()
@argument("folder", metavar="DIR")
@option("--seed", metavar="TEXT", help="Whoever guesses it has every key. Default: a secret one.")
def init(folder: str, seed: str | None) -> None:
    """Start a course from the sample.

    DIR is a new or empty folder.
    """
    from autograder.cli import summaries
    from autograder.workflow.opening import Course

    summaries.created(Course.create(folder, seed), "edit assignments/hw1.toml")


@command()
@option("--wording", metavar="KIND", help="Print this kind's wording, to copy and change.")
@json_option
@course_option
def kinds(wording: str | None, as_json: bool, course: str | None) -> None:
    """List the kinds of question and their options."""
    from autograder.workflow.generation.sample import all_kinds, wording_of

    if wording:
        print(wording_of(wording, any_course(course)), end="")
    elif as_json:
        print_json_list(kind.catalogue_entry() for kind in all_kinds(any_course(course)))
    else:
        from autograder.cli import listings

        listings.kinds(all_kinds(any_course(course)))


@command()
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
    from autograder.workflow.generation.sample import sample
    from autograder.workflow.views import question_json

    questions = sample(
        kind, count, seed=seed, options=parse_options(settings), course=any_course(course)
    )
    if as_json:
        print_json_list(map(question_json, questions))
    else:
        from autograder.cli import listings

        listings.samples(questions)


@command()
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
            kind, options=parse_options(settings), variants=variants, course=any_course(course)
        )
    elif name and not kind and not settings:
        assignment = open_assignment(course, name)
        reports = audit(assignment, variants=variants, workers=workers_for(jobs))
        out = out or str(assignment.folder("results") / "audit.html")
    else:
        raise InputError("Name an assignment, or else a kind with --kind and any --set options.")
    if out:
        write_audit(out, name or kind or "", reports)
    if as_json:
        print_json_list(to_builtins(reports))
    else:
        from autograder.cli.audits import print_audit

        print_audit(reports)
        print(f"Charts: {out}" if out else "For a page of charts, add --out audit.html.")
    sys.exit(1 if any(report.unfair for report in reports) else 0)


@command()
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
