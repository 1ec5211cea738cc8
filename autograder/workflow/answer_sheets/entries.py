"""The rows of all the sheets that are held, sorted by student."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from autograder.errors import InputError
from autograder.lms.answer_sheets import Cell, Layout, SheetRow, Tables, read_answer_sheet
from autograder.lms.roster import normal_id
from autograder.workflow.answer_sheets.labels import Labels
from autograder.workflow.answer_sheets.order import turns
from autograder.workflow.folder.cache import digest, recall, remember
from autograder.workflow.folder.course import Assignment
from autograder.workflow.marking.matching import Unmatched
from autograder.workflow.marking.submissions import Submission, content_of


@dataclass(eq=False)
class Sheet:
    file: Submission
    turn: int
    filled: set[tuple[str, str]] = field(default_factory=set)
    """The student and the heading of each cell that has something in it."""
    strays: list["Entry"] = field(default_factory=list)
    """The rows that are nobody's."""
    rows: list["Entry"] = field(default_factory=list)
    refusal: str = ""
    corrected_by: list["Sheet"] = field(default_factory=list)
    """The later sheets of its name."""
    revised_by: list["Sheet"] = field(default_factory=list)
    """Those of them that fill in most of its cells again, and so are no colleague's copy."""

    @cached_property
    def contents(self) -> set[tuple[tuple[str, str], ...]]:
        """Of its rows that have answers or points."""
        return {entry.content for entry in self.rows if entry.row.cells}


class Entry(NamedTuple):
    sheet: Sheet
    layout: Layout
    row: SheetRow
    cells: list[Cell]
    """What assistants typed: answers and points and, with versions, the code."""
    problem: str

    @property
    def content(self) -> tuple[tuple[str, str], ...]:
        return tuple([(cell.heading, cell.text) for cell in self.cells])


def _has_name_of(one: Submission, other: Submission) -> bool:
    """Folders count only as far as both were handed in with them."""
    paths = [reversed(normal_id(file.name).casefold().split("/")) for file in (one, other)]
    return all(ours == theirs for ours, theirs in zip(*paths, strict=False))


def _tables(assignment: Assignment, file: Submission) -> Tables:
    path = assignment.cache(f"sheets/{digest(file.name, file.digest)}.json")
    if (tables := recall(path, Tables)) is None:
        tables = read_answer_sheet(file.name, content_of(assignment.course, file))
        remember(path, tables)
    return tables


class Entries:
    def __init__(
        self, assignment: Assignment, files: Sequence[tuple[Submission, list[str]]], labels: Labels
    ) -> None:
        """Beside each file, the only students whose rows count, or none for all."""
        self.labels, self.of = labels, defaultdict[str, list[Entry]](list)
        order = turns(assignment, [file for file, _ in files])
        sheets = []
        for turn, (file, only) in sorted(zip(order, files, strict=True), key=lambda pair: pair[0]):
            sheets.append(sheet := Sheet(file, turn))
            try:
                self._add(sheet, _tables(assignment, file), only)
            except InputError as error:
                sheet.refusal = str(error)
        for sheet in sheets:
            later = [s for s in sheets if s.turn > sheet.turn and not s.refusal]
            sheet.corrected_by = [s for s in later if _has_name_of(s.file, sheet.file)]
            sheet.revised_by = [
                s
                for s in sheet.corrected_by
                if 2 * len(sheet.filled & s.filled) > len(sheet.filled)
            ]
        self.unmatched = [
            Unmatched(sheet.file.name, reason, sheet.file.stored, sheet.file.id)
            for sheet in sheets
            for reason in _messages(sheet)
        ]

    def _add(self, sheet: Sheet, tables: Tables, only: Sequence[str]) -> None:
        rows = [(layout, row) for layout, own in tables for row in own]
        versions = [row.labels["version"] for _, row in rows if "version" in row.labels]
        if not any(self.labels.code(cell).variant for cell in versions):
            for cell in versions:
                if (code := self.labels.code(cell)).elsewhere:
                    raise InputError(f"{cell}. {code.problem} The sheet is not for this exam.")
        for layout, row in rows:
            version = row.labels.get("version")
            is_used = row.cells or (version and self.labels.has_versions)
            cells = [*row.cells, *filter(None, [version])] if is_used else []
            student, problem = self.labels.student(layout, row)
            problem = row.problem if student and row.problem else f"{row.problem} {problem}".strip()
            entry = Entry(sheet, layout, row, cells, problem if cells or row.problem else "")
            if only and student not in only:
                continue
            if student:
                self.of[student].append(entry)
                sheet.rows.append(entry)
                sheet.filled.update((student, cell.heading) for cell in row.cells)
            elif entry.problem:
                sheet.strays.append(entry)


def _likenesses(entry: Entry) -> set[object]:
    """By any of these, a row is known again after its id was corrected."""
    labels = {(c.heading, c.text) for c in entry.row.labels.values() if c.heading != "version"}
    return {entry.content, *labels}


def _messages(sheet: Sheet) -> list[str]:
    if sheet.refusal:
        return [] if sheet.corrected_by else [sheet.refusal]
    if sheet.revised_by or not sheet.strays:
        return []
    again = {
        likeness
        for later in sheet.corrected_by
        for entry in (*later.rows, *later.strays)
        if entry.cells
        for likeness in _likenesses(entry)
    }
    return [entry.problem for entry in sheet.strays if again.isdisjoint(_likenesses(entry))]
