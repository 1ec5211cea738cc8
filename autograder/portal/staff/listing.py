"""Sorting, filtering and paging a list. All three live in the address."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from math import ceil
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import urlencode

from autograder.portal.ordering import natural_key, plain
from autograder.portal.visit import url
from autograder.workflow.online.class_list import Listed

T = TypeVar("T")

ON_A_PAGE = 100
STATUSES = {"review": "In review", "graded": "Graded", "missing": "Missing", "excused": "Excused"}

_ORDERS: dict[str, Callable[[Listed], Any]] = {
    "name": lambda entry: natural_key(entry.student.name or entry.student.id),
    "id": lambda entry: natural_key(entry.student.id),
    "status": lambda entry: list(STATUSES).index(entry.row.status),
    "score": lambda entry: float(entry.row.score) if entry.has_score else None,
    "time": lambda entry: entry.row.handed_in or (datetime.min if entry.row.has_work else None),
    "extension": lambda entry: entry.extended_to,
}


class Paged(NamedTuple, Generic[T]):
    items: Sequence[T]
    number: int
    last: int
    total: int


def paged(items: Sequence[T], query: Mapping[str, str], size: int = ON_A_PAGE) -> Paged[T]:
    """A number past the end gives the last page, as a list may have shrunk since."""
    text, last = query.get("page", ""), max(1, ceil(len(items) / size))
    number = min(max(int(text), 1), last) if text.isdecimal() and len(text) < 9 else 1
    return Paged(items[(number - 1) * size : number * size], number, last, len(items))


class Selection(NamedTuple):
    """Of students. Each field is as in the address, and empty if it is not there."""

    search: str = ""
    status: str = ""
    late: str = ""
    extended: str = ""
    sort: str = ""
    """A column, after a minus for the reverse order."""

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "Selection":
        found = cls(*[query.get(field, "").strip()[:200] for field in cls._fields])
        return found._replace(
            status=found.status if found.status in STATUSES else "",
            sort=found.sort if found.sort.removeprefix("-") in _ORDERS else "",
        )

    @property
    def filters(self) -> bool:
        return bool(self.search or self.status or self.late or self.extended)

    @property
    def column(self) -> str:
        return self.sort.removeprefix("-") or "name"

    @property
    def descends(self) -> bool:
        return self.sort.startswith("-")

    def query(self, **changes: object) -> str:
        """The end of an address, with its question mark."""
        fields = {name: value for name, value in (self._asdict() | changes).items() if value}
        return f"?{urlencode(fields)}" if fields else ""

    def apply(self, listed: Sequence[Listed], keep: str = "") -> list[Listed]:
        """The student to `keep` is never filtered out. Those with an empty cell come last."""
        words, key = plain(self.search).split(), _ORDERS[self.column]
        chosen = [e for e in listed if e.student.id == keep or self._admits(e, words)]
        chosen.sort(key=lambda entry: (_ORDERS["name"](entry), _ORDERS["id"](entry)))
        filled = [entry for entry in chosen if key(entry) is not None]
        empty = [entry for entry in chosen if key(entry) is None]
        return sorted(filled, key=key, reverse=self.descends) + empty

    def _admits(self, entry: Listed, words: Sequence[str]) -> bool:
        student, row = entry.student, entry.row
        if self.status not in ("", row.status):
            return False
        if (self.late and not row.late) or (self.extended and not entry.extended_to):
            return False
        text = plain(f"{student.name} {student.id} {student.email}") if words else ""
        return all(word in text for word in words)


def student_url(name: str, student: str, page: str = "student") -> str:
    """A browser takes `..` for a step up, however it is quoted. No id ends in a space."""
    return url("staff", name, page, f"{student} " if student in (".", "..") else student)
