"""Writing the handouts and keys of a batch of variants, in each format."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from autograder.files import write_atomically
from autograder.formats import html, latex
from autograder.formats.columns import in_columns
from autograder.formats.id_grid import IdGrid
from autograder.formats.letters import missing_letters
from autograder.formats.notebook import notebook
from autograder.formats.pagination import spreads
from autograder.formats.pdf import Source, compile_all
from autograder.paper import Layout
from autograder.question import Revision, Variant
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.layouts import Edition, load_layout, save_layout
from autograder.workflow.course.pages import set_as_html
from autograder.workflow.course.record import load_variant
from autograder.workflow.generation.edits import put_aside_if_edited
from autograder.workflow.generation.marking_guide import marking_guide


class Published(NamedTuple):
    code: str
    outputs: list[str]
    """By their paths in the course."""
    notes: list[str]
    """What the instructor should know before printing."""


class _Sheet(NamedTuple):
    """A document in LaTeX."""

    title: str
    template: str
    path: Path
    """Of its .tex file."""
    context: dict[str, Any]
    edition: Edition | None = None
    """If it is an exam that students write on."""


class Job(NamedTuple):
    assignment: Assignment
    revision: Revision
    id_grid: IdGrid | None
    formats: Sequence[str]
    keys: bool
    out: Path | None
    """One folder for every file, in place of handouts/ and keys/."""

    def placed(self, path: Path) -> Path:
        return self.out / path.name if self.out else path

    def grid_on(self, variant: Variant) -> IdGrid | None:
        return self.id_grid if variant.is_version else None


def write_batch(job: Job, batch: Sequence[tuple[str, str]]) -> list[Published]:
    course, published = job.assignment.course, [Published(code, [], []) for code, _ in batch]
    sources: list[Source] = []
    places: list[tuple[Published, Path, Variant, Edition | None]] = []

    def write(files: Published, path: Path, content: bytes | str) -> None:
        content = content.encode() if isinstance(content, str) else content
        if not job.out:
            put_aside_if_edited(job.assignment, path, content)
        write_atomically(job.placed(path), content)
        files.outputs.append(course.relative(path))

    for files, (code, name) in zip(published, batch, strict=True):
        drawn = load_variant(job.assignment, code)
        variant = job.revision.printed(drawn)
        for path, content in _for_screens(job, drawn):
            write(files, path, content)
        owner = f"{'Version' if variant.is_version else 'Student'} {variant.student}"
        owner += f" ({name})" if name else ""
        missing = ""
        for title, template, path, extra, edition in _sheets(job, variant):
            context = {
                "cover": job.revision.cover,
                "variant": variant,
                "name": name,
                "large": False,
                "scanned": bool(edition),
                "id_grid": job.grid_on(variant),
            }
            render = latex.exam_source if edition else latex.source
            text = render(template, course.templates, **context | extra)
            missing += missing_letters(text)
            if "latex" in job.formats or "large" in extra:
                write(files, path, text)
            if "pdf" in job.formats or "large" in extra:
                sources.append(Source(f"{owner}, {title}", text))
                places.append((files, path.with_suffix(".pdf"), variant, edition))
        personal = [letter for letter in missing if letter in owner]
        files.notes.extend(_unset(owner, personal))
        files.notes.extend(
            _unset("The titles or questions", [c for c in missing if c not in personal])
        )
    for number, compiled in compile_all(sources, course.templates):
        files, path, variant, edition = places[number]
        files.notes.extend(f"{sources[number].name}, {flaw}" for flaw in compiled.flaws)
        pdf = compiled.pdf
        if edition:
            from autograder.formats.scannable import scannable

            grid, text = job.grid_on(variant), sources[number].text
            pdf, layout = scannable(compiled, text, variant.code, variant.answers, grid)
            # The layout comes first, so that no paper exists without one.
            files.notes.extend(_record_layout(job, variant.code, layout, edition))
            files.notes.extend(_unscanned(variant, layout, grid))
        write(files, path, pdf)
    return published


def _record_layout(job: Job, code: str, layout: Layout, edition: Edition) -> Iterator[str]:
    assignment, course = job.assignment, job.assignment.course
    if not job.out:
        save_layout(assignment, code, layout, edition)
    elif load_layout(assignment, code, layout.id):
        return
    elif course.is_writable and not course.original:
        with course.lock():
            save_layout(assignment, code, layout)
    else:
        yield (
            "The course is read-only, so it cannot record where this printing has its boxes. "
            "If the paper is to be scanned, reprint it in a copy of the course."
        )


def _unscanned(variant: Variant, layout: Layout, grid: IdGrid | None) -> Iterator[str]:
    if lacking := [name for name in variant.answers if name not in layout.parts]:
        yield (
            f"The templates give {', '.join(lacking)} no boxes that can be read from a scan, so "
            "staff would have to read the page. Draw them as the built-in question.tex does."
        )
    if grid and not layout.id_grid:
        yield (
            "The cover has no grid for the student's id, so staff would have to say whose each "
            'scanned paper is. Put <% include "id-grid.tex" %> into templates/exam.tex.'
        )


def _unset(where: str, letters: Sequence[str]) -> list[str]:
    if not letters:
        return []
    return [
        f"{where}: LaTeX cannot set {' '.join(dict.fromkeys(letters))}, so the page shows numbers "
        f"such as [U+{ord(letters[0]):04X}]. Spell it in Latin letters or, for Chinese, Japanese "
        "or Korean, put a font into templates/."
    ]


def _for_screens(job: Job, drawn: Variant) -> Iterator[tuple[Path, bytes | str]]:
    assignment, cover, student = job.assignment, job.revision.cover, drawn.student
    overrides = assignment.course.templates
    if "notebook" in job.formats:
        yield (
            assignment.handout(student, ".ipynb"),
            notebook(cover, job.revision.printed(drawn), overrides),
        )
    pages = {"handout.html": assignment.handout} if "html" in job.formats else {}
    # A notebook's key is a page: it is for reading, and cannot be handed out by mistake.
    if job.keys and ("html" in job.formats or "notebook" in job.formats):
        pages["key.html"] = assignment.key
    # Writing elsewhere leaves the course as it is, which may be read-only.
    variant = pages and job.revision.printed(drawn if job.out else set_as_html(assignment, drawn))
    for template, place in pages.items():
        yield place(student, ".html"), html.page(template, overrides, cover=cover, variant=variant)


def _sheets(job: Job, variant: Variant) -> Iterator[_Sheet]:
    assignment, cover, student = job.assignment, job.revision.cover, variant.student
    title = "exam" if cover.exam else "handout"
    plan: dict[str, Any] = {}
    if cover.exam:
        pages = spreads(variant.questions, cover, job.grid_on(variant))
        plan = {"spreads": pages, "in_columns": in_columns}
    if "latex" in job.formats or "pdf" in job.formats:
        path = assignment.handout(student, ".tex")
        yield _Sheet(title, f"{title}.tex", path, plan, "ordinary" if cover.exam else None)
        if job.keys:
            yield _Sheet("solutions", "key.tex", assignment.key(student, ".tex"), {})
        if job.keys and cover.exam:
            path = assignment.markers_key(student, ".tex")
            yield _Sheet("markers' key", "marking.tex", path, {"guide": marking_guide(variant)})
    if "large-print" in job.formats:
        path = assignment.large_print(student, ".tex")
        edition: Edition | None = "large print" if cover.exam else None
        yield _Sheet("large print", f"{title}.tex", path, plan | {"large": True}, edition)
