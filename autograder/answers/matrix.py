"""Vectors and matrices."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import cycle, islice
from typing import Any

from autograder.answers.arithmetic import evaluate
from autograder.answers.base import RIGHT, WRONG, AnswerType, UnreadableError, Verdict, unquoted
from autograder.answers.nodes import unwrapped
from autograder.answers.numbers import Number, as_fraction

Entries = tuple[Fraction, ...]
"""Row after row."""

_CONSTRUCTOR = re.compile(r"(?:(?:np|numpy)\.)?(array|matrix)(?= ?\()")
# Commas part entries, unless they are decimal commas; numpy prints none at all.
_BETWEEN_ENTRIES = [re.compile(r" ?, ?"), re.compile(r", "), re.compile(r" ")]
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
_BETWEEN_ROWS = re.compile(r" ?; ?|(?<=\]) ?(?=\[)")


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    """At the separators that are outside all brackets."""
    pieces, start = [], 0
    for found in separator.finditer(text):
        before = text[: found.start()]
        if sum(map(before.count, "([")) == sum(map(before.count, ")]")):
            pieces.append(text[start : found.start()])
            start = found.end()
    return [piece for piece in [*pieces, text[start:]] if piece]


def _opened(text: str) -> str:
    return unwrapped(_CONSTRUCTOR.sub("list", text))


def _rows(text: str, between: re.Pattern[str]) -> list[list[str]]:
    rows = _split(text, _BETWEEN_ROWS)
    if len(rows) == 1:
        rows = _split(text, between)
    return [_split(_opened(row), between) for row in rows]


@lru_cache(maxsize=256)
def _entries(text: str, height: int, columns: int) -> Entries | None:
    """None if the text has another shape."""
    fitting = [[columns] * height, *[[height]] * (columns == 1)]
    for between in _BETWEEN_ENTRIES:
        rows = _rows(_opened(text), between)
        if [len(row) for row in rows] in fitting:
            return tuple([evaluate(entry) for row in rows for entry in row])
    return None


def flat(value: Iterable[Any]) -> Entries:
    """The entries of a list of numbers or of rows."""
    rows = [item if isinstance(item, Iterable) else [item] for item in value]
    return tuple([as_fraction(entry) for row in rows for entry in row])


class Matrix(AnswerType, frozen=True, tag="matrix"):
    """Right if each entry is, as for a `Number`. A vector may be typed as a row or a column."""

    key: Entries
    columns: int = 1
    decimals: int = 3

    wide = True

    @classmethod
    def of(cls, value: Iterable[Any], decimals: int = 3) -> "Matrix":
        """From a list of numbers, a list of rows, or a numpy array of fractions."""
        rows = list(value)
        entries = flat(rows)
        return cls(entries, len(entries) // len(rows) if len(rows) > 1 else 1, decimals)

    @property
    def shape(self) -> str:  # type: ignore[override]
        return "vector" if self.columns == 1 else "matrix"

    @property
    def example(self) -> str:  # type: ignore[override]
        rows, columns = self.details()
        sample = self._nested(list(islice(cycle(("0.5", "-2/3", "4", "1", "0")), len(self.key))))
        if self.columns == 1:
            return f"a list of {rows} numbers, such as {sample}"
        return f"a list of {rows} rows of {columns} numbers each, such as {sample}"

    @property
    def _entry(self) -> Number:
        return Number(Fraction(0), self.decimals)

    def details(self) -> tuple[str, ...]:
        return str(len(self.key) // self.columns), str(self.columns)

    def parse(self, text: str) -> Entries:
        if "{" in text or _DECIMAL_COMMA.fullmatch(unquoted(text)):
            raise UnreadableError("Expected the entries in order, in square brackets.")
        if (entries := _entries(text, len(self.key) // self.columns, self.columns)) is not None:
            return entries
        raise UnreadableError(f"Expected {self.example.partition(', such')[0]}.")

    def evaluate(self, formula: str, variables: Mapping[str, Fraction]) -> Entries:
        return tuple([evaluate(entry.strip(), variables) for entry in formula.split(";")])

    def _nested(self, texts: Sequence[str]) -> str:
        if self.columns > 1:
            starts = range(0, len(texts), self.columns)
            texts = [f"[{', '.join(texts[start : start + self.columns])}]" for start in starts]
        return f"[{', '.join(texts)}]"

    def write(self, value: Iterable[Any]) -> str:
        return self._nested([self._entry.write(entry) for entry in flat(value)])

    def python(self, value: Entries, typed: str) -> str:
        listed = self._nested([self._entry.python(entry, typed) for entry in value])
        if constructor := _CONSTRUCTOR.match(typed):
            # A row or a column stays one.
            inner = typed[constructor.end() :].replace(" ", "")
            form = (1, -1) if inner.count("[") == 2 else (-1, 1)
            nested = self.columns == 1 and inner.startswith("([[")
            return f'__import__("numpy").{constructor[1]}({listed})' + nested * f".reshape{form}"
        return super().python(value, typed)

    def display(self, value: Entries) -> str:
        return self._nested([self._entry.display(entry).rpartition(" ")[2] for entry in value])

    def key_value(self) -> Entries:
        return self.key

    def same(self, value: Entries, target: Entries) -> bool:
        return all(map(self._entry.same, value, target))

    def clearly_wrong(self, value: Iterable[Any]) -> bool:
        pairs = zip(self.key, flat(value), strict=True)
        return any(Number(key, self.decimals).clearly_wrong(entry) for key, entry in pairs)

    def mark(self, value: Entries) -> Verdict:
        pairs, same = zip(value, self.key, strict=True), self._entry.same
        off = [n for n, pair in enumerate(pairs) if not same(*pair)]
        if not 0 < 2 * len(off) <= len(self.key):
            return WRONG if off else RIGHT
        places = [
            f"({n // self.columns + 1}, {n % self.columns + 1})" if self.columns > 1 else f"{n + 1}"
            for n in off
        ]
        which = "entry" if len(off) == 1 else "entries"
        return WRONG._replace(remark=f"All is right but {which} {', '.join(places)}.")
