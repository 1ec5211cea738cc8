"""A row of the roster is a claim about a person. This works out whom each row stands for."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from autograder.lms.directory import Directory
from autograder.lms.identity import Identity, Key, folded, name_words
from autograder.lms.roster import Student
from autograder.workflow.course.people import Person, possible_ids

_PLACEHOLDER = re.compile(r"\W*(?:n/?a|none|null|unknown|tbd|0)?\W*")


class Contradiction(NamedTuple):
    """A row that can be read as two people."""

    row: Student
    by_id: Person | None
    """Who has had the row's id."""
    by_name: Person | None
    """Who has had its address, aliases or name."""


class Claims:
    """`is_strict` is for a course in which a newcomer could be given someone else's marks."""

    def __init__(self, rows: Sequence[Student], known: Sequence[Person], is_strict: bool) -> None:
        self._rows, self._known, self._is_strict = rows, known, is_strict
        self._holders = {person.roster_id: person for person in known}
        self._listed = {row.id for row in rows}

    def person(self, row: Student) -> Person | Contradiction | None:
        """None for someone new."""
        holder = self._holders.get(row.id)
        if holder and (holder.name, holder.email, holder.aliases) == row[1:]:
            return holder
        if not self._known:
            return None
        return self._with_known_id(row, holder) if holder else self._with_new_id(row)

    def _with_known_id(self, row: Student, holder: Person) -> Person | Contradiction:
        owners = self._owners(row)
        named = [] if _words(row.name) == _words(holder.name) else self._named(row)
        if others := [person for person in (*owners, *named) if person != holder]:
            return Contradiction(row, holder, others[0])
        if self._is_strict and not owners and self._may_be_stranger(row, holder):
            return Contradiction(row, holder, None)
        return holder

    def _may_be_stranger(self, row: Student, holder: Person) -> bool:
        ours, theirs = _words(row.name), _words(holder.name)
        if not ours or ours == theirs or not self._has_own_name(holder):
            return False
        return _addresses_differ(row, holder) or ours.isdisjoint(theirs)

    def _with_new_id(self, row: Student) -> Person | Contradiction | None:
        owners, absent = self._owners(row), self._absent_by_id.get(_without_zeros(row.id), [])
        named = self._named(row)
        if not (candidates := list(dict.fromkeys([*owners, *absent]))):
            return Contradiction(row, None, named[0]) if named else None
        person = candidates[0]
        ours, theirs = _words(row.name), _words(person.name)
        is_confirmed = owners or person in named or not _addresses_differ(row, person)
        is_free = len(candidates) == 1 and person.roster_id not in self._listed
        if is_free and is_confirmed and (ours <= theirs or theirs <= ours):
            return person
        return Contradiction(row, None, person)

    def is_another_class(self, found: Mapping[str, Person]) -> bool:
        """Whether most of the people have changed, as in next year's roster."""
        enrolled = sum(not person.has_left for person in self._known)
        strangers = sum(
            self._is_unlike(row, found[row.id]) for row in self._rows if row.id in found
        )
        stayed = len(found) - strangers
        are_replaced = strangers > max(stayed, 1)
        are_gone = 4 * stayed < len(self._rows) and 2 * stayed < enrolled
        return self._is_strict and (are_replaced or are_gone)

    def _is_unlike(self, row: Student, person: Person) -> bool:
        if row.name and row.name == person.name:
            return False
        if row.name and self._has_own_name(person):
            return _words(row.name).isdisjoint(_words(person.name))
        return _addresses_differ(row, person)

    def _owners(self, row: Student) -> list[Person]:
        """Those who have had the row's address or aliases. What several share tells nothing."""
        keys = [key for key in _keys(row) if self._key_counts[key[0], folded(key[1])] == 1]
        found = [self._directory.candidates(Identity((key,))) for key in keys]
        return [self._by_id[owners[0].id] for owners in found if len(owners) == 1]

    def _named(self, row: Student) -> list[Person]:
        people = self._by_name.get(words := _words(row.name), [])
        return people if words and len(people) == 1 == self._name_counts[words] else []

    def _has_own_name(self, person: Person) -> bool:
        return bool(person.name) and len(self._by_name[_words(person.name)]) == 1

    @cached_property
    def _key_counts(self) -> Counter[Key]:
        return Counter((key[0], folded(key[1])) for row in self._rows for key in _keys(row))

    @cached_property
    def _name_counts(self) -> Counter[frozenset[str]]:
        return Counter(_words(row.name) for row in self._rows)

    @cached_property
    def _directory(self) -> Directory:
        return Directory(person.student for person in self._known)

    @cached_property
    def _by_id(self) -> dict[str, Person]:
        return {person.id: person for person in self._known}

    @cached_property
    def _by_name(self) -> dict[frozenset[str], list[Person]]:
        named: dict[frozenset[str], list[Person]] = {}
        for person in self._known:
            named.setdefault(_words(person.name), []).append(person)
        return named

    @cached_property
    def _absent_by_id(self) -> dict[str, list[Person]]:
        """Those without a row, under every id that they have had."""
        absent: dict[str, list[Person]] = {}
        for person in self._known:
            if person.roster_id not in self._listed:
                for id_ in {_without_zeros(id_) for id_ in (person.roster_id, *person.former_ids)}:
                    absent.setdefault(id_, []).append(person)
        return absent


def _keys(row: Student) -> Iterable[Key]:
    keys = [key for key in row.aliases if key[1] != row.id]
    if "@" in row.email and row.email != row.id:
        keys.append(("email", row.email))
    return [key for key in keys if not _PLACEHOLDER.fullmatch(key[1].lower())]


def _words(name: str) -> frozenset[str]:
    return frozenset(name_words(name))


def _without_zeros(id_: str) -> str:
    """Spreadsheets drop leading zeros, and people change the case of letters."""
    return id_.lstrip("0") if id_.isdigit() else id_.casefold()


def _addresses_differ(row: Student, person: Person) -> bool:
    return "@" in row.email and "@" in person.email and folded(row.email) != folded(person.email)


def as_listed(row: Student, person: Person | None, taken: Collection[str]) -> Person:
    """The person as the row describes them. A new one gets an id that is not among `taken`."""
    if person is None:
        return Person(
            next(id_ for id_ in possible_ids(row.id) if id_.casefold() not in taken), *row
        )
    # A roster from another system has other schemes, and files from the first may still come.
    kept = [alias for alias in person.aliases if alias[0] not in dict(row.aliases)]
    former = {*person.former_ids, person.roster_id} - {row.id, ""}
    aliases, former_ids = (*row.aliases, *kept), tuple(sorted(former))
    names = tuple(sorted({*person.former_names, person.name} - {row.name, ""}))
    return Person(
        person.id, *row[:3], aliases, former_ids, merged_ids=person.merged_ids, former_names=names
    )
