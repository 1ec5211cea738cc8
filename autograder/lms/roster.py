"""The class list, as a learning system exports it or a spreadsheet saves it."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from autograder.errors import InputError
from autograder.files import file_name
from autograder.lms.exports import EMAIL, ID, Export, has
from autograder.lms.identity import Key
from autograder.lms.systems import EXPORTS, export_of, read_export
from autograder.lms.tables import Row, table_bytes

LONGEST_ID = 100


class Student(NamedTuple):
    id: str
    name: str
    email: str
    aliases: tuple[Key, ...] = ()
    """From a system's export these include the id, which tells what kind of identifier it is."""


class _Plain(Export):
    system = "plain"
    keys = (("id", ID), ("email", EMAIL), ("aliases", ("aliases", "alias")))

    @staticmethod
    def fits(header: list[str]) -> bool:
        return has(header, ID)

    def is_student(self, row: Row) -> bool:
        return True


def normal_id(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


class RosterFile(NamedTuple):
    name: str
    """For messages."""
    content: bytes

    @classmethod
    def at(cls, path: Path) -> "RosterFile":
        if not path.is_file():
            raise InputError(f"{path} is missing. Write it with the header id,name,email.")
        return cls(str(path), table_bytes(path))


def read_roster(file: RosterFile) -> list[Student]:
    path = file.name
    if not (export := export_of(*file, (*EXPORTS, _Plain))):
        raise InputError(
            f"{path} has no column named id, and is no learning system's export. "
            "Begin it with the header id,name,email."
        )
    students: list[Student] = []
    # Folders named a1 and A1 are one folder on macOS and Windows.
    seen: dict[str, int] = {}
    for row in export.students():
        where, student = f"{path}, line {row.line}", _student(export, row)
        first_cell = row.cells[0]
        if first_cell.startswith(("# ", "```")) or (
            row.width == 1 < export.table.header.width and " " in first_cell
        ):
            raise InputError(
                f"{where}: {first_cell!r} does not look like a student's row. "
                f"Remove it, or part its columns with {export.table.separator!r}."
            )
        if not student.id:
            raise InputError(f"{where}: the id is empty. Fill it in or remove the row.")
        if len(student.id) > LONGEST_ID or len(file_name(student.id).encode()) > 240:
            raise InputError(f"{where}: the id is too long. The limit is {LONGEST_ID} characters.")
        if not student.id.isprintable():
            raise InputError(f"{where}: the id {student.id!r} has an invisible character.")
        if (first := seen.setdefault(student.id.casefold(), row.line)) != row.line:
            raise InputError(
                f"{path}, lines {first} and {row.line}: both have the id {student.id!r}. "
                "Remove or change one."
            )
        students.append(student)
    if not students:
        raise InputError(f"{path} lists no student. Add a row for each.")
    return students


def roster_without(path: Path, position: int) -> bytes:
    """The file without the row of the student at this place in `read_roster`'s list."""
    export = read_export(path, (*EXPORTS, _Plain))
    assert export
    return export.table.without([export.students()[position]])


def _student(export: Export, row: Row) -> Student:
    identity = export.identity(row)
    keys = {scheme: normal_id(value) for scheme, value in identity.keys}
    if isinstance(export, _Plain):
        typed = [text.rpartition(":") for text in re.split(r"[\s,;|]+", keys.get("aliases", ""))]
        aliases = tuple((scheme.lower() or "alias", value) for scheme, _, value in typed if value)
        return Student(keys.get("id", ""), identity.name, keys.get("email", ""), aliases)
    id_, login = next(iter(keys.values()), ""), keys.get("login", "")
    email = keys.pop("email", login if "@" in login else "")
    return Student(id_, identity.name, email, tuple(keys.items()))
