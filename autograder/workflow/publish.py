"""Writing handouts and keys from the record."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from autograder.errors import InputError, unknown
from autograder.files import write_atomically
from autograder.formats import html, latex
from autograder.formats.notebook import notebook
from autograder.formats.pdf import find_pdflatex, pdf
from autograder.question import Release
from autograder.workflow.course import Assignment
from autograder.workflow.record import load_variant
from autograder.workflow.workers import Workers

SUFFIXES = {"notebook": ".ipynb", "latex": ".tex", "pdf": ".pdf", "html": ".html"}


def check_formats(formats: Iterable[str]) -> list[str]:
    """Refuse what cannot be written, before anything is."""
    aliases = {suffix[1:]: name for name, suffix in SUFFIXES.items()}
    names = [aliases.get(name.strip().lower(), name.strip().lower()) for name in formats]
    for name in names:
        if name not in SUFFIXES:
            raise InputError(unknown("format", name, SUFFIXES))
    if "pdf" in names:
        find_pdflatex()
    return [name for name in SUFFIXES if name in names]


def publish(
    assignment: Assignment,
    release: Release,
    codes: Sequence[str],
    formats: Sequence[str],
    workers: Workers,
) -> None:
    step = partial(_publish_variant, assignment, replace(release, variants={}), formats)
    workers.map(step, codes, "Writing")


def withdraw(assignment: Assignment, student: str) -> None:
    """Remove the files of a replaced variant, so that no key lies beside another's handout."""
    for suffix in SUFFIXES.values():
        assignment.handout(student, suffix).unlink(missing_ok=True)
        assignment.key(student, suffix).unlink(missing_ok=True)


def _publish_variant(
    assignment: Assignment, release: Release, formats: Sequence[str], code: str
) -> None:
    variant = release.priced(load_variant(assignment, code))
    student, overrides = variant.student, assignment.course.templates
    context = {"cover": release.cover, "variant": variant}
    if "notebook" in formats:
        content = notebook(release.cover, variant, overrides)
        write_atomically(assignment.handout(student, ".ipynb"), content)
    for sheet, place in (("handout", assignment.handout), ("key", assignment.key)):
        # A notebook's key is a page: it is for reading, and cannot be handed out by mistake.
        if "html" in formats or (sheet == "key" and "notebook" in formats):
            page = html.page(f"{sheet}.html", overrides, **context)
            write_atomically(place(student, ".html"), page)
        if "latex" in formats or "pdf" in formats:
            source = latex.source(f"{sheet}.tex", overrides, **context)
            if "latex" in formats:
                write_atomically(place(student, ".tex"), source)
            if "pdf" in formats:
                write_atomically(place(student, ".pdf"), pdf(source))
