"""Moodle: the gradebook export, the offline worksheet, and the folders of submissions."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.lms.exports import EMAIL, FAMILY, GIVEN, ID, LOGIN, Column, Export, has, number
from autograder.lms.identity import Identity, Label, Origin, Record, name_words
from autograder.lms.tables import Table, plain, read_table
from autograder.lms.times import written_time

_ID_NUMBER = ("idnumber", "idnummer", "numérodidentification", "númerodeid", "matrikelnummer")
_LAST_MODIFIED = ("lastmodified", "zuletztgeändert", "dernièremodification")
_GROUP = ("group", "gruppe", "groupe", "grupo", "groep", "grupp")
_BRACKETED = re.compile(r"(.+) \(([^()]+)\)")
_TOTAL = re.compile(r"(?:^| )total$|gesamt$|^summe |^total d", re.I)
_NOT_POINTS = {"percentage": "percentages", "letter": "letters", "feedback": "feedback"}
_FOLDER = re.compile(r"(.+?)(?:_(\d{1,20}))?_assignsubmission_[a-z]+(?=_|$)")


class Gradebook(Export):
    """Also the list of participants, which has no grades."""

    system = "moodle"
    keys = (("sis", _ID_NUMBER), ("login", LOGIN), ("email", EMAIL))

    @staticmethod
    def fits(header: list[str]) -> bool:
        return has(header, GIVEN, FAMILY, _ID_NUMBER + EMAIL) and not has(header, ID)

    def grade_columns(self) -> list[Column]:
        columns = []
        for position, heading in enumerate(self.table.header.cells):
            found = _BRACKETED.fullmatch(heading)
            if found and not _TOTAL.search(found[1]) and position not in self.name_columns:
                shows = _NOT_POINTS.get(plain(found[2]), "")
                if any(row.cells[position].endswith("%") for row in self.table.rows):
                    shows = shows or "percentages"
                columns.append(Column(position, found[1], shows=shows))
        return columns

    def identifying_columns(self) -> set[int | None]:
        # By the time of the download, Moodle refuses to overwrite a grade that has changed since.
        cells = enumerate(self.table.rows[0].cells)
        times = {position for position, cell in cells if re.fullmatch(r"\d{10}", cell)}
        return super().identifying_columns() | times

    def new_maximum(self, wanted: Fraction | None, points: Fraction | None) -> Fraction | None:
        # A file cannot set it, and Moodle makes every new item out of 100.
        return wanted or Fraction(100)

    def new_column(self, title: str, out_of: str) -> tuple[int, dict[int, str]]:
        # The heading becomes the new item's name, and only a dash stands for no grade.
        blanks = {row.line: "-" for row in self.table.rows}
        return self.table.header.width, {self.table.header.line: title, **blanks}


class Worksheet(Export):
    """Its headings are in the teacher's language, so columns are found by their places."""

    system = "moodle"
    keys = Gradebook.keys

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.grade, self.submitted = _grade_positions(table.header.cells) or (0, None)
        if self.key_columns["email"] is None and table.rows:
            cells = table.rows[0].cells[: self.grade]
            self.key_columns["email"] = next((i for i, c in enumerate(cells) if "@" in c), None)
        anonymous = self.grade <= 2 or 1 in (self.position("status"), *self.key_columns.values())
        self.name_columns = [] if anonymous else [1]

    @staticmethod
    def fits(header: list[str]) -> bool:
        return _grade_positions(header) is not None

    def grade_columns(self) -> list[Column]:
        maxima = [number(row.cells[self.grade + 1]) for row in self.table.rows[:1]]
        title = self.table.header.cells[self.grade]
        return [Column(self.grade, title, m, "a scale" if m is None else "") for m in maxima]

    def identifying_columns(self) -> set[int | None]:
        # It has no other grades, and Moodle skips a row that has changed since the download.
        return set(range(self.table.header.width))


def _grade_positions(header: list[str]) -> tuple[int, int | None] | None:
    """Of `Grade` and `Last modified (submission)`: `Last modified (grade)` points to both."""
    headings: dict[str, int] = {}
    starts: dict[str, int] = {}
    for position, heading in enumerate(header[2:], start=2):
        if found := _BRACKETED.fullmatch(heading):
            grade, submitted = headings.get(plain(found[2])), starts.get(found[1])
            if grade and (submitted or plain(found[1]) in _LAST_MODIFIED):
                return grade, submitted
            starts[found[1]] = position
        headings[plain(heading)] = position
    return None


def read_worksheet(folder: str, name: str, content: bytes) -> Record | None:
    if not name.lower().endswith((".csv", ".tsv", ".txt")) or b"(" not in content[:2000]:
        return None
    try:
        table = read_table(name, content, Worksheet.fits)
        return _record(folder, Worksheet(table)) if table else None
    except InputError:
        return None


def _record(folder: str, sheet: Worksheet) -> Record:
    record = Record("moodle", folder)
    status, group = sheet.position("status"), sheet.position(*_GROUP)
    for row in sheet.table.rows:
        if participant := re.search(r"(?<!\d)\d+$", row.cells[0]):
            record.entries[participant[0]] = Origin(
                "moodle",
                (sheet.identity(row),),
                time=written_time(sheet.cell(row, sheet.submitted)),
                late=True if re.search(r"\blate\b", sheet.cell(row, status)) else None,
            )
            if team := _squeezed(sheet.cell(row, group)):
                record.groups.setdefault(team, []).append(participant[0])
    return record


class Folders:
    def __init__(self, records: Iterable[Record]) -> None:
        self._participants: dict[str, Origin] = {}
        self._groups: dict[str, list[str]] = {}
        self._names: defaultdict[str, set[str]] = defaultdict(set)
        for record in records:
            self._groups |= record.groups
            for participant, entry in record.entries.items():
                known = self._participants.get(participant, entry)
                first = min(filter(None, (entry.time, known.first_time)), default=None)
                last = max(entry, known, key=_last_modified)
                self._participants[participant] = replace(last, first_time=first)
                self._names[participant].add(entry.who[0].name)

    def label(self, part: str) -> Label | None:
        if "_assignsubmission_" not in part or not (found := _FOLDER.match(part)):
            return None
        name, participant = found[1], found[2] or ""
        entries = self._entries(name, participant)
        unlisted = Identity((("moodle-participant", participant),) if participant else (), name)
        # The importer would take a group's number for that of some participant.
        is_group = _squeezed(name) in self._groups or (
            participant in self._participants and not entries
        )
        # It wants the closing underscore before Moodle 4.1, and accepts it since.
        feedback = f"{name.replace('_', ' ')}_{participant}_assignsubmission_file_/feedback.html"
        origin = Origin(
            "moodle",
            tuple(e.who[0] if any(e.who[0]) else unlisted for e in entries) or (unlisted,),
            time=entries[0].time if entries else None,
            late=entries[0].late if entries else None,
            feedback=feedback if participant and not is_group else "",
            first_time=entries[0].first_time if entries else None,
        )
        return Label(found.end(), origin)

    def _entries(self, name: str, participant: str) -> list[Origin]:
        if members := self._groups.get(_squeezed(name)):
            return [self._participants[member] for member in members]
        if not (entry := self._participants.get(participant)):
            return []
        # A group's folder bears the group's number, which may be a participant's too.
        names = map(name_words, self._names[participant])
        return [entry] * any(all(word in _squeezed(name) for word in words) for words in names)


def _last_modified(entry: Origin) -> datetime:
    return entry.time or datetime.min


def _squeezed(name: str) -> str:
    return "".join(name_words(name))
