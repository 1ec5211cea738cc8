"""Numbered sheets for whoever needs more room in an exam."""

from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.formats import latex
from autograder.formats.pdf import Source, compile_all
from autograder.formats.scannable import scannable
from autograder.formats.stamps import write_numbered
from autograder.paper import EXTRA, PageCode
from autograder.workflow.course.cache import Journal, digest, folder_digest
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.layouts import layouts_path, save_layout
from autograder.workflow.course.record import Record, paper_digest

_SHEETS, _FOR_STUDENTS = 10, 30


def write_extra_sheets(assignment: Assignment, record: Record) -> None:
    course, path = assignment.course, assignment.extra_sheets
    count = _SHEETS * max(ceil(record.class_size / _FOR_STUDENTS), 1)
    context = {"cover": record.revision.cover, "id_grid": record.id_grid}
    text = latex.exam_source("extra-sheet.tex", course.templates, **context)
    # No variant's code tells these from the extra sheets of another exam, so the layout's id does.
    identity = digest(record.term, record.revision.drawn_as, paper_digest(record.revision), text)
    inputs = digest(identity, count, folder_digest([course.templates]))
    journal = Journal(assignment.cache("extra-sheets"), course.root, bool)
    if journal.done({path.name: inputs}):
        return
    ((_, compiled),) = compile_all([Source("The extra sheet", text)], course.templates)
    pdf, layout = scannable(compiled, identity, EXTRA, {}, record.id_grid)
    save_layout(assignment, EXTRA, layout, "ordinary")
    with TemporaryDirectory() as scratch:
        (original := Path(scratch, "sheet.pdf")).write_bytes(pdf)
        codes = [PageCode(EXTRA, layout.id, n, 1, is_extra=True) for n in range(1, count + 1)]
        write_numbered([(original, code) for code in codes], path)
    with journal.adding() as add:
        outputs = [course.relative(own) for own in (path, layouts_path(assignment, EXTRA))]
        add(path.name, inputs, outputs, True)
