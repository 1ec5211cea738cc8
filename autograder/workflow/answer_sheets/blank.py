"""Writing an exam's empty answer sheets, but never over one that someone has typed into."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import count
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
from autograder.question import Release
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.record import load_variant
from autograder.workflow.marking.results import csv_text
from autograder.workflow.marking.submissions import content_digest
from autograder.workflow.parallel.workers import Workers


def write_sheets(assignment: Assignment, release: Release, workers: Workers) -> list[Path]:
    """Returns the sheets to fill in: none if it is no exam, or the course has no roster now."""
    if not (release.cover.exam and (assignment.course.root / "roster.csv").is_file()):
        return []
    worth: dict[str, set[Fraction]] = {}
    codes = list(release.variants.values())
    for parts in workers.stream(partial(_parts, assignment), codes, "Listing parts", 200):
        for name, (number, among) in parts.items():
            worth.setdefault(name, set()).add(release.slots[number].points / among)
    names = sorted(worth, key=lambda name: (int(name.strip(ascii_lowercase)), name))
    # Once work has come in, a replaced exam may have been sat in either printing.
    is_unclear = release.former and any(assignment.folder("submissions").glob("*"))
    known = {} if release.has_versions or is_unclear else release.variants
    rows = partial(_rows, known, assignment.course.roster(), headings(names))
    most = [f"{name}: up to {' or '.join(map(trimmed, sorted(worth[name])))}" for name in names]
    with TemporaryDirectory() as scratch:
        workbook = Path(scratch, "blank.xlsx")
        write_workbook(
            workbook, "Answers", rows(), len(LABELS), [*INSTRUCTIONS, "", "Points", *most]
        )
        # Without the mark, Excel takes UTF-8 for Windows text.
        blanks = {".csv": csv_text(rows()).encode("utf-8-sig"), ".xlsx": workbook.read_bytes()}
    return [_place(assignment, suffix, content) for suffix, content in blanks.items()]


def _parts(assignment: Assignment, code: str) -> dict[str, tuple[int, int]]:
    """Each part's question, and how many parts that has. With a choice of kinds they vary."""
    questions = enumerate(load_variant(assignment, code).questions)
    return {q.name(part): (number, len(q.parts)) for number, q in questions for part in q.parts}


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
