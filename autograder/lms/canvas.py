"""Canvas: the gradebook export, and the names in the archive of submissions."""

import re
from fractions import Fraction
from functools import cached_property

from autograder.errors import InputError
from autograder.lms.exports import Column, Export, has, number
from autograder.lms.identity import Identity, Label, Origin
from autograder.lms.tables import Row, plain

_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
_TOTAL = re.compile(r"(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade)")
_DIGEST = re.compile(r"[0-9a-f]{40}")
_FILE = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[A-Za-z0-9]{5})"
    r"|(?P<name>[^\s_.]*(?:_[^\s\d_.]+)*?)_(?:LATE_|late_)?(?P<user>[1-9]\d{0,19}))"
    r"_(?:(?P<attachment>[1-9]\d{2,19})_(?=.)|(?=(?:text|link)\.html$))"
)
_DATE = re.compile(r"20\d\d_1[0-2][0-3]\d|20\d\d[01]\d[0-3]\d_[12]\d[0-5]\d(?:[0-5]\d)?")


class Gradebook(Export):
    system = "canvas"
    keys = (
        ("sis", ("sisuserid",)),
        ("canvas", ("id",)),
        ("login", ("sisloginid",)),
        ("integration", ("integrationid",)),
    )
    excused = "EX"
    kept = ("EX", "N/A")

    @staticmethod
    def fits(header: list[str]) -> bool:
        start = [plain(heading) for heading in header[:3]]
        named = start[:2] == ["student", "id"] or start == ["lastname", "firstname", "id"]
        return has(header, ("id",), ("sisloginid", "sisuserid")) or (
            named and has(header, ("section",))
        )

    def cell(self, row: Row, position: int | None) -> str:
        text = super().cell(row, position)
        # Canvas guards a name that would be a formula.
        return text[2:-1] if text.startswith('="') and text.endswith('"') else text

    def name(self, row: Row) -> str:
        if (position := self.position("student")) is None:
            return super().name(row)
        family, *others = [part.strip() for part in self.cell(row, position).split(",")]
        return " ".join([*others[:1], family, *others[1:]]).strip()

    def is_student(self, row: Row) -> bool:
        if self.key(row, "sis"):
            return True
        login, name = self.key(row, "login"), self.name(row)
        if row is self._points or (name == "Test Student" and login in ("", *self._digests)):
            return False
        # The test student's name may be translated, but its login is still a digest.
        return bool(login or name or self.key(row, "canvas")) and self._digests != [login]

    @cached_property
    def _digests(self) -> list[str]:
        return list(filter(_DIGEST.fullmatch, (self.key(row, "login") for row in self.table.rows)))

    @cached_property
    def _points(self) -> Row | None:
        return next((r for r in self.table.rows if plain(self.name(r)) == "pointspossible"), None)

    def grade_columns(self) -> list[Column]:
        columns = []
        for position, heading in enumerate(self.table.header.cells):
            points = number(self._points.cells[position]) if self._points else None
            found = _ASSIGNMENT.fullmatch(heading)
            if found and not _TOTAL.search(heading):
                columns.append(Column(position, found[1], points))
            elif points is not None:
                columns.append(Column(position, heading, points))
        return columns

    def identifying_columns(self) -> set[int | None]:
        # The importer wants all the leading columns, through Section.
        section = self.position("section") or 0
        return super().identifying_columns() | set(range(section + 1))

    def new_maximum(self, wanted: Fraction | None, points: Fraction | None) -> Fraction | None:
        return super().new_maximum(wanted, points) if self._points else wanted

    def new_column(self, title: str, out_of: str) -> tuple[int, dict[int, str]]:
        if _TOTAL.search(title):
            raise InputError(f"Canvas takes {title!r} for a total. Give the column another name.")
        header = self.table.header
        totals = (position for position, text in enumerate(header.cells) if _TOTAL.search(text))
        points = {self._points.line: out_of} if self._points else {}
        return next(totals, header.width), {header.line: title, **points}


def label(part: str) -> Label | None:
    if not (found := _FILE.match(part)):
        return None
    name, attachment = found["name"] or "", found["attachment"]
    if name != name.lower() or _DATE.fullmatch(f"{found['user']}_{attachment}"):
        return None
    if found["anonymous"]:
        who = Identity((("canvas-anonymous", found["anonymous"]),))
    else:
        who = Identity((("canvas", found["user"]),), name)
    origin = Origin(
        "canvas",
        (who,),
        order=int(attachment) if attachment else None,
        late=found[0][len(name) :].lower().startswith(("late_", "_late_")),
        feedback=f"{found[0]}feedback.html" if attachment else "",
    )
    return Label(found.end(), origin)
