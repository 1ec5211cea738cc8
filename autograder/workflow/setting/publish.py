"""Writing handouts and keys from the record."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, product
from math import ceil
from os.path import basename
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from autograder.errors import InputError, unknown
from autograder.files import write_atomically
from autograder.formats import html, latex
from autograder.formats.letters import missing_letters
from autograder.formats.notebook import notebook
from autograder.formats.pagination import spreads
from autograder.formats.pdf import Source, compile_all, find_pdflatex
from autograder.question import Release, Variant
from autograder.workflow.folder.cache import Journal, digest, folder_digest, stamp
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.pages import set_as_html
from autograder.workflow.folder.record import load_variant, variant_path
from autograder.workflow.parallel.workers import Luggage, Workers
from autograder.workflow.setting.edits import note_written, put_aside_if_edited
from autograder.workflow.setting.marking_guide import marking_guide

SUFFIXES = {"notebook": ".ipynb", "latex": ".tex", "pdf": ".pdf", "html": ".html"}
FORMATS = (*SUFFIXES, "large-print")

_QUESTIONS_IN_A_BATCH = 1000
_COPIES_IN_A_FILE = 2000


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


class _Job(NamedTuple):
    assignment: Assignment
    release: Release
    formats: Sequence[str]
    keys: bool
    out: Path | None
    """One folder for every file, in place of handouts/ and keys/."""

    def placed(self, path: Path) -> Path:
        return self.out / path.name if self.out else path


def check_formats(formats: Iterable[str]) -> list[str]:
    """Refuse what cannot be written, before anything is."""
    aliases = {suffix[1:]: name for name, suffix in SUFFIXES.items()}
    names = [aliases.get(name.strip().lower(), name.strip().lower()) for name in formats]
    for name in names:
        if name not in FORMATS:
            raise InputError(unknown("format", name, FORMATS))
    if "pdf" in names or "large-print" in names:
        find_pdflatex()
    return [name for name in FORMATS if name in names]


def publish(
    assignment: Assignment,
    release: Release,
    codes: Sequence[str],
    formats: Sequence[str],
    workers: Workers,
    *,
    keys: bool = True,
    out: Path | None = None,
    whole_class: bool = False,
) -> Iterator[Published]:
    job = _Job(assignment, _common(release), formats, keys, out)
    names = _names(release)
    named = [(code, names.get(code, "")) for code in codes]
    if "pdf" in formats or "large-print" in formats:
        largest = ceil(_QUESTIONS_IN_A_BATCH / len(release.slots))
        count = workers.jobs * ceil(len(codes) / (largest * workers.jobs))
        size, share = ceil(len(codes) / count) if codes else 1, 1
    else:
        size, share = 1, 3
    batches = [named[start : start + size] for start in range(0, len(named), size)]
    luggage = Luggage(
        assignment.course.root,
        lambda: [assignment.course.templates],
        lambda batch: (batch, [variant_path(assignment, code) for code, _ in batch]),
    )
    step = partial(_publish_batch, job)
    written: set[str] = set()
    for files in chain.from_iterable(workers.stream(step, batches, "Writing", share, luggage)):
        written.update(map(basename, files.outputs))
        yield files
    if whole_class:
        note_written(assignment, written)


def publish_changes(
    assignment: Assignment,
    release: Release,
    codes: Sequence[str],
    formats: Sequence[str],
    workers: Workers,
    keys: bool,
) -> list[str]:
    """Writes only the files that are missing, out of date or edited. Returns the notes on all."""
    course, names, variants = (
        assignment.course,
        _names(release),
        assignment.folder("releases") / "variants",
    )
    shared = digest(_common(release), formats, keys, folder_digest([course.templates]))
    inputs = {c: digest(shared, names.get(c), stamp(f"{variants}/{c}.json")) for c in codes}
    journal = Journal(assignment.cache("written"), course.root, list[str])
    notes = journal.done(inputs)
    stale = [code for code in codes if code not in notes]
    with journal.adding() as add:
        for code, outputs, own in publish(
            assignment, release, stale, formats, workers, keys=keys, whole_class=True
        ):
            notes[code] = add(code, inputs[code], outputs, own)
    return list(dict.fromkeys(note for code in codes for note in notes[code]))


def notes_on(published: Iterable[Published]) -> list[str]:
    return list(dict.fromkeys(note for files in published for note in files.notes))


def _common(release: Release) -> Release:
    return replace(release, variants={}, names={}, dropped=[], formats=[])


def _names(release: Release) -> dict[str, str]:
    return {
        code: release.names[who] for who, code in release.variants.items() if who in release.names
    }


def gather_for_printing(
    assignment: Assignment, release: Release, formats: Sequence[str]
) -> list[Path]:
    """Every version, or every student's exam, in one file; in several for a huge class."""
    if not (release.cover.exam and "pdf" in formats):
        return []
    from autograder.formats.pdf_pages import collate

    _withdraw_print_files(assignment)
    dropped = set(release.dropped)
    copies = [assignment.handout(who, ".pdf") for who in release.variants if who not in dropped]
    starts, paths = range(0, len(copies), _COPIES_IN_A_FILE), []
    for number, start in enumerate(starts, start=1):
        name = f"{assignment.name}-print{f'-{number}' if len(starts) > 1 else ''}.pdf"
        paths.append(assignment.folder("handouts") / name)
        collate(copies[start : start + _COPIES_IN_A_FILE], paths[-1])
    return paths


def withdraw(assignment: Assignment, students: Sequence[str]) -> None:
    """Remove the files of replaced variants, so that no key lies beside another's handout."""
    places: tuple[Callable[[str, str], Path], ...] = (
        assignment.handout,
        assignment.key,
        partial(_large_print, assignment),
        partial(_markers_key, assignment),
    )
    for student, place, suffix in product(students, places, SUFFIXES.values()):
        put_aside_if_edited(assignment, path := place(student, suffix))
        path.unlink(missing_ok=True)
    if students:
        _withdraw_print_files(assignment)


def _withdraw_print_files(assignment: Assignment) -> None:
    for path in assignment.folder("handouts").glob("*.pdf"):
        if path.name.startswith(f"{assignment.name}-print") and path.is_file():
            path.unlink()


def _large_print(assignment: Assignment, student: str, suffix: str) -> Path:
    return assignment.handout(student, f"-large-print{suffix}")


def _markers_key(assignment: Assignment, student: str, suffix: str) -> Path:
    return assignment.key(student, suffix).with_name(f"{assignment.name}-marking{suffix}")


def _publish_batch(job: _Job, batch: Sequence[tuple[str, str]]) -> list[Published]:
    course, published = job.assignment.course, [Published(code, [], []) for code, _ in batch]
    sources: list[Source] = []
    places: list[tuple[Published, Path]] = []

    def write(files: Published, path: Path, content: bytes | str) -> None:
        content = content.encode() if isinstance(content, str) else content
        if not job.out:
            put_aside_if_edited(job.assignment, path, content)
        write_atomically(job.placed(path), content)
        files.outputs.append(course.relative(path))

    for files, (code, name) in zip(published, batch, strict=True):
        drawn = load_variant(job.assignment, code)
        variant = job.release.priced(drawn)
        for path, content in _for_screens(job, drawn):
            write(files, path, content)
        owner = f"{'Version' if variant.is_version else 'Student'} {variant.student}"
        owner += f" ({name})" if name else ""
        missing = ""
        for title, template, path, extra in _sheets(job, variant):
            context = {"cover": job.release.cover, "variant": variant, "name": name, "large": False}
            text = latex.source(template, course.templates, **context | extra)
            missing += missing_letters(text)
            if "latex" in job.formats or "large" in extra:
                write(files, path, text)
            if "pdf" in job.formats or "large" in extra:
                sources.append(Source(f"{owner}, {title}", text))
                places.append((files, path.with_suffix(".pdf")))
        personal = [letter for letter in missing if letter in owner]
        files.notes.extend(_unset(owner, personal))
        files.notes.extend(
            _unset("The titles or questions", [c for c in missing if c not in personal])
        )
    for number, (pdf, flaws) in compile_all(sources, course.templates):
        write(*places[number], pdf)
        places[number][0].notes.extend(f"{sources[number].name}, {flaw}" for flaw in flaws)
    return published


def _unset(where: str, letters: Sequence[str]) -> list[str]:
    if not letters:
        return []
    return [
        f"{where}: LaTeX cannot set {' '.join(dict.fromkeys(letters))}, so the page shows numbers "
        f"such as [U+{ord(letters[0]):04X}]. Spell it in Latin letters or, for Chinese, Japanese "
        "or Korean, put a font into templates/."
    ]


def _for_screens(job: _Job, drawn: Variant) -> Iterator[tuple[Path, bytes | str]]:
    assignment, cover, student = job.assignment, job.release.cover, drawn.student
    overrides = assignment.course.templates
    if "notebook" in job.formats:
        yield (
            assignment.handout(student, ".ipynb"),
            notebook(cover, job.release.priced(drawn), overrides),
        )
    pages = {"handout.html": assignment.handout} if "html" in job.formats else {}
    # A notebook's key is a page: it is for reading, and cannot be handed out by mistake.
    if job.keys and ("html" in job.formats or "notebook" in job.formats):
        pages["key.html"] = assignment.key
    variant = pages and job.release.priced(set_as_html(assignment, drawn))
    for template, place in pages.items():
        yield place(student, ".html"), html.page(template, overrides, cover=cover, variant=variant)


def _sheets(job: _Job, variant: Variant) -> Iterator[_Sheet]:
    assignment, cover, student = job.assignment, job.release.cover, variant.student
    title = "exam" if cover.exam else "handout"
    plan = {"spreads": spreads(variant.questions, cover.paper)} if cover.exam else {}
    if "latex" in job.formats or "pdf" in job.formats:
        yield _Sheet(title, f"{title}.tex", assignment.handout(student, ".tex"), plan)
        if job.keys:
            yield _Sheet("solutions", "key.tex", assignment.key(student, ".tex"), {})
        if job.keys and cover.exam:
            path = _markers_key(assignment, student, ".tex")
            yield _Sheet("markers' key", "marking.tex", path, {"guide": marking_guide(variant)})
    if "large-print" in job.formats:
        path = _large_print(assignment, student, ".tex")
        yield _Sheet("large print", f"{title}.tex", path, plan | {"large": True})
