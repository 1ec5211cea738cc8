"""Finding the student whom an instructor or a learning system means."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from autograder.lms.identity import Identity, name_words
from autograder.lms.roster import Student, normal_id

__all__ = ["Directory", "Identity"]

# A system's own numbers mean nothing outside it: Canvas user 101 is not the student with id 101.
_PORTABLE = {"id", "sis", "login", "email", "alias"}
_MOST_WORDS = 8


class Directory:
    def __init__(self, students: Iterable[Student]) -> None:
        self._students = list(students)
        self._ids = {_folded(student.id): student for student in self._students}

    def find(self, text: str) -> Student | None:
        """By id, else by an alias or e-mail address that only one student has."""
        if student := self._ids.get(value := _folded(text)):
            return student
        owners = {owner for _, owner in self._owners.get(value, ())}
        if not owners:
            scheme, _, value = value.partition(":")
            owners = {owner for known, owner in self._owners.get(value, ()) if known == scheme}
        return self._students[owners.pop()] if len(owners) == 1 else None

    def candidates(self, identity: Identity) -> list[Student]:
        """By keys, else by name; never a student whom one of the keys contradicts."""
        claims = _by_scheme(identity.keys)
        found = [owners for key in claims.items() if (owners := self._by_key(*key))]
        claims.pop("alias", None)
        if not found:
            named = self._by_name(identity.name)
            return [s for s in named if not _differs(s, claims) and not _other_id(s, claims)]
        # Anyone may have a second address, but not one that is a classmate's.
        claims.pop("email", None)
        keyed = [self._students[owner] for owner in sorted(set.intersection(*found))]
        keyed = [student for student in keyed if not _differs(student, claims)]
        if len(keyed) > 1:
            return [s for s in self._by_name(identity.name) if s in keyed] or keyed
        return keyed

    def _by_key(self, scheme: str, values: list[str]) -> set[int]:
        found: set[int] = set()
        for value in values:
            owners = self._owners.get(value, ())
            exact = {owner for known, owner in owners if known == scheme}
            found |= exact or {owner for known, owner in owners if {known, scheme} <= _PORTABLE}
        return found

    def _by_name(self, name: str) -> list[Student]:
        words = name_words(name)
        alike = self._anagrams.get(_letters(words), []) if words else []
        return [student for student in alike if _same_name(words, name_words(student.name))]

    @cached_property
    def _owners(self) -> dict[str, list[tuple[str, int]]]:
        owners: dict[str, list[tuple[str, int]]] = {}
        for index, student in enumerate(self._students):
            for scheme, value in _keys(student):
                owners.setdefault(_folded(value), []).append((scheme, index))
        return owners

    @cached_property
    def _anagrams(self) -> dict[str, list[Student]]:
        """Sorted letters are the same for any order of the words, with or without spaces."""
        anagrams: dict[str, list[Student]] = {}
        for student in self._students:
            anagrams.setdefault(_letters(name_words(student.name)), []).append(student)
        return anagrams


def _folded(text: str) -> str:
    return text.strip().lower() if text.isascii() else normal_id(normal_id(text).casefold())


def _keys(student: Student) -> list[tuple[str, str]]:
    keys = [*student.aliases, ("email", student.email)] if student.email else [*student.aliases]
    return keys if any(value == student.id for _, value in keys) else [*keys, ("id", student.id)]


def _by_scheme(keys: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    schemes: dict[str, list[str]] = {}
    for scheme, value in keys:
        if value.strip():
            schemes.setdefault(scheme, []).append(_folded(value))
    return schemes


def _overlap(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    """A spreadsheet may have dropped leading zeros."""
    return not {value.lstrip("0") for value in ours}.isdisjoint(v.lstrip("0") for v in theirs)


def _differs(student: Student, claims: dict[str, list[str]]) -> bool:
    known = _by_scheme(_keys(student))
    return any(s in known and not _overlap(known[s], values) for s, values in claims.items())


def _other_id(student: Student, claims: dict[str, list[str]]) -> bool:
    """Whether an id of no stated scheme looks like a number or login here, but is another."""
    own = _by_scheme(_keys(student)).get("id", [])
    values = claims.get("sis", []) + claims.get("login", [])
    return not _overlap(own, values) and any(_shape(a) == _shape(b) for a in own for b in values)


def _shape(value: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", value))


def _letters(words: Sequence[str]) -> str:
    return "".join(sorted("".join(words)))


def _same_name(ours: list[str], theirs: list[str]) -> bool:
    if sorted(ours) == sorted(theirs):
        return True
    return any(
        len(words) <= _MOST_WORDS and _spells(words, "".join(other))
        for words, other in ((ours, theirs), (theirs, ours))
    )


def _spells(words: list[str], text: str) -> bool:
    """Whether the words, in some order, run together as the text."""
    return not words or any(
        _spells(words[:i] + words[i + 1 :], text[len(word) :])
        for i, word in enumerate(words)
        if text.startswith(word) and word not in words[:i]
    )
