"""Vectors and matrices."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

from msgspec import UNSET, UnsetType

from autograder.answers import clues
from autograder.answers.arithmetic import evaluate, plain_number, value_of
from autograder.answers.base import RIGHT, AnswerType, UnreadableError, Verdict, unquoted
from autograder.answers.entries import pieces
from autograder.answers.equations import Entries, agreed, equation
from autograder.answers.numbers import Number, as_decimal, as_fraction, is_about_the_same
from autograder.answers.remarks import Remark
from autograder.answers.tokens import Tokens
from autograder.exact import exact_sum

_CONSTRUCTOR = re.compile(r"\b(?:(array|matrix)|(?:np|numpy)\.diag)(?= ?\()")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
_TRANSPOSED = re.compile(r" \(?transposed?\)?$")
_PLAIN_ENTRY = re.compile(r"[-\d./]+")


@lru_cache(maxsize=256)
def _entries(text: str, height: int, columns: int, decimals: int) -> Entries:
    dimensions = tuple([length for length in (height, columns) if length > 1])
    expected = f"Expected {_described(height, columns)}."

    def read(side: Tokens) -> Entries:
        value = value_of(side, dimensions, expected)
        return flat(value) if isinstance(value, tuple) else (value,)

    if _DECIMAL_COMMA.fullmatch(unquoted(text)) and dimensions:
        raise UnreadableError("Expected the entries in order, in square brackets.")
    # numpy breaks a long vector over several lines.
    sides = equation(_TRANSPOSED.sub("", text).replace("\n", " ") if columns == 1 else text)
    return agreed(sides, read, Fraction(1, 10**decimals))


def _piece_by_piece(text: str, height: int, columns: int, decimals: int) -> set[Entries]:
    """The value of each way to part the text into its rows or its entries."""
    values = set()
    entry = Number(Fraction(0), decimals)
    for texts in pieces(unquoted(text), height, columns):
        with suppress(UnreadableError):
            if len(texts) == height * columns:
                values.add(tuple(map(entry.parse, texts)))
            else:
                values.add(flat([_entries(row, columns, 1, decimals) for row in texts]))
    return values


def _described(height: int, columns: int) -> str:
    if columns == 1:
        return f"a list of {height} numbers"
    return f"a list of {height} rows of {columns} numbers each"


def flat(value: Iterable[Any]) -> Entries:
    """The entries of a list of numbers or of rows."""
    rows = [item if isinstance(item, Iterable) else [item] for item in value]
    return tuple([as_fraction(entry) for row in rows for entry in row])


class Matrix(AnswerType, frozen=True, tag="matrix"):
    """Right if each entry is, as for a `Number`. A vector may be typed as a row or a column."""

    key: Entries
    columns: int = 1
    decimals: int = 3
    positive: bool | UnsetType = UNSET
    """True if a vector's entries, or those on a matrix's diagonal, have to be above zero."""

    for_partial_credit = ("positive",)
    wide = True
    may_be_negative = True

    @classmethod
    def of(cls, value: Iterable[Any], decimals: int = 3, *, positive: bool = False) -> "Matrix":
        """From a list of numbers, a list of rows, or a numpy array of fractions."""
        rows = list(value)
        entries = flat(rows)
        columns = len(entries) // len(rows) if len(rows) > 1 else 1
        return cls(entries, columns, decimals, positive or UNSET)

    @property
    def shape(self) -> str:  # type: ignore[override]
        return "vector" if self.columns == 1 else "matrix"

    @property
    def example(self) -> str:  # type: ignore[override]
        return f"{_described(self._height, self.columns)}, such as {self._sample()}"

    @property
    def hint(self) -> str:  # type: ignore[override]
        if self.columns == 1:
            return f"Write {_described(self._height, 1)}, like {self._sample()}."
        return f"Write {self._height} rows of {self.columns} numbers, like {self._sample()}."

    def _sample(self) -> str:
        """Of the right size. It could be probabilities as well as a mean or a covariance."""
        height, width = (1, self._height) if self.columns == 1 else (self._height, self.columns)
        small = 0.08 if width <= 10 else 0.001
        large = 1 - (width - 1) * small
        entries = [large if j == i % width else small for i in range(height) for j in range(width)]
        return self._nested([f"{entry:g}" for entry in entries])

    @property
    def _height(self) -> int:
        return len(self.key) // self.columns

    @property
    def entry(self) -> Number:
        """Reads and compares one entry."""
        return Number(Fraction(0), self.decimals)

    def details(self) -> tuple[str, ...]:
        return str(self._height), str(self.columns)

    def parse(self, text: str) -> Entries:
        texts = _PLAIN_ENTRY.findall(text)
        if len(texts) == len(self.key) and self._nested(texts) == text:
            plain = [entry for entry in map(plain_number, texts) if entry is not None]
            if len(plain) == len(texts):
                return tuple(plain)
        try:
            return _entries(text, self._height, self.columns, self.decimals)
        except UnreadableError:
            values = _piece_by_piece(text, self._height, self.columns, self.decimals)
            if len(values) != 1 or _DECIMAL_COMMA.fullmatch(unquoted(text)):
                raise
        return values.pop()

    def allows(self, value: Entries, remark: Remark) -> bool:
        """`by column` or `normalised` may ask the reader to do something to the entries."""
        words = set(remark.words)
        is_by_column = self.columns > 1 and "column" in words
        is_unfinished = (
            any("normali" in word for word in words) and 100 * abs(exact_sum(value) - 1) > 1
        )
        return is_about_the_same(self, value, remark) and not (is_by_column or is_unfinished)

    def evaluate(self, formula: str, variables: Mapping[str, Fraction]) -> Entries:
        return tuple([evaluate(entry.strip(), variables) for entry in formula.split(";")])

    def _nested(self, texts: Sequence[str]) -> str:
        if self.columns > 1:
            starts = range(0, len(texts), self.columns)
            texts = [f"[{', '.join(texts[start : start + self.columns])}]" for start in starts]
        return f"[{', '.join(texts)}]"

    def from_entries(self, texts: Sequence[str]) -> str:
        """Each is read by itself, so that a comma in one cannot part it in two."""
        entry = self.entry
        return self._nested(
            [t if plain_number(t) is not None else entry.write(entry.read(t)) for t in texts]
        )

    def write(self, value: Iterable[Any]) -> str:
        return self._nested([self.entry.write(entry) for entry in flat(value)])

    def python(self, value: Entries, typed: str) -> str:
        listed = self._nested([self.entry.python(entry, typed) for entry in value])
        if constructor := _CONSTRUCTOR.search(typed):
            # A row or a column stays one.
            inner = typed[constructor.end() :].replace(" ", "")
            is_row = (inner.count("[") == 2) != (".T" in inner)
            array = f'__import__("numpy").{constructor[1] or "array"}({listed})'
            if self.columns == 1 and inner.startswith("([["):
                return f"{array}.reshape{(1, -1) if is_row else (-1, 1)}"
            return array
        return super().python(value, typed)

    def display(self, value: Entries) -> str:
        return self._nested([as_decimal(entry, self.decimals + 1) for entry in value])

    def key_value(self) -> Entries:
        return self.key

    def same(self, value: Entries, target: Entries) -> bool:
        return all(map(self.entry.same, value, target))

    def clearly_wrong(self, value: Iterable[Any]) -> bool:
        pairs = zip(self.key, flat(value), strict=True)
        return any(Number(key, self.decimals).clearly_wrong(entry) for key, entry in pairs)

    def is_possible(self, value: Entries) -> bool:
        return not self.positive or min(value[:: self.columns + 1 if self.columns > 1 else 1]) > 0

    def is_slip(self, value: Entries) -> bool:
        """One wrong entry, which a symmetric matrix shows twice, or slips in several."""
        wrong = self._wrong(value)
        is_one = len({(self.key[n], value[n]) for n in wrong}) == 1 and len(wrong) <= 2
        return (is_one and len(wrong) < len(self.key)) or all(
            Number(self.key[n], self.decimals).is_slip(value[n]) for n in wrong
        )

    def mark(self, value: Entries) -> Verdict:
        """A share for each right entry beyond those that a guess would get."""
        if not (wrong := self._wrong(value)):
            return RIGHT
        verdicts = [Number(self.key[n], self.decimals).mark_without_clue(value[n]) for n in wrong]
        lost = sum(1 - verdict.credit for verdict in verdicts)
        credit = max(1 - Fraction(lost) / (self._missed_by_a_guess() or 1), Fraction(0))
        if all(verdict.credit for verdict in verdicts):
            return Verdict(credit or verdicts[0].credit, verdicts[0].remark)
        clue = clues.about_entries(value, self.key, self.columns, self.decimals, self.entry.same)
        if len(wrong) == len(self.key):
            return Verdict(credit, clue=clue)
        places = [
            f"({n // self.columns + 1}, {n % self.columns + 1})" if self.columns > 1 else f"{n + 1}"
            for n in wrong
        ]
        which = "entry" if len(wrong) == 1 else "entries"
        return Verdict(credit, f"All is right but {which} {', '.join(places)}.", clue=clue)

    def _wrong(self, value: Entries) -> list[int]:
        return [n for n, is_same in enumerate(map(self.entry.same, value, self.key)) if not is_same]

    def _missed_by_a_guess(self) -> int:
        """By the best of these: zeros, ones, a uniform distribution, or the identity."""
        size = len(self.key)
        guesses = [(Fraction(entry),) * size for entry in (0, 1, Fraction(1, size))]
        identity = tuple(Fraction(n // self.columns == n % self.columns) for n in range(size))
        return min(len(self._wrong(guess)) for guess in (*guesses, identity))
