"""The answer sheet: a row for each student, and for each part what they wrote and its points."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import TypeVar

from msgspec import Struct

from autograder.errors import InputError
from autograder.lms.exports import ID, NAME
from autograder.lms.spreadsheets import (
    Line,
    bare,
    column_letter,
    text_lines,
    workbook_lines,
    workbook_without,
)
from autograder.lms.tables import plain, read_table
from autograder.slots import Worth

LABELS = ("id", "name", "version")
POINTS = " points"
ERASED = "(empty)"
"""What is typed into a cell to take back what an earlier sheet had in it."""
NO_HEADER = (
    "It is no answer sheet: no row has the headings id and q1 or q1a. "
    "Copy the header from the sheet that `generate` wrote."
)
INSTRUCTIONS = (
    "version: the code that is printed on every page of the exam. A letter alone is not enough.",
    "q1a: what the student wrote, as they wrote it, such as 3/8, True or A, C, B.",
    "Type a dash (-) where the student gave no answer. An empty cell means not entered yet.",
    "q1a points: only to mark a part yourself. Points win over the answer beside them.",
    "Written answers and code need points. Leave the row of an absent student empty.",
    "Keep the cells formatted as text, or 3/8 becomes a date. Paste values only.",
    "If several people type, give each copy a name of its own.",
    "To correct a cell, change it and hand the file in again under the same name.",
    "Emptying a cell takes nothing back. To erase what was in it, type (empty).",
)

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_LABELS = {
    **dict.fromkeys(ID, "id"),
    **dict.fromkeys(NAME, "name"),
    **dict.fromkeys(("version", "versioncode", "variant", "variantcode", "code"), "version"),
}
_PART = re.compile(r"(q\d{1,4}[a-z]??)(?:(points?|pts|score|marks?)|answer)?")
_REMARK = re.compile(r"q\d+[a-z]?(?:note|comment|remark)s?")

T = TypeVar("T")
_DECIMAL = re.compile(r"(-?\d+)?(?:[.,](\d+))?")
_TRUTHS = dict.fromkeys(("wahr", "vrai"), "true") | dict.fromkeys(("falsch", "faux"), "false")


class Cell(Struct, frozen=True, gc=False, array_like=True):
    heading: str
    """One of `LABELS`, or as in `q3a` and `q3a points`."""
    where: str
    text: str
    problem: str = ""
    is_text: bool = False
    """Whether a workbook stores it as text, which is never converted."""
    out_of: tuple[Worth, ...] = ()
    """For points: what their question may have been worth when they were typed."""

    @property
    def plain(self) -> str:
        """Its text in a form that saving does not change, as it does 0.250 to 0,25."""
        text = bare(self.text).casefold()
        if number := _DECIMAL.fullmatch(text):
            return f"{number[1] or 0}.{(number[2] or '').rstrip('0')}"
        return _TRUTHS.get(text, text)

    @property
    def question(self) -> int:
        """The number in its heading, or 0."""
        part = _PART.fullmatch(self.heading.removesuffix(POINTS))
        return int(part[1].strip(ascii_lowercase)) if part else 0

    def __str__(self) -> str:
        return f"{self.where} ({self.heading}) holds {self.text[:80]!r}"


class Layout(Struct, frozen=True, gc=False, array_like=True):
    place: str
    """The file and, if it has several with answers, the worksheet."""
    columns: dict[str, str]
    """The letter of each heading."""

    def where(self, heading: str, row: int) -> str:
        column = self.columns.get(heading)
        return f"{self.place}, cell {column}{row}" if column else f"{self.place}, row {row}"


class SheetRow(Struct, gc=False, array_like=True):
    number: int
    labels: dict[str, Cell]
    cells: list[Cell]
    """Those with an answer or points in them."""
    problem: str = ""


Tables = list[tuple[Layout, list[SheetRow]]]


def headings(parts: Iterable[str]) -> list[str]:
    return [*LABELS, *[part + suffix for part in parts for suffix in ("", POINTS)]]


@lru_cache(maxsize=4096)
def _heading(text: str) -> str:
    """Empty for a column of the assistants' own. A misspelt part stays, so that it is noticed."""
    if (word := plain(text[:100])) in _LABELS:
        return _LABELS[word]
    if part := _PART.fullmatch(word):
        return part[1] + POINTS * bool(part[2])
    return text.strip() if re.match(r"q\d", word) and not _REMARK.fullmatch(word) else ""


def _is_header(texts: Sequence[str]) -> bool:
    found = set(map(_heading, texts))
    is_grades = "in_review" in texts  # Our grades.csv has scores under the same headings.
    has_parts = any(_PART.fullmatch(plain(heading)) for heading in found)
    return has_parts and not is_grades and not found.isdisjoint({"id", "version"})


def may_be_sheet(name: str, content: bytes) -> bool:
    """Quick for a workbook, which is not opened."""
    if content.startswith(b"PK"):
        return True
    return name.lower().endswith(_TEXT_SUFFIXES) and any(text_lines(content, _is_header))


def read_answer_sheet(name: str, content: bytes) -> Tables:
    """The rows under each header. `name` is for messages."""
    lines = workbook_lines(content) if content[:2] == b"PK" else text_lines(content, _is_header)
    tables: list[tuple[Line, list[Line]]] = []
    for line in lines:
        texts = [value.text for value in line.values]
        if not {"id", "version"}.isdisjoint(map(_heading, texts)) and _is_header(texts):
            tables.append((line, []))
        elif tables and tables[-1][0].worksheet == line.worksheet and any(texts):
            tables[-1][1].append(line)
    if not tables:
        raise InputError(NO_HEADER)
    several = len({header.worksheet for header, _ in tables}) > 1
    return [
        _table(f"{name}, worksheet {header.worksheet}" if several else name, header, rows)
        for header, rows in tables
    ]


def without(name: str, content: bytes, is_own: Callable[[str, str], bool]) -> bytes | None:
    """The sheet without the rows whose id and version `is_own` accepts; None if there are none."""

    def own_rows(rows: Iterable[tuple[T, Sequence[str]]]) -> Iterator[T]:
        columns: list[str] = []
        for row, texts in rows:
            cells = dict(zip(columns, map(bare, texts), strict=False))
            if _is_header(texts):
                columns = list(map(_heading, texts))
            elif cells and is_own(cells.get("id", ""), cells.get("version", "")):
                yield row

    if content[:2] != b"PK":
        if not (table := read_table(name, content, _is_header)):
            return None
        own = list(own_rows((row, row.cells) for row in (table.header, *table.rows)))
        return table.without(own) if own else None
    lines = list(
        own_rows((line, [v.text for v in line.values]) for line in workbook_lines(content))
    )
    return workbook_without(content, lines) if lines else None


def _table(place: str, header: Line, lines: Sequence[Line]) -> tuple[Layout, list[SheetRow]]:
    columns = {
        index: (heading, column_letter(index))
        for index, value in enumerate(header.values)
        if (heading := _heading(value.text))
    }
    layout = Layout(place, dict(columns.values()))
    return layout, [_row(place, columns, line) for line in lines]


def _row(place: str, columns: Mapping[int, tuple[str, str]], line: Line) -> SheetRow:
    row = SheetRow(line.number, {}, [])
    for index, (text, problem, is_text) in enumerate(line.values):
        if text and index in columns:
            heading, letter = columns[index]
            cell = Cell(heading, f"{place}, cell {letter}{line.number}", text, problem, is_text)
            if heading not in LABELS:
                row.cells.append(cell)
            elif (first := row.labels.setdefault(heading, cell)).text != text and heading != "name":
                row.problem = f"{first}, but {cell}. Keep one such column."
    if line.problem:
        span = f"cells A{line.number} to {column_letter(len(line.values) - 1)}{line.number}"
        row.problem = f"{place}, row {line.number} ({span}): {line.problem}"
    return row
