"""The keys of a class, and which of them a wrong answer is."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.answers import Answer, Choice, Count, Function, Matrix, Number, Written, YesNo
from autograder.grading.marks import Mark
from autograder.question import Question

Value = tuple[float, ...]
"""The entries of a number or matrix, or else a digest of the text that the answer is written as."""

Variants = NDArray[np.intp]

EXACT = 12
"""Decimals beyond which floats cannot be trusted."""

_ABSENT = float("inf")
_FRACTION = re.compile(r"-?\d+ ?/ ?\d+|Fraction\(.*\)")


class Place(NamedTuple):
    """A part, wherever it stands in a variant."""

    question: str
    """Its permanent id."""
    kind: str
    letter: str


class Wrong(NamedTuple):
    """A wrong answer that no named mistake explains."""

    place: Place
    name: str
    shown: str
    value: Value
    decimals: int
    """To which it must agree with a key."""
    asked: int
    """The decimals that the part asks for; `EXACT` if it is not a real number."""


def _telling(answer: Answer) -> bool:
    return not isinstance(answer, YesNo | Choice | Function | Written)


def _entries(value: Any) -> tuple[Fraction, ...]:
    return value if isinstance(value, tuple) else (value,)


def _digest(text: str) -> Value:
    return (float(int.from_bytes(sha256(text.encode()).digest()[:6])),)


def keys_of(question: Question) -> Iterator[tuple[Place, Value]]:
    for part in question.parts:
        place, answer = Place(question.slot.id, question.kind, part.letter), part.answer
        if isinstance(answer, Number | Matrix | Count):
            yield place, tuple(map(float, _entries(answer.key_value())))
        elif _telling(answer):
            yield place, _digest(answer.key_text())


def wrong_answers(question: Question, marks: Sequence[Mark]) -> Iterator[Wrong]:
    for part, mark in zip(question.parts, marks, strict=True):
        answer, read = part.answer, mark.read
        if mark.status not in ("wrong", "partial") or mark.mistakes or read is None:
            continue
        place = Place(question.slot.id, question.kind, part.letter)
        if isinstance(answer, Number | Matrix | Count):
            entries = [Fraction(text) for text in re.findall(r"[^\[\], ]+", read)]
            asked = EXACT if isinstance(answer, Count) else answer.decimals
            exact = any(map(_FRACTION.fullmatch, mark.typed))
            decimals = EXACT if exact else _decimals(entries, asked)
            if all(abs(entry) < 10**100 for entry in entries):
                value = tuple(map(float, entries))
                yield Wrong(place, mark.name, mark.shown, value, decimals, asked)
        elif _telling(answer):
            yield Wrong(place, mark.name, mark.shown, _digest(read), EXACT, EXACT)


def _decimals(entries: Sequence[Fraction], asked: int) -> int:
    fitting = (n for n in range(asked, EXACT) if all(10**n % e.denominator == 0 for e in entries))
    return next(fitting, EXACT)


class _Keys(NamedTuple):
    """Of one part."""

    entries: NDArray[np.float64]
    """A row for each variant, filled up with `_ABSENT`."""
    telling: int
    """The column with the most different values."""
    order: Variants
    """By that column."""
    ordered: NDArray[np.float64]
    asking: int


class KeyIndex:
    """Variants are known by their numbers, in the order in which they were added."""

    def __init__(self) -> None:
        self.variants = 0
        self._columns: defaultdict[Place, list[array[float]]] = defaultdict(list)
        self._sorted: dict[Place, _Keys] = {}
        self._agreement: dict[tuple[tuple[Place, int], ...], float] = {}

    def add(self, keys: Mapping[Place, Value]) -> int:
        """All variants are added before any is looked up."""
        for place, value in keys.items():
            columns = self._columns[place]
            columns += [array("d") for _ in value[len(columns) :]]
            for column, entry in zip(columns, value, strict=False):
                column.extend([_ABSENT] * (self.variants - len(column)) + [entry])
        self.variants += 1
        return self.variants - 1

    def _keys(self, place: Place) -> _Keys:
        if place not in self._sorted:
            columns = self._columns.pop(place, [array("d")])
            entries = np.full((self.variants, len(columns)), _ABSENT)
            for n, column in enumerate(columns):
                entries[: len(column), n] = column
            present = entries != _ABSENT
            common = [n for n in range(len(columns)) if (present[:, n] == present[:, 0]).all()]
            telling = max(common, key=lambda n: len(np.unique(entries[:, n])))
            order = entries[:, telling].argsort(kind="stable")
            asking = int(present[:, 0].sum())
            self._sorted[place] = _Keys(entries, telling, order, entries[order, telling], asking)
        return self._sorted[place]

    def asking(self, place: Place) -> int:
        """How many variants have this part."""
        return self._keys(place).asking

    def differ(self, place: Place, one: int, other: int) -> bool:
        entries = self._keys(place).entries
        return bool((entries[one] != entries[other]).any())

    def holders(self, wrong: Wrong) -> Variants:
        """The variants whose key, rounded as the answer is, is the answer."""
        keys, slack = self._keys(wrong.place), 0.5 * 10.0**-wrong.decimals + 10.0**-EXACT
        width = keys.entries.shape[1]
        if len(wrong.value) > width:
            return keys.order[:0]
        sought = [*wrong.value, *[_ABSENT] * (width - len(wrong.value))]
        start = keys.ordered.searchsorted(sought[keys.telling] - slack, "left")
        found = keys.order[start : keys.ordered.searchsorted(sought[keys.telling] + slack, "right")]
        if width == 1:
            return found
        rows, value = keys.entries[found], np.array(sought)
        return found.compress(((value - slack <= rows) & (rows <= value + slack)).all(axis=1))

    def agreement(self, answers: Sequence[Wrong]) -> float:
        """The chance that two variants have the same keys on all these parts of one question.

        One pair is added to those seen, since a class cannot show that a chance is nil.
        """
        parts = tuple((a.place, EXACT if a.decimals > a.asked + 1 else a.asked) for a in answers)
        if parts not in self._agreement:
            rows = np.hstack([self._keys(place).entries.round(digits) for place, digits in parts])
            _, counts = np.unique(rows[rows[:, 0] != _ABSENT], axis=0, return_counts=True)
            alike, variants = int(counts @ (counts - 1)), int(counts.sum())
            self._agreement[parts] = (alike + 2) / (variants * (variants - 1) + 2)
        return self._agreement[parts]
