"""What every system's table of students has: people in rows, and perhaps grades in columns."""

import re
from fractions import Fraction
from typing import ClassVar, NamedTuple

from autograder.errors import InputError
from autograder.lms.identity import Identity
from autograder.lms.tables import Row, Table, misfit, plain

GIVEN = ("firstname", "givenname", "vorname", "prénom", "nombre", "voornaam", "förnamn")
FAMILY = (
    *("lastname", "surname", "familyname", "nachname", "nom", "nomdefamille"),
    *("apellidos", "achternaam", "efternamn"),
)
EMAIL = (
    *("email", "emailaddress", "emailadresse", "adressedecourriel", "direccióndecorreo"),
    *("emailadres", "epostadress"),
)
LOGIN = (
    *("username", "anmeldename", "benutzername", "nomdutilisateur", "nombredeusuario"),
    *("gebruikersnaam", "användarnamn"),
)
ID = ("id", "studentid")
NAME = ("name", "fullname", "studentname")

_STAFF = {"instructor", "teacher", "ta", "teachingassistant", "reader", "grader"}
_NUMBER = re.compile(r"(-?\d{1,3}(?:[.,\s']\d{3}){1,3}(?=[.,])|-?\d{1,12})(?:[.,](\d{1,20}))?")


class Column(NamedTuple):
    position: int
    title: str
    """The heading without the system's decorations."""
    out_of: Fraction | None = None
    shows: str = ""
    """What it holds, if that is not points."""


class Export:
    system: ClassVar[str]
    keys: ClassVar[tuple[tuple[str, tuple[str, ...]], ...]]
    """The headings of each scheme. The first that a row fills in is its id."""
    excused: ClassVar[str] = ""
    kept: ClassVar[tuple[str, ...]] = ()
    """Cells that no score replaces."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.headings = [plain(heading) for heading in table.header.cells]
        self.key_columns = {scheme: self.position(*names) for scheme, names in self.keys}
        self.name_columns = [self.position(*GIVEN), self.position(*FAMILY)]
        if (whole := self.position(*NAME)) is not None and None in self.name_columns:
            self.name_columns = [whole]
        self._role = self.position("role")

    @staticmethod
    def fits(header: list[str]) -> bool:
        raise NotImplementedError

    def position(self, *headings: str) -> int | None:
        return next((self.headings.index(h) for h in headings if h in self.headings), None)

    def cell(self, row: Row, position: int | None) -> str:
        text = "" if position is None else row.cells[position]
        if "\n" in text or "\r" in text:
            raise misfit(self.table.name, row.line, self.table.separator)
        return text

    def key(self, row: Row, scheme: str) -> str:
        return self.cell(row, self.key_columns[scheme])

    def name(self, row: Row) -> str:
        return " ".join(word for at in self.name_columns for word in self.cell(row, at).split())

    def identity(self, row: Row) -> Identity:
        keys = [(scheme, value) for scheme, _ in self.keys if (value := self.key(row, scheme))]
        return Identity(tuple(keys), self.name(row))

    def is_student(self, row: Row) -> bool:
        return self._role is None or plain(row.cells[self._role]) not in _STAFF

    def students(self) -> list[Row]:
        return [row for row in self.table.rows if self.is_student(row)]

    def grade_columns(self) -> list[Column]:
        return []

    def identifying_columns(self) -> set[int | None]:
        """The positions of those that an upload needs beside a grade column."""
        return {*self.name_columns, *self.key_columns.values()}

    def new_maximum(self, wanted: Fraction | None, points: Fraction | None) -> Fraction | None:
        """What a new column is out of, given the assignment's points. None if nothing says."""
        return wanted or points

    def new_column(self, title: str, out_of: str) -> tuple[int, dict[int, str]]:
        """Where a new grade column goes, and its cells before any grade is in it, by line."""
        raise InputError(
            f"{self.table.name} has no grade column, and {self.system.title()} cannot make one "
            f"from a file. Create {title!r} there and download the grades again."
        )


def has(header: list[str], *wanted: tuple[str, ...]) -> bool:
    """Whether there is a heading from each of these."""
    headings = {plain(heading) for heading in header}
    return not any(headings.isdisjoint(names) for names in wanted)


def number(text: str) -> Fraction | None:
    """With a decimal point or comma, whichever comes last."""
    if not (found := _NUMBER.fullmatch(text)):
        return None
    decimals = found[2] or ""
    return Fraction(int(re.sub(r"[^\d-]", "", found[1]) + decimals), 10 ** len(decimals))
