"""Delimited text as systems and spreadsheets save it, read, and changed one cell at a time."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import NamedTuple

from autograder.errors import InputError

LARGEST_TABLE = 32 * 2**20

_SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LAST_HEADER_LINE = 50
_MARKS = {
    codecs.BOM_UTF8: "utf_8",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
}


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Trimmed, and as many as the header has."""
    last_line: int
    width: int
    """How many cells were written."""


@dataclass(frozen=True)
class Table:
    name: str
    header: Row
    rows: list[Row]
    separator: str
    _lines: list[str]
    _mark: bytes
    _encoding: str

    def with_cells(
        self,
        column: int,
        cells: Mapping[int, str],
        *,
        insert: bool = False,
        drop: Collection[int] = (),
    ) -> bytes:
        """The file with these cells, given by their rows' lines, and every other byte as it was.

        The columns to `drop` are given by their positions before any is inserted.
        """
        dropped = {at + 1 if insert and at >= column else at for at in drop}
        lines = self._lines.copy()
        separator = re.escape(self.separator)
        field = re.compile(rf'{separator}((?: *"[^"]*(?:""[^"]*)*")?[^{separator}]*)')
        for row in (self.header, *self.rows):
            if row.line not in cells and not insert and not dropped:
                continue
            span = slice(row.line - 1, row.last_line)
            written = "".join(lines[span])
            body = written.rstrip("\r\n")
            fields = field.findall(self.separator + body)
            fields += [""] * (column + (not insert) - len(fields))
            if insert:
                quoted = all(text.startswith('"') for text in fields)
                fields.insert(column, self._field(cells.get(row.line, ""), quoted))
            elif row.line in cells:
                fields[column] = self._field(cells[row.line], fields[column].startswith('"'))
            fields = [text for at, text in enumerate(fields) if at not in dropped]
            changed = self.separator.join(fields) + written[len(body) :]
            lines[span] = [changed] + [""] * (row.last_line - row.line)
        try:
            return self._mark + "".join(lines).encode(self._encoding)
        except UnicodeEncodeError as error:
            raise InputError(
                f"{self.name} has an encoding that cannot hold {error.object[error.start]!r}. "
                "Save it as CSV UTF-8."
            ) from None

    def without(self, rows: Collection[Row]) -> bytes:
        gone = {line for row in rows for line in range(row.line, row.last_line + 1)}
        kept = [text for line, text in enumerate(self._lines, start=1) if line not in gone]
        return self._mark + "".join(kept).encode(self._encoding)

    def _field(self, text: str, quoted: bool) -> str:
        if quoted or any(character in text for character in f'{self.separator}"\r\n'):
            return '"' + text.replace('"', '""') + '"'
        return text


def plain(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", heading.casefold())


def table_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_TABLE:
            raise InputError(f"{path} is larger than the limit of {LARGEST_TABLE // 2**20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_table(name: str, content: bytes, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The rows under the first line that `is_header` accepts, or None if it accepts none.

    Empty rows and repeats of the header are left out. `name` is for messages.
    """
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{name} is a workbook or a zip, not text. Save it as CSV UTF-8.")
    lines, encoding = decoded_lines(content)
    if not encoding:
        raise InputError(f"{name} is not text. Save it as CSV UTF-8.")
    if not (found := find_header(lines, is_header)):
        return None
    header, separator = found
    mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
    rows = list(_rows(name, lines, header, separator))
    return Table(name, header, rows, separator, lines, mark, _MARKS.get(mark, encoding))


def decoded_lines(content: bytes) -> tuple[list[str], str]:
    """The lines and their encoding. Both are empty if it is not text."""
    from charset_normalizer import from_bytes

    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=inf)
    # Their own ranking would take some good UTF-8 for Windows text.
    text = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if text is None:
        return [], ""
    return io.StringIO(str(text), newline="").readlines(), text.encoding


def find_header(lines: list[str], is_header: Callable[[list[str]], bool]) -> tuple[Row, str] | None:
    """The first line that `is_header` accepts, and the separator with which it does."""
    for number, line in enumerate(lines[:_LAST_HEADER_LINE], start=1):
        for separator in _SEPARATORS:
            if is_header(cells := split_line(line, separator)):
                return Row(number, cells, number, len(cells)), separator
    return None


def split_line(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def misfit(name: str, line: int, separator: str) -> InputError:
    return InputError(
        f"{name}, line {line}: the row does not fit the header. Check its quotes: "
        f"a name with {separator!r} in it needs a pair."
    )


def _rows(name: str, lines: list[str], header: Row, separator: str) -> Iterator[Row]:
    csv.field_size_limit(LARGEST_TABLE)  # Moodle's worksheet holds whatever students typed.
    reader = csv.reader(lines[header.line :], delimiter=separator, skipinitialspace=True)
    last = header.line
    try:
        for written in reader:
            line, last = last + 1, header.line + reader.line_num
            cells = [cell.strip() for cell in written]
            unclosed = last > line and "".join(lines[line - 1 : last]).count('"') % 2
            if unclosed or any(cells[header.width :]):
                raise misfit(name, line, separator)
            cells = cells[: header.width] + [""] * (header.width - len(cells))
            if any(cells) and cells != header.cells:
                yield Row(line, cells, last, len(written))
    except csv.Error as error:
        raise InputError(f"{name}, line {last + 1}: {error}. Check its quotes.") from None
