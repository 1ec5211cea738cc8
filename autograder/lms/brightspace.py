"""Brightspace: the grade export, and the names in a download of submissions."""

import re

from autograder.lms.exports import EMAIL, LOGIN, Column, Export, has, number
from autograder.lms.identity import Identity, Label, Origin, Record
from autograder.lms.tables import Row
from autograder.lms.times import written_time

_COLUMN = re.compile(r"(.*) (Points Grade|Grade Symbol|Text Grade)(?: ?<(.*)>)?", re.I)
_MAXIMUM = re.compile(r"Max ?Points: ?([\d.,]*\d)", re.I)
_NOT_POINTS = {"grade symbol": "symbols", "text grade": "text"}
_ENTRY = re.compile(
    r"(\d{1,20})-\d{1,20} - (.+?) ?- ((?:(?! - ).){0,30}?\d{4}(?:-\d\d-\d\d)?,? "
    r"\d\d?[:._h]?\d\d(?:\s?[AaPp]\.?\s?[Mm]\.?)?)(?= - |$)"
)


class Grades(Export):
    system = "brightspace"
    keys = (("sis", ("orgdefinedid",)), ("login", LOGIN), ("email", EMAIL))

    @staticmethod
    def fits(header: list[str]) -> bool:
        return has(header, ("orgdefinedid",)) or has(header, LOGIN, ("endoflineindicator",))

    def key(self, row: Row, scheme: str) -> str:
        return super().key(row, scheme).removeprefix("#").strip()

    def is_student(self, row: Row) -> bool:
        demo = self.name(row).casefold() in ("zzdemo zzstudent", "demo student")
        return super().is_student(row) and not demo

    def grade_columns(self) -> list[Column]:
        columns = []
        for position, heading in enumerate(self.table.header.cells):
            if found := _COLUMN.fullmatch(heading):
                maximum = _MAXIMUM.search(found[3] or "")
                out_of = number(maximum[1]) if maximum else None
                shows = _NOT_POINTS.get(found[2].lower(), "")
                columns.append(Column(position, found[1], out_of, shows))
        return columns

    def identifying_columns(self) -> set[int | None]:
        return super().identifying_columns() | {self.position("endoflineindicator")}

    def new_column(self, title: str, out_of: str) -> tuple[int, dict[int, str]]:
        header = self.table.header
        maximum = f" <Numeric MaxPoints:{out_of}>" if out_of else ""
        end = self.position("endoflineindicator") or header.width
        return end, {header.line: f"{title} Points Grade{maximum}"}


def read_index(folder: str, name: str, content: bytes) -> Record | None:
    """The page that lists the download. It says nothing that the names do not."""
    start = content[:20_000].replace(b"\0", b"").lower()
    if name == "index.html" and b"<table" in start and re.search(b"submitted|bgcolor", start):
        return Record("brightspace", folder)
    return None


def label(part: str) -> Label | None:
    if not (found := _ENTRY.match(part)):
        return None
    # Some sites put the username or number beside the name.
    pieces = found[2].split(" - ")
    name = max(pieces, key=lambda piece: len(piece.split()))
    aliases = [("alias", piece) for piece in pieces if piece != name and " " not in piece]
    origin = Origin(
        "brightspace",
        (Identity((("brightspace", found[1]), *aliases), name),),
        time=written_time(found[3]),
        feedback=found[0] + ("/" if found[0] == part else " - ") + "feedback.html",
    )
    return Label(found.end(), origin)
