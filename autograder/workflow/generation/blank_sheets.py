"""Writing an exam's empty answer sheets, but never over one that someone has typed into."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, count
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory

import msgspec

from autograder.exact import trimmed
from autograder.files import write_atomically
from autograder.lms.answer_sheets import INSTRUCTIONS, LABELS, headings
from autograder.lms.archives import OWN_FILE
from autograder.lms.roster import Student
from autograder.lms.spreadsheets import write_workbook
from autograder.slots import Slot
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import Record, load_variant
from autograder.workflow.course.roster import Roster
from autograder.workflow.intake.submissions import content_digest
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.results.saved import csv_text


def write_sheets(assignment: Assignment, record: Record, workers: Workers) -> list[Path]:
    """Returns the sheets to fill in: none if it is no exam, or the course has no roster now."""
    if not (record.revision.cover.exam and assignment.course.roster_file.is_file()):
        return []
    # Nothing tells which printing of a replaced exam was sat, so the sheet has room for each.
    worth: dict[str, set[Fraction]] = {}
    codes = [*record.variants.values(), *chain(*record.replaced.values())]
    step = partial(_parts, assignment, record.slots)
    for parts in workers.stream(step, codes, "Listing parts", 200):
        for name, points in parts.items():
            worth.setdefault(name, set()).add(points)
    names = sorted(worth, key=lambda name: (int(name.strip(ascii_lowercase)), name))
    own = {} if record.revision.has_versions else record.variants
    known = {student: code for student, code in own.items() if student not in record.replaced}
    rows = partial(_rows, known, Roster(assignment.course).students, headings(names))
    most = [f"{name}: up to {' or '.join(map(trimmed, sorted(worth[name])))}" for name in names]
    with TemporaryDirectory() as scratch:
        workbook = Path(scratch, "blank.xlsx")
        write_workbook(
            workbook, "Answers", rows(), len(LABELS), [*INSTRUCTIONS, "", "Points", *most]
        )
        # Without the mark, Excel takes UTF-8 for Windows text.
        blanks = {".csv": csv_text(rows()).encode("utf-8-sig"), ".xlsx": workbook.read_bytes()}
    return [_place(assignment, suffix, content) for suffix, content in blanks.items()]


def _parts(assignment: Assignment, slots: Mapping[str, Slot], code: str) -> dict[str, Fraction]:
    """The points of each part, as last printed. With a choice of kinds, variants differ in them."""
    return {
        question.name(part): slots.get(question.slot.label, question.slot).worth.of_part(
            part.letter, len(question.parts)
        )
        for question in load_variant(assignment, code).questions
        for part in question.parts
    }


def _rows(
    codes: Mapping[str, str], roster: Sequence[Student], header: list[str]
) -> Iterator[list[str]]:
    yield header
    for student in roster:
        code = codes.get(student.id, "")
        yield [student.id, student.name, code, *[""] * (len(header) - len(LABELS))]


def _place(assignment: Assignment, suffix: str, blank: bytes) -> Path:
    """If the sheet in use is out of date, the new one goes beside it under the next number."""
    folder, written, digest = assignment.folder("sheets"), dict[str, str](), content_digest(blank)
    with suppress(FileNotFoundError, msgspec.DecodeError):
        written = msgspec.json.decode((folder / OWN_FILE).read_bytes(), type=dict[str, str])
    for number in count(1):
        path = folder / f"{assignment.name}-answers{f'-{number}' * (number > 1)}{suffix}"
        now = content_digest(path.read_bytes()) if path.exists() else ""
        if now and digest == written.get(path.name):
            return path
        if now in ("", digest, written.get(path.name)):
            break
    write_atomically(path, blank)
    record = msgspec.json.encode(written | {path.name: digest}, order="sorted")
    write_atomically(folder / OWN_FILE, record)
    return path
