"""Blackboard Learn: the Grade Center's download, and the attempts with their receipts."""

import re
from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction

from autograder.lms.exports import EMAIL, FAMILY, GIVEN, LOGIN, Column, Export, has, number
from autograder.lms.identity import Identity, Label, Origin, Record
from autograder.lms.tables import Row, plain
from autograder.lms.times import written_time

_COLUMN = re.compile(r"(.*?)(?: \[[^\[\]:]*: ?([^\[\]\d]*)(\d[\d.,]*) ?([^\[\]]*)\])? ?\|\d+")
_NOT_POINTS = {
    "percentage": "percentages",
    "letter": "letters",
    "text": "text",
    "completeincomplete": "ticks",
}
_ATTEMPT = re.compile(r"(.+?_.+?)_(?:attempt|Versuch|tentative|intento|poging|försök)_")
_STAMP = re.compile(r"(\d{4})-(\d\d)-(\d\d)-(\d\d)-(\d\d)-(\d\d)(?=[_.]|$)")


class GradeCenter(Export):
    system = "blackboard"
    keys = (("login", LOGIN), ("sis", ("studentid",)), ("email", EMAIL))

    @staticmethod
    def fits(header: list[str]) -> bool:
        start = [plain(heading) for heading in header[:3]]
        if not has(header, LOGIN) or has(header, ("id",)):
            return False
        return (
            has(header, ("lastaccess", "availability"))
            or any(_COLUMN.fullmatch(heading) for heading in header)
            or (len(start) == 3 and start[0] in FAMILY and start[1] in GIVEN and start[2] in LOGIN)
        )

    def is_student(self, row: Row) -> bool:
        return not self.key(row, "login").endswith("_previewuser")

    def grade_columns(self) -> list[Column]:
        return [
            Column(i, found[1], _maximum(found), _NOT_POINTS.get(plain(found[4] or ""), ""))
            for i, heading in enumerate(self.table.header.cells)
            # A calculated column is worth "up to" its points.
            if (found := _COLUMN.fullmatch(heading)) and not found[2]
        ]


def _maximum(heading: re.Match[str]) -> Fraction | None:
    """Thousands are grouped: 1,000 in English, and 1.000 in most other languages."""
    text, grouping = heading[3] or "", "," if "[Total Pts:" in heading[0] else "."
    if re.fullmatch(rf"[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+", text):
        text = text.replace(grouping, "")
    return number(text)


def read_receipt(folder: str, name: str, content: bytes) -> Record | None:
    found = Attempts(()).label(name)
    if not found or name[found.length :] != ".txt":
        return None
    # What the student typed comes further down.
    lines = content[:2000].decode("utf-8-sig", errors="replace").strip().splitlines()[:3]
    person = re.fullmatch(r"[^:]+: *(.*) \(([^()]+)\)\s*", lines[0]) if lines else None
    who = found.origin.who
    if person and ("login", person[2]) in who[0].keys:
        who = (Identity((("login", person[2]),), person[1]),)
    submitted = written_time(lines[2]) if len(lines) == 3 else None
    origin = Origin("blackboard", who, time=submitted or found.origin.time)
    return Record("blackboard", folder, {name[: found.length]: origin})


class Attempts:
    def __init__(self, records: Iterable[Record]) -> None:
        self._receipts = {key: entry for r in records for key, entry in r.entries.items()}

    def has_receipt(self, attempt: str) -> bool:
        return attempt in self._receipts

    def label(self, part: str) -> Label | None:
        if not (stamp := _STAMP.search(part)):
            return None
        if not (found := _ATTEMPT.fullmatch(part[: stamp.start()])):
            return None
        if receipt := self._receipts.get(part[: stamp.end()]):
            return Label(stamp.end(), receipt)
        try:
            time = datetime.strptime(stamp[0], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            return None
        # Both the title and the username may hold underscores.
        words = found[1].split("_")
        logins = tuple(("login", "_".join(words[start:])) for start in range(1, len(words)))
        return Label(stamp.end(), Origin("blackboard", (Identity(logins),), time=time))
