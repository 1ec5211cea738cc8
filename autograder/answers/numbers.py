"""Counts, real numbers and probabilities."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from msgspec import UNSET, UnsetType

from autograder.answers import clues, slips
from autograder.answers.arithmetic import evaluate, number_of, plain_number
from autograder.answers.base import HALF, RIGHT, WRONG, AnswerType, UnreadableError, Verdict
from autograder.answers.equations import agreed, equation, with_restatement
from autograder.answers.numerals import two_readings
from autograder.answers.remarks import Remark
from autograder.answers.tallies import LargestTable, TableSizes
from autograder.answers.tokens import Tokens
from autograder.exact import exact_text, is_unwieldy, leading_zeros, rounded, terminates, trimmed

_LARGEST_HELPFUL_DENOMINATOR = 999
_MOST_PLACES_SHOWN = 12
_NUMBER_WORDS = {"one", "two", "three", "four", "each", "every", "both", "add", "off", "other"}
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def as_fraction(number: Any) -> Fraction:
    """A float means the decimal that it prints as."""
    if isinstance(number, Fraction):
        return number
    return Fraction(number if isinstance(number, int) else str(number))


def as_decimal(value: Fraction, places: int) -> str:
    """Exact if it can be. A small number gets more places, so that it keeps two digits."""
    if terminates(value):
        return exact_text(value)
    return rounded(value, max(places, min(leading_zeros(value) + 2, _MOST_PLACES_SHOWN)))


def _decimal_and_fraction(value: Fraction, places: int) -> str:
    decimal = as_decimal(value, places)
    if terminates(value):
        return decimal
    if value.denominator > _LARGEST_HELPFUL_DENOMINATOR:
        return f"≈ {decimal}"
    return f"{decimal} ({value})"


def is_about_the_same(answer: AnswerType, value: Any, remark: Remark) -> bool:
    """A remark on numbers has no number or sign of its own, unless it works out the same value."""
    if all(word[0].isalpha() and word not in _NUMBER_WORDS for word in remark.words):
        # Both `1 - the prior` and `2 to the N` go on with the arithmetic.
        if remark.text[0] == "-":
            return remark.words[0] in ("by", "using", "from", "see", "rounded", "this", "we")
        return remark.is_clause or all(word.islower() for word in remark.words)
    with suppress(UnreadableError):
        return remark.is_reason and answer.same(answer.parse(remark.text), value)
    return False


class Numeric(AnswerType, frozen=True):
    def allows(self, value: Fraction, remark: Remark) -> bool:
        return is_about_the_same(self, value, remark)

    @property
    def tolerance(self) -> Fraction:
        return Fraction(0)

    def parse(self, text: str) -> Fraction:
        if (plain := plain_number(text)) is not None:
            return plain
        return self._worked_out(equation(text))

    def _worked_out(self, written: list[Tokens]) -> Fraction:
        sides = [side for whole in written for side in with_restatement(whole)]
        if len(sides) == 1:
            return number_of(sides[0])
        return agreed(sides, lambda side: (number_of(side),), self.tolerance)[0]

    def evaluate(self, formula: str, variables: Mapping[str, Fraction]) -> Fraction:
        return evaluate(formula, variables)

    def write(self, value: Fraction) -> str:
        return trimmed(value, 18) if is_unwieldy(value) else str(value)

    def python(self, value: Fraction, typed: str) -> str:
        # numpy has no use for a Fraction, so only a student who wrote one gets one.
        if "Fraction" in typed:
            return f'__import__("fractions").Fraction("{value}")'
        return str(value)

    def display(self, value: Fraction) -> str:
        return _decimal_and_fraction(value, 4)


class Count(Numeric, frozen=True, tag="count"):
    key: int
    tally: TableSizes | LargestTable | UnsetType = UNSET
    """How it follows from earlier parts that are no numbers."""

    for_partial_credit = ("tally",)
    shape = "count"
    example = "a whole number, or arithmetic such as 1 + 2 * 2**3"
    hint = "Write a whole number, or arithmetic like 1 + 2 × 2^3."

    def parse(self, text: str) -> Fraction:
        if "." not in text and (plain := plain_number(text)) is not None:
            return plain
        sides = equation(text, is_whole=True)
        number = sides[-1][0].text if len(sides[-1]) == 1 else ""
        if _THOUSANDS_OR_DECIMAL.fullmatch(number) and number[-3:] != "000":
            raise two_readings(number, number.replace(".", ""), number)
        return self._worked_out(sides)

    def key_value(self) -> Fraction:
        return Fraction(self.key)

    def mark(self, value: Fraction) -> Verdict:
        if value == self.key:
            return RIGHT
        return WRONG._replace(clue=clues.about_number(value, self.key_value(), 0, self.same))

    def clearly_wrong(self, value: Fraction | int) -> bool:
        return value != self.key

    def is_possible(self, value: Fraction) -> bool:
        return value.denominator == 1 and (value >= 0 or self.key < 0)

    def is_slip(self, value: Fraction) -> bool:
        return slips.is_slip(value, self.key_value(), 0)


class Number(Numeric, frozen=True, tag="number"):
    """Right when less than one unit off in the last decimal asked for, so rounded up or down."""

    key: Fraction
    decimals: int = 3
    positive: bool | UnsetType = UNSET
    """True for a variance, a density or the like, which no slip can make negative."""

    for_partial_credit = ("positive",)
    shape = "number"
    may_be_negative = True
    example = "a number, or arithmetic such as -1 + 2 / 3"
    hint = "Write a decimal like −1.234, or a fraction like 9/7."

    @property
    def tolerance(self) -> Fraction:
        return Fraction(1, 10**self.decimals)

    def key_value(self) -> Fraction:
        return self.key

    def display(self, value: Fraction) -> str:
        return _decimal_and_fraction(value, self.decimals + 1)

    def mark(self, value: Fraction) -> Verdict:
        verdict = self.mark_without_clue(value)
        return verdict if verdict.credit else verdict._replace(clue=self._clue(value))

    def _clue(self, value: Fraction) -> str:
        return clues.about_number(value, self.key, self.decimals, self.same)

    def mark_without_clue(self, value: Fraction) -> Verdict:
        if self.same(value, self.key):
            return RIGHT
        if slips.is_rounded_too_far(value, self.key, self.decimals):
            return Verdict(HALF, f"It is rounded too far: give {self.decimals} decimals.")
        return WRONG

    def is_possible(self, value: Fraction) -> bool:
        return value > 0 or not self.positive

    def is_slip(self, value: Fraction) -> bool:
        return slips.is_slip(value, self.key, self.decimals)

    def same(self, value: Fraction, target: Fraction) -> bool:
        # Zero never passes for a small number, but float noise passes for zero.
        same_sign = not target or value.numerator * target.numerator > 0
        return same_sign and self._units_apart(value, target) < 1

    def clearly_wrong(self, value: Fraction | int) -> bool:
        return self._units_apart(value, self.key) >= 2

    def _units_apart(self, one: Fraction | int, other: Fraction) -> int:
        """Whole units of the last decimal. In integers, as subtracting fractions is slow."""
        a, b, c, d = map(int, (one.numerator, one.denominator, other.numerator, other.denominator))
        scale: int = 10**self.decimals
        return abs(a * d - c * b) * scale // (b * d)


class Probability(Number, frozen=True, tag="probability"):
    shape = "probability"
    may_be_negative = False
    example = "a number from 0 to 1, or arithmetic such as 0.2 * 0.5 / 0.7"
    hint = "Write a decimal like 0.123, or a fraction like 2/7."

    def is_possible(self, value: Fraction) -> bool:
        return 0 <= value.numerator <= value.denominator or self.same(value, self.key)

    def mark(self, value: Fraction) -> Verdict:
        if self.is_possible(value):
            return super().mark(value)
        if self.same(value / 100, self.key):
            return WRONG._replace(remark="It is right if it is a percentage.", for_staff=True)
        return WRONG._replace(remark="A probability lies between 0 and 1.", clue=self._clue(value))

    def _clue(self, value: Fraction) -> str:
        return clues.about_probability(value, self.key, self.decimals, self.same)
