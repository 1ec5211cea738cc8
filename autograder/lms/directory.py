"""Finding the student whom an instructor or a learning system means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from autograder.lms.identity import Identity, Key, name_words
from autograder.lms.roster import Student, normal_id

__all__ = ["Directory", "Identity"]

# A system's own numbers mean nothing outside it: Canvas user 101 is not the student with id 101.
_PORTABLE = {"id", "sis", "login", "email", "alias"}
_MOST_WORDS = 8


class _Owners:
    """Who has each key. Nearly all have one owner, and a list for each would fill the memory."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._first: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._further: defaultdict[Key, list[int]] = defaultdict(list)
        for index, student in enumerate(students):
            for scheme, value in _keys(student):
                if self._first[scheme].setdefault(value := _folded(value), index) != index:
                    self._further[scheme, value].append(index)

    def of(self, value: str, schemes: Iterable[str] | None = None) -> set[int]:
        """By default under any scheme."""
        found: set[int] = set()
        for scheme in self._first if schemes is None else schemes:
            if value in (first := self._first.get(scheme, {})):
                found.update([first[value]], self._further.get((scheme, value), ()))
        return found


class Directory:
    def __init__(self, students: Iterable[Student]) -> None:
        self.students = list(students)

    def find(self, text: str) -> Student | None:
        """By id, else by an alias or e-mail address that only one student has."""
        if student := self._ids.get(value := _folded(text)):
            return student
        scheme, _, bare = value.partition(":")
        owners = self._owners.of(value) or self._owners.of(bare, [scheme])
        return self.students[owners.pop()] if len(owners) == 1 else None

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
        keyed = [self.students[owner] for owner in sorted(set.intersection(*found))]
        keyed = [student for student in keyed if not _differs(student, claims)]
        if len(keyed) > 1:
            return [s for s in self._by_name(identity.name) if s in keyed] or keyed
        return keyed

    def _by_key(self, scheme: str, values: list[str]) -> set[int]:
        found: set[int] = set()
        alike = _PORTABLE if scheme in _PORTABLE else ()
        for value in values:
            found |= self._owners.of(value, [scheme]) or self._owners.of(value, alike)
        return found

    def _by_name(self, name: str) -> list[Student]:
        words = name_words(name)
        alike = self._anagrams.get(_letters(words), []) if words else []
        return [student for student in alike if _same_name(words, name_words(student.name))]

    @cached_property
    def _ids(self) -> dict[str, Student]:
        return {_folded(student.id): student for student in self.students}

    @cached_property
    def _owners(self) -> _Owners:
        return _Owners(self.students)

    @cached_property
    def _anagrams(self) -> dict[str, list[Student]]:
        """Sorted letters are the same for any order of the words, with or without spaces."""
        anagrams: dict[str, list[Student]] = {}
        for student in self.students:
            anagrams.setdefault(_letters(name_words(student.name)), []).append(student)
        return anagrams


def _folded(text: str) -> str:
    folded = text.strip().lower() if text.isascii() else normal_id(normal_id(text).casefold())
    return text if folded == text else folded  # A large class's ids are not held twice.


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
