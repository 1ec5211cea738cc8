"""The class list, as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from autograder.errors import InputError
from autograder.files import file_name

LARGEST_ROSTER = 32 * 2**20
LONGEST_ID = 100

_HEADINGS = {
    "id": ("id", "studentid"),
    "name": ("name", "fullname", "studentname"),
    "email": ("email", "emailaddress"),
}


class Student(NamedTuple):
    id: str
    name: str
    email: str


def normal_id(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def read_roster(path: Path) -> list[Student]:
    if not path.is_file():
        raise InputError(f"{path} is missing. Write it with the header id,name,email.")
    if path.stat().st_size > LARGEST_ROSTER:
        raise InputError(f"{path} is larger than the limit of {LARGEST_ROSTER // 2**20} MB.")
    students: list[Student] = []
    # Folders named a1 and A1 are one folder on macOS and Windows.
    seen: dict[str, int] = {}
    for line, student in _rows(path):
        where = f"{path}, line {line}"
        if not student.id:
            raise InputError(f"{where}: the id is empty. Fill it in or remove the row.")
        if len(student.id) > LONGEST_ID or len(file_name(student.id).encode()) > 240:
            raise InputError(f"{where}: the id is too long. The limit is {LONGEST_ID} characters.")
        if not student.id.isprintable():
            raise InputError(f"{where}: the id {student.id!r} has an invisible character.")
        if (first := seen.setdefault(student.id.casefold(), line)) != line:
            raise InputError(
                f"{path}, lines {first} and {line}: both have the id {student.id!r}. "
                "Remove or change one."
            )
        students.append(student)
    if not students:
        raise InputError(f"{path} lists no student. Add a row for each.")
    return students


def _rows(path: Path) -> Iterator[tuple[int, Student]]:
    text = from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if text is None:
        raise InputError(f"{path} is not text. Save it as CSV UTF-8.")
    lines = io.StringIO(str(text), newline=None).readlines()
    start, separator, headings = _header(path, lines)
    columns = [
        next((headings.index(h) for h in names if h in headings), -1)
        for names in _HEADINGS.values()
    ]
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells, line = dict(enumerate(cell.strip() for cell in row)), start + reader.line_num
            if not any(cells.values()) or _plain(row) == headings:
                continue
            if any(cell.strip() for cell in row[len(headings) :]) or any(
                "\n" in cells.get(c, "") for c in columns
            ):
                raise InputError(
                    f"{path}, line {line}: the row does not fit the header. Check its quotes: "
                    f"a name with {separator!r} in it needs a pair."
                )
            if cells[0].startswith("# ") or (len(row) == 1 < len(headings) and " " in cells[0]):
                raise InputError(
                    f"{path}, line {line}: {cells[0]!r} does not look like a student's row. "
                    f"Remove it, or part its columns with {separator!r}."
                )
            id_, name, email = [cells.get(column, "") for column in columns]
            yield line, Student(normal_id(id_), name, email)
    except csv.Error as error:
        raise InputError(f"{path}, line {start + reader.line_num}: {error}.") from None


def _plain(row: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.casefold()) for cell in row]


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The first line with an id column: its number, its separator and its headings."""
    for number, line in enumerate(lines[:50], start=1):
        for separator in ",;\t|":
            row = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
            if not set(_HEADINGS["id"]).isdisjoint(headings := _plain(row)):
                return number, separator, headings
    raise InputError(f"{path} has no column named id. Begin it with the header id,name,email.")
