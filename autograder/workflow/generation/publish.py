"""Which handouts and keys to write from the record, and which to withdraw."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, product
from math import ceil
from os.path import basename
from pathlib import Path

from autograder.errors import InputError, unknown
from autograder.formats.pdf import find_pdflatex
from autograder.question import Revision
from autograder.workflow.course.cache import Journal, digest, folder_digest, stamp
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.layouts import layouts_path
from autograder.workflow.course.record import Record, variant_path
from autograder.workflow.generation.duration import notes_on_time
from autograder.workflow.generation.edits import note_written, put_aside_if_edited
from autograder.workflow.generation.print_shop import withdraw_print_files
from autograder.workflow.generation.writing import Job, Published, write_batch
from autograder.workflow.parallel.workers import BatchFiles, Workers

SUFFIXES = {"notebook": ".ipynb", "latex": ".tex", "pdf": ".pdf", "html": ".html"}
FORMATS = (*SUFFIXES, "large-print")

_QUESTIONS_IN_A_BATCH = 1000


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
    record: Record,
    codes: Sequence[str],
    formats: Sequence[str],
    workers: Workers,
    *,
    revision: Revision | None = None,
    keys: bool = True,
    out: Path | None = None,
    whole_class: bool = False,
) -> Iterator[Published]:
    job = Job(assignment, revision or record.revision, record.id_grid, formats, keys, out)
    names = _names(record)
    named = [(code, names.get(code, "")) for code in codes]
    if "pdf" in formats or "large-print" in formats:
        largest = ceil(_QUESTIONS_IN_A_BATCH / len(job.revision.slots))
        count = workers.jobs * ceil(len(codes) / (largest * workers.jobs))
        size, share = ceil(len(codes) / count) if codes else 1, 1
    else:
        size, share = 1, 3
    batches = [named[start : start + size] for start in range(0, len(named), size)]
    batch_files = BatchFiles(
        assignment.course.root,
        lambda: [assignment.course.templates],
        lambda batch: (
            batch,
            [path(assignment, code) for code, _ in batch for path in (variant_path, layouts_path)],
        ),
    )
    step = partial(write_batch, job)
    written: set[str] = set()
    for files in chain.from_iterable(workers.stream(step, batches, "Writing", share, batch_files)):
        written.update(map(basename, files.outputs))
        yield files
    if not out:
        note_written(assignment, written, whole_class)


def publish_changes(
    assignment: Assignment,
    record: Record,
    codes: Sequence[str],
    formats: Sequence[str],
    workers: Workers,
    keys: bool,
) -> list[str]:
    """Writes only the files that are missing, out of date or edited. Returns the notes on all."""
    course, names, variants = (
        assignment.course,
        _names(record),
        assignment.folder("records") / "variants",
    )
    grid = record.id_grid if record.revision.has_versions else None
    shared = digest(record.revision, grid, formats, keys, folder_digest([course.templates]))
    inputs = {c: digest(shared, names.get(c), stamp(f"{variants}/{c}.json")) for c in codes}
    journal = Journal(assignment.cache("written"), course.root, list[str])
    notes, extra_notes = journal.done(inputs), notes_on_time(assignment, record.revision, codes)
    needs_layout = record.revision.cover.exam and "pdf" in formats
    stale = [
        code
        for code in codes
        if code not in notes or (needs_layout and not layouts_path(assignment, code).exists())
    ]
    # One student may have a format to themselves, such as large print.
    owners = {code: student for student, code in record.variants.items()} if stale else {}
    for name in [name for name in FORMATS if name not in formats]:
        having = [code for code in stale if has_handout(assignment, owners[code], name)]
        extra_notes += notes_on(publish(assignment, record, having, [name], workers, keys=keys))
    with journal.adding() as add:
        for code, outputs, own in publish(
            assignment, record, stale, formats, workers, keys=keys, whole_class=True
        ):
            notes[code] = add(code, inputs[code], outputs, own)
    return list(dict.fromkeys(chain(*map(notes.__getitem__, codes), extra_notes)))


def has_handout(assignment: Assignment, student: str, format_name: str) -> bool:
    if format_name in SUFFIXES:
        return assignment.handout(student, SUFFIXES[format_name]).exists()
    return assignment.large_print(student, ".pdf").exists()


def notes_on(published: Iterable[Published]) -> list[str]:
    return list(dict.fromkeys(note for files in published for note in files.notes))


def _names(record: Record) -> dict[str, str]:
    return {code: record.names[who] for who, code in record.variants.items() if who in record.names}


def withdraw(assignment: Assignment, students: Sequence[str]) -> None:
    """Remove the files of replaced variants, so that no key lies beside another's handout."""
    withdraw_keys(assignment, students)
    _remove(assignment, students, assignment.handout, assignment.large_print)
    if students:
        withdraw_print_files(assignment)
        assignment.extra_sheets.unlink(missing_ok=True)


def withdraw_keys(assignment: Assignment, students: Sequence[str]) -> None:
    _remove(assignment, students, assignment.key, assignment.markers_key)


def _remove(
    assignment: Assignment, students: Sequence[str], *places: Callable[[str, str], Path]
) -> None:
    for student, place, suffix in product(students, places, SUFFIXES.values()):
        put_aside_if_edited(assignment, path := place(student, suffix))
        path.unlink(missing_ok=True)
