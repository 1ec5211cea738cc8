"""The keys of a class, and which of them a wrong answer is."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from autograder.answers import Answer, Choice, Count, Function, Matrix, Number, Written, YesNo
from autograder.grading.marks import Mark
from autograder.question import Question

Value = tuple[float, ...] | str
"""The entries of a number or matrix, or else the text that the answer is written as."""

EXACT = 12
"""Decimals beyond which floats cannot be trusted."""

_FRACTION = re.compile(r"-?\d+ ?/ ?\d+|Fraction\(.*\)")


class Place(NamedTuple):
    """A part, wherever it stands in a variant."""

    identity: str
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


def keys_of(question: Question) -> Iterator[tuple[Place, Value]]:
    identity = question.slot.identity
    for part in question.parts:
        place, answer = Place(identity, question.kind, part.letter), part.answer
        if isinstance(answer, Number | Matrix | Count):
            yield place, tuple(map(float, _entries(answer.key_value())))
        elif _telling(answer):
            yield place, answer.key_text()


def wrong_answers(question: Question, marks: Sequence[Mark]) -> Iterator[Wrong]:
    for part, mark in zip(question.parts, marks, strict=True):
        answer, read = part.answer, mark.read
        if mark.status not in ("wrong", "partial") or mark.mistakes or read is None:
            continue
        place = Place(question.slot.identity, question.kind, part.letter)
        if isinstance(answer, Number | Matrix | Count):
            entries = [Fraction(text) for text in re.findall(r"[^\[\], ]+", read)]
            asked = EXACT if isinstance(answer, Count) else answer.decimals
            exact = any(map(_FRACTION.fullmatch, mark.typed))
            decimals = EXACT if exact else _decimals(entries, asked)
            if all(abs(entry) < 10**100 for entry in entries):
                value = tuple(map(float, entries))
                yield Wrong(place, mark.name, mark.shown, value, decimals, asked)
        elif _telling(answer):
            yield Wrong(place, mark.name, mark.shown, read, EXACT, EXACT)


def _decimals(entries: Sequence[Fraction], asked: int) -> int:
    fitting = (n for n in range(asked, EXACT) if all(10**n % e.denominator == 0 for e in entries))
    return next(fitting, EXACT)


class KeyIndex:
    """Variants are known by their numbers, in the order in which they were added."""

    def __init__(self) -> None:
        self.variants = 0
        self._keys: dict[Place, dict[int, Value]] = {}
        self._sorted: dict[tuple[Place, int], tuple[list[Any], list[int]]] = {}
        self._holders: dict[tuple[Place, Value, int], frozenset[int]] = {}
        self._agreement: dict[tuple[tuple[Place, int], ...], float] = {}

    def add(self, keys: Mapping[Place, Value]) -> int:
        """All variants are added before any is looked up."""
        for place, value in keys.items():
            self._keys.setdefault(place, {})[self.variants] = value
        self.variants += 1
        return self.variants - 1

    def asking(self, place: Place) -> int:
        """How many variants have this part."""
        return len(self._keys[place])

    def differ(self, place: Place, one: int, other: int) -> bool:
        keys = self._keys.get(place, {})
        return keys.get(one) != keys.get(other)

    def holders(self, wrong: Wrong) -> frozenset[int]:
        """The variants whose key, rounded as the answer is, is the answer."""
        sought = wrong.place, wrong.value, wrong.decimals
        if sought not in self._holders:
            self._holders[sought] = frozenset(self._look_up(*sought))
        return self._holders[sought]

    def _look_up(self, place: Place, value: Value, decimals: int) -> list[int]:
        if isinstance(value, str):
            return self._between(place, -1, value, value)
        slack = 0.5 * 10.0**-decimals + 10.0**-EXACT
        found = [self._between(place, n, x - slack, x + slack) for n, x in enumerate(value)]
        shortest, *others = sorted(found, key=len)
        keys = self._keys[place]
        return [v for v in set(shortest).intersection(*others) if len(keys[v]) == len(value)]

    def _between(self, place: Place, entry: int, low: Any, high: Any) -> list[int]:
        """By one entry of the keys, or by their text if `entry` is -1."""
        if (place, entry) not in self._sorted:
            pairs = sorted(
                (key if entry < 0 else key[entry], variant)
                for variant, key in self._keys[place].items()
                if isinstance(key, str) == (entry < 0) and entry < len(key)
            )
            self._sorted[place, entry] = [key for key, _ in pairs], [v for _, v in pairs]
        keys, variants = self._sorted[place, entry]
        return variants[bisect_left(keys, low) : bisect_right(keys, high)]

    def agreement(self, answers: Sequence[Wrong]) -> float:
        """The chance that two variants have the same keys on all these parts of one question.

        One pair is added to those seen, since a class cannot show that a chance is nil.
        """
        parts = tuple((a.place, EXACT if a.decimals > a.asked + 1 else a.asked) for a in answers)
        if parts not in self._agreement:
            variants = self._keys[parts[0][0]]
            columns = [
                [_rounded(self._keys[place].get(v, ""), decimals) for v in variants]
                for place, decimals in parts
            ]
            alike = sum(n * (n - 1) for n in Counter(zip(*columns, strict=True)).values())
            self._agreement[parts] = (alike + 2) / (len(variants) * (len(variants) - 1) + 2)
        return self._agreement[parts]


def _rounded(key: Value, decimals: int) -> Value:
    return (
        key if isinstance(key, str) or decimals == EXACT else tuple(round(x, decimals) for x in key)
    )
