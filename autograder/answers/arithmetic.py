"""Arithmetic as people type it, evaluated exactly and without running anything.

list    = row { (";" | line break) row }
row     = sum { ("," | space) sum }
sum     = product { ("+" | "-") product }
product = signed { [ "*" | "/" ] signed }
signed  = { "+" | "-" } atom [ "%" | "!" ] [ "^" signed | transpose ]
atom    = number | name | function atom | "(" list ")" | "[" list "]" | "{" sum "}"
"""

import re
from collections.abc import Mapping
from copy import copy
from decimal import DecimalException
from fractions import Fraction
from functools import lru_cache

from autograder import reals
from autograder.answers import operations
from autograder.answers.base import RefusedError, UnreadableError, tidied, unquoted
from autograder.answers.numerals import joined, numeral, with_raised_points
from autograder.answers.operations import EXPECTED, Value, bounded, scalar
from autograder.answers.tokens import CLOSING, Parser, Token, Tokens, tokenise

_PLAIN = re.compile(r"(-?\d{1,30})(?:/([1-9]\d{0,30})|\.(\d{1,30}))?", re.ASCII)
_CONSTANTS = {"pi": reals.PI, "π": reals.PI}
_WITHOUT_BRACKETS = ("ln", "log")
_MOST_ARRAY_STEPS = 12
_LARGEST_LONE_FACTORIAL = 12
_TRANSPOSES = (("^", "{", "T", "}"), ("^", "T"), (".", "T"), ("T",), ("′",), ('"',))
_CONVENTIONS = ((False, False), (False, True), (True, False), (True, True))


def plain_number(text: str) -> Fraction | None:
    """The quick way to read `17`, `0.375` and `3/8`."""
    if plain := _PLAIN.fullmatch(text):
        whole, denominator, decimals = plain.groups("")
        return Fraction(int(whole + decimals), int(denominator or 10 ** len(decimals)))
    return None


def evaluate(text: str, variables: Mapping[str, Fraction] | None = None) -> Fraction:
    """The exact value of text such as `0,375`, `37.5%`, `1 + 2*2^3` or `Fraction(3, 8)`."""
    if (plain := plain_number(text)) is not None:
        return plain
    return number_of(_formula(text), variables)


@lru_cache(maxsize=64)
def _formula(text: str) -> Tokens:
    return with_raised_points(tokenise(unquoted(tidied(text)).lstrip("≈~ ")), is_whole=False)


def number_of(tokens: Tokens, variables: Mapping[str, Fraction] | None = None) -> Fraction:
    return scalar(value_of(tokens, (), EXPECTED, variables))


def value_of(
    tokens: Tokens,
    dimensions: tuple[int, ...],
    expected: str,
    variables: Mapping[str, Fraction] | None = None,
) -> Value:
    """Commas and spaces part either entries or digits. The dimensions asked for tell which."""
    fault = None
    for spaces_part_entries, commas_part_digits in _CONVENTIONS[: 4 if dimensions else 2]:
        try:
            parted = (
                joined(tokens, spaces=not spaces_part_entries) if commas_part_digits else tokens
            )
            value = _Arithmetic(parted, variables or {}, spaces_part_entries).whole()
        except UnreadableError as error:
            # A copy has no traceback, which would keep every caller's variant in memory.
            fault = _more_telling(fault, copy(error))
            continue
        if operations.dimensions(value) == dimensions:
            return value
    raise copy(fault) if fault and str(fault) != EXPECTED else UnreadableError(expected)


def _more_telling(earlier: UnreadableError | None, later: UnreadableError) -> UnreadableError:
    if earlier is None or str(earlier) == EXPECTED:
        return later
    return later if isinstance(later, RefusedError) else earlier


class _Arithmetic(Parser):
    expected = EXPECTED

    def __init__(self, tokens: Tokens, variables: Mapping[str, Fraction], spaces: bool) -> None:
        super().__init__(tokens)
        self.variables = variables
        self.spaces_part_entries = spaces
        self.array_steps = 0
        self.power_end = -1
        """Where the last exponent or root without brackets ended."""

    def whole(self) -> Value:
        try:
            value = self.list("end")
        except ZeroDivisionError:
            raise UnreadableError("It divides by zero.") from None
        except (DecimalException, OverflowError):
            raise RefusedError("It has no real value, or one that is too large.") from None
        self.require("end")
        return value

    def list(self, closing: str) -> Value:
        """Brackets around one item only group it, so a row and a column are the same vector."""
        first = self.sum()
        if self.next.kind == closing:
            return first
        rows, separators = [[first]], set()
        while True:
            separator = self.take().kind if self.next.kind in (",", "&", ";") else ""
            if self.next.text == "and":
                self.take()
                separator = ","
            if self.next.kind == closing:
                break
            if not (separator or self.begins_entry()):
                raise UnreadableError(EXPECTED)
            if separator == ";" or (not separator and self.next.gap == "\n"):
                rows.append([self.sum()])
                continue
            entry = self.sum()
            if not separator and isinstance(entry, tuple) and isinstance(rows[-1][-1], Fraction):
                rows[-1][-1] = self.times(rows[-1][-1], entry)  # 1/13 [4 5 4]
                continue
            rows[-1].append(entry)
            if not isinstance(entry, tuple):
                separators.add(separator)
        if len(separators) > 1:
            raise UnreadableError("Part all entries in the same way, such as by commas.")
        listed = [row[0] if len(row) == 1 else tuple(row) for row in rows]
        return listed[0] if len(listed) == 1 else tuple(listed)

    def begins_entry(self) -> bool:
        """As in numpy's output, `[1 -2]` has two entries and `[1 - 2]` has one."""
        token = self.next
        if not self.spaces_part_entries:
            return False
        if token.kind in ("+", "-"):
            return bool(token.gap) and not self.peek(1).gap
        return bool(token.gap) or (token.kind, self.peek(-1).kind) == ("[", "]")

    def sum(self) -> Value:
        value = self.product()
        while self.next.kind in ("+", "-") and not self.begins_entry():
            sign = self.take().kind
            term = self.product()
            if isinstance(value, tuple) or isinstance(term, tuple):
                value = operations.added(value, self.times(Fraction(int(f"{sign}1")), term))
            else:
                value = bounded(value + term if sign == "+" else value - term)
        return value

    def product(self) -> Value:
        value = self.signed()
        after_division = False
        while True:
            token = self.next
            if token.kind == "*" or (token.kind == "word" and token.text in ("x", "X")):
                if self.peek(-1).text == "0" and token.text in ("x", "X") and not token.gap:
                    raise UnreadableError(EXPECTED)  # To Python, 0x10 is sixteen.
                self.take()
                value, after_division = self.times(value, self.signed()), False
            elif token.kind == "/":
                self.take()
                divisor, after_division = scalar(self.signed()), True
                if isinstance(value, tuple):
                    value = self.times(value, 1 / divisor)
                else:
                    value = bounded(value / divisor)
            elif token.text == "and":
                return value
            elif (
                token.kind in ("word", "module", "√", "frac", "(", "[") and not self.begins_entry()
            ):
                value = self.side_by_side(value, after_division)
            else:
                return value

    def side_by_side(self, value: Value, after_division: bool) -> Value:
        """A product without its sign, as in `2 pi`, `(0.3)(0.5)` and `1/13 [4, 5, 4]`."""
        start, before, first = self.position, self.peek(-1), self.next
        after_power = self.power_end == start
        factor = self.signed()
        if isinstance(value, tuple):
            raise UnreadableError(EXPECTED)
        if isinstance(factor, tuple):
            return self.times(value, factor)
        if first.kind in ("(", "["):
            # 0.1(6) may repeat its last digit, and 0.375(3/8) may say the same thing again.
            is_digits = self.position - start == 3 and self.peek(-2).text.isdigit()
            is_repeated = abs(factor - value) <= abs(value) / 20
            is_doubtful = before.kind == "number" and (is_digits or is_repeated)
            if first.gap or first.kind == "[" or is_doubtful or before.kind not in ("number", ")"):
                raise UnreadableError(EXPECTED)
        if first.kind == "frac" and before.kind == "number":
            raise UnreadableError(EXPECTED)  # It may be a mixed number.
        if after_division or after_power:
            raise RefusedError(f"Put * and brackets after {before.text}, to show what is meant.")
        return self.times(value, factor)

    def times(self, left: Value, right: Value) -> Value:
        if not (isinstance(left, tuple) or isinstance(right, tuple)):
            return bounded(left * right)
        self.count_array_step()
        if isinstance(left, tuple):
            return operations.scaled(left, scalar(right))
        return operations.scaled(right, left)

    def count_array_step(self) -> None:
        """Each step touches every entry, so many of them would take long."""
        self.array_steps += 1
        if self.array_steps > _MOST_ARRAY_STEPS:
            raise UnreadableError("Work out the entries, and list them.")

    def signed(self) -> Value:
        self.descend()
        value: Value
        if self.next.kind in ("+", "-"):
            is_negative = self.take().kind == "-"
            value = self.signed()
            if is_negative:
                value = self.times(Fraction(-1), value) if isinstance(value, tuple) else -value
        elif self.next.text == "e" and self.peek(1).kind == "^" and "e" not in self.variables:
            self.take()
            value = bounded(reals.exp(self.exponent()))
        else:
            value = self.atom()
            if isinstance(value, tuple):
                value = self.transposed(value)
                if self.accept("%"):
                    value = self.times(value, Fraction(1, 100))
            elif self.next.kind == "^":
                value = operations.power(value, self.exponent())
        self.depth -= 1
        return value

    def exponent(self) -> Fraction:
        self.take()
        exponent = scalar(self.signed())
        if self.peek(-1).kind not in ("}", ")"):
            self.power_end = self.position
        return exponent

    def transposed(self, array: tuple[Value, ...]) -> Value:
        ahead = self.tokens[self.position : self.position + 4]
        signs = tuple(
            [
                "T" if token.text in ("T", "t") or token.kind == "⊤" else token.kind
                for token in ahead
            ]
        )
        for spelling in _TRANSPOSES:
            if signs[: len(spelling)] == spelling:
                self.count_array_step()
                for _ in spelling:
                    self.take()
                return operations.transposed(array)
        return array

    def atom(self) -> Value:
        token = self.take()
        if token.kind == "number":
            return self.number(token)
        if token.kind in CLOSING or token.kind == '"':
            closing = CLOSING.get(token.kind, '"')
            value = self.list(closing)
            self.require(closing)
            if token.kind == "{" and isinstance(value, tuple):
                raise UnreadableError("Expected the entries in order, in square brackets.")
            return value
        if token.kind == "frac" and self.next.kind == "{":
            numerator = scalar(self.nested_atom())
            return bounded(numerator / scalar(self.nested_atom()))
        if token.kind == "√":
            value = reals.sqrt(scalar(self.nested_atom()))
            if self.peek(-1).kind not in ("}", ")"):
                self.power_end = self.position
            return value
        if token.kind == "module":
            token = self.take()
            if token.text == "e":
                return reals.exp(1)
        if token.kind != "word":
            raise UnreadableError(EXPECTED)
        if (known := self.variables.get(token.text, _CONSTANTS.get(token.text))) is not None:
            return known
        return self.call(token.text)

    def nested_atom(self) -> Value:
        self.descend()
        value = self.atom()
        self.depth -= 1
        return value

    def number(self, token: Token) -> Fraction:
        value = bounded(numeral(token.text)[0])
        if self.next.kind == "%":
            self.take()
            return value / 100
        if self.next.kind == "!" and token.text.isdigit():
            self.take()
            is_alone = self.position == 2 and self.next.kind == "end"
            if is_alone and value > _LARGEST_LONE_FACTORIAL:
                raise RefusedError("Its ! may be a factorial or an exclamation mark.")
            return scalar(operations.called("factorial", value))
        return value

    def call(self, function: str) -> Value:
        if self.next.kind in ("(", "{"):
            argument = self.nested_atom()
        elif function in _WITHOUT_BRACKETS and self.next.kind == "frac":
            argument = self.nested_atom()
            self.power_end = self.position
        elif function in _WITHOUT_BRACKETS and self.next.kind == "number":
            argument = numeral(self.take().text)[0]
            if self.next.kind not in ("+", "-", ")", "]", "}", ",", ";", "end"):
                raise UnreadableError("Put the argument of a function in brackets.")
        else:
            raise UnreadableError(EXPECTED)
        if function in ("diag", "sum"):
            self.count_array_step()
        return operations.called(function, argument)
