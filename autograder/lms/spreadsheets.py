"""The cells of a workbook or of CSV, by their places. A bad cell or row spoils no other."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from autograder.errors import InputError
from autograder.files import write_zip
from autograder.lms.tables import decoded_lines, find_header, split_line

LARGEST_UNPACKED = 256 * 2**20
MOST_CELLS = 10_000_000
DATE = (
    "The spreadsheet has made a date or a time of it. Format the cell as text, and type it again."
)

_ALWAYS_UNPACKED, _MOST_SHRINKING = 8 * 2**20, 100
_ARITHMETIC = re.compile(r"=[-+*/^()\d.,% ]+")
_ERROR = re.compile(r"#+|#[^\s#]+[!?]|#N/[AD]|#NV|Err:\d+")
_LITERALS = re.compile(r'"[^"]*"|[\\_*].')
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Value(NamedTuple):
    text: str
    problem: str = ""
    """Why the text cannot be what was typed."""
    is_text: bool = False
    """Whether a workbook stores it as text, which is never converted. CSV does not tell."""


class Line(NamedTuple):
    worksheet: str
    """Empty if there is no choice."""
    number: int
    """As a spreadsheet counts rows."""
    values: list[Value]
    problem: str = ""
    """Why the values may not stand in their columns."""


_EMPTY = Value("")


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _typed(text: str, is_text: bool = False) -> Value:
    if not (text := text.strip().strip("\u200b\ufeff")):
        return _EMPTY
    if _ERROR.fullmatch(text):
        return Value(text, "It is the spreadsheet's error value. Type the value itself.")
    return Value(text, "", is_text)


def bare(text: str) -> str:
    """Without the apostrophe that keeps a cell as text, or the `=` before plain arithmetic."""
    if text.startswith("'") and text.count("'") % 2:
        text = text[1:].strip()
    return text[1:].strip() if _ARITHMETIC.fullmatch(text) else text


def text_lines(content: bytes, is_header: Callable[[Sequence[str]], bool]) -> Iterator[Line]:
    """From the first line that `is_header` accepts, which also tells the separator."""
    lines, _ = decoded_lines(content)
    if not (found := find_header(lines, is_header)):
        return iter(())
    header, separator = found
    return _records(lines, header.line - 1, separator, header.width)


def _records(lines: list[str], at: int, separator: str, width: int) -> Iterator[Line]:
    number = at
    while at < len(lines):
        rest = map(lines.__getitem__, range(at, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        cells, taken, problem = split_line(lines[at], separator), 1, ""
        try:
            cells, taken = next(reader), reader.line_num
        except csv.Error:
            # Going on at the next line keeps an open quote from swallowing other rows.
            problem = "Its quotes do not pair up." * (lines[at].count('"') % 2)
        if len(cells) > width:
            problem = (
                f"It has more cells than the header. A cell with {separator!r} in it, such as "
                f"0{separator}375, needs quotes around it."
            )
        number, at = number + 1, at + taken
        yield Line("", number, list(map(_typed, cells)), problem)


def workbook_lines(content: bytes) -> list[Line]:
    """The rows that hold something, of every worksheet. No formula is worked out."""
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            size = sum(info.file_size for info in archive.infolist())
        limit = min(LARGEST_UNPACKED, max(_ALWAYS_UNPACKED, _MOST_SHRINKING * len(content)))
        if size > limit:
            raise InputError(
                f"It unpacks to more than the limit of {limit // 2**20} MB for a workbook of its "
                "size. Save the answers as CSV."
            )
        with warnings.catch_warnings(action="ignore"):
            return _workbook_lines(content)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise InputError(
            f"It is a workbook that is damaged ({error!r:.100}). Open it and save it again."
        ) from None


def _workbook_lines(content: bytes) -> list[Line]:
    lines, formulas = [], dict[tuple[str, int], dict[int, list[Value]]]()
    for title, number, cells in _rows(content, saved_values=False):
        values = list(map(_value, cells))
        if any(value.text for value in values):
            lines.append(Line(title, number, values))
        for column, cell in enumerate(cells):
            if cell.data_type == "f" and values[column].problem:
                formulas.setdefault((title, number), {})[column] = values
    for title, number, cells in _rows(content, saved_values=True) if formulas else ():
        for column, values in formulas.get((title, number), {}).items():
            if _has_saved_value(cells[column]):
                values[column] = _value(cells[column])
    return lines


def _has_saved_value(cell: Any) -> bool:
    return cell.value is not None or cell.data_type == "str"


def _rows(content: bytes, saved_values: bool) -> Iterator[tuple[str, int, Sequence[Any]]]:
    from openpyxl import load_workbook

    # A few bytes can name a cell far out, and all before it are then filled in.
    left = limit = min(MOST_CELLS, 500_000 + 20 * len(content))
    book = load_workbook(
        io.BytesIO(content), read_only=True, data_only=saved_values, keep_links=False
    )
    with closing(book):
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # The stated size may be wrong.
            for number, cells in enumerate(sheet.iter_rows(), start=1):
                if (left := left - len(cells) - 1) < 0:
                    raise InputError(
                        f"It has more than the limit of {limit:,} cells for a workbook of its "
                        "size. Copy the answers into a new workbook."
                    )
                if cells:
                    yield sheet.title, number, cells


def _value(cell: Any) -> Value:
    if (value := cell.value) is None:
        return _EMPTY
    if cell.data_type == "f":
        formula = value if isinstance(value, str) else "="
        problem = "It is a formula with no saved value. Type the value itself."
        return Value(formula, "" if _ARITHMETIC.fullmatch(formula) else problem)
    if isinstance(value, date | time | timedelta):
        return Value(str(value).removesuffix(" 00:00:00"), DATE)
    if isinstance(value, str | bool):
        return _typed(str(value), is_text=True)
    shown = _LITERALS.sub("", cell.number_format or "")
    if "%" in shown:
        return Value(f"{value * 100:.15g}%")
    if "#,##" in shown and isinstance(value, int) and 1000 <= abs(value) < 10**6:
        return Value(f"{value:,}")  # 1.375, typed where the point parts thousands.
    return Value(str(value) if isinstance(value, int) else f"{value:.15g}")


def workbook_without(content: bytes, lines: Iterable[Line]) -> bytes:
    """With these rows emptied, and each formula that is read by its saved value replaced by it."""
    from openpyxl import load_workbook

    book, saved = load_workbook(io.BytesIO(content), data_only=True), io.BytesIO()
    for sheet in load_workbook(io.BytesIO(content)).worksheets:
        for cell in [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]:
            own = book[sheet.title][cell.coordinate]
            if not (_value(cell).problem and _has_saved_value(own)):
                own.value = cell.value
    for line in lines:
        for cell in book[line.worksheet or book.sheetnames[0]][line.number]:
            cell.value = None
    book.save(saved)
    return saved.getvalue()


def write_workbook(
    path: Path, title: str, rows: Iterable[Sequence[str]], labels: int, notes: Sequence[str]
) -> None:
    """Every cell is text. The header and the first `labels` columns stay in view.

    `notes` go on a second worksheet. The same arguments give the same bytes.
    """
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.writer.excel import ExcelWriter

    book, bold, rows = Workbook(write_only=True), Font(name="Calibri", sz=11, b=True), iter(rows)
    book.properties.creator = "autograder"
    book.properties.created = book.properties.modified = datetime(2000, 1, 1)
    sheet, help_sheet = book.create_sheet(title), book.create_sheet("How to fill it in")

    def text_cell(text: str, is_heading: bool = False) -> Any:
        cell = WriteOnlyCell(sheet, _NOT_XML.sub("", text) or None)
        cell.number_format = "@"
        if text:
            cell.data_type = "s"
        if is_heading:
            cell.font = bold
        return cell

    header, *first = islice(rows, 200)
    for index, column in enumerate(zip(header, *first, strict=True)):
        dimension = sheet.column_dimensions[column_letter(index)]
        dimension.width, dimension.number_format = min(max(12, *map(len, column)) + 2, 40), "@"
    sheet.freeze_panes = f"{column_letter(labels)}2"
    sheet.append([text_cell(heading, True) for heading in header])
    empty = text_cell("")
    for row in chain(first, rows):
        sheet.append([text_cell(text) if text else empty for text in row])
    help_sheet.column_dimensions["A"].width = 110
    for note in notes:
        help_sheet.append([note])
    ExcelWriter(book, ZipFile(packed := io.BytesIO(), "w")).save()
    with ZipFile(packed) as archive:
        write_zip(path, ((name, archive.read(name)) for name in sorted(archive.namelist())))
