"""What the signs and functions of typed arithmetic do, within limits on size."""

from fractions import Fraction
from functools import reduce
from math import factorial
from typing import TypeAlias

from autograder import reals
from autograder.answers.base import RefusedError, UnreadableError
from autograder.answers.numerals import MOST_DIGITS, TOO_LARGE

Value: TypeAlias = "Fraction | tuple[Value, ...]"
"""A number, a vector, or the rows of a matrix."""

EXPECTED = "Expected a number, or arithmetic on numbers."

_MOST_BITS = MOST_DIGITS * 10 // 3
_LARGEST_FACTORIAL = 400
_LARGEST_DIAGONAL = 30
_CONVERSIONS = {"float", "float16", "float32", "float64", "Decimal", "Fraction", "Rational"}
_TRUNCATIONS = {"int", "int8", "int16", "int32", "int64"}
_CONSTRUCTORS = {"array", "matrix", "list", "tuple", "asarray", "tensor", "Matrix", "vector", "c"}
# Not LOG, which in a spreadsheet has the base 10.
_IN_CAPITALS = {"ROUND", "SUM", "LN", "EXP", "SQRT", "Ln", "Log", "Exp", "Sqrt"}
_FUNCTIONS = {"exp": reals.exp, "log": reals.log, "ln": reals.log, "sqrt": reals.sqrt}


def scalar(value: Value) -> Fraction:
    if isinstance(value, tuple):
        raise UnreadableError(EXPECTED)
    return value


def dimensions(value: Value) -> tuple[int, ...] | None:
    """None if its rows differ in length."""
    if not isinstance(value, tuple):
        return ()
    inner, *others = set(map(dimensions, value))
    return None if others or inner is None else (len(value), *inner)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def bounded(value: Fraction) -> Fraction:
    if _bits(value) > _MOST_BITS:
        raise RefusedError(TOO_LARGE)
    return value


def power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1:
        return bounded(reals.power(base, exponent))
    if max(_bits(base) - 1, 1) * abs(exponent) > _MOST_BITS:
        raise RefusedError(TOO_LARGE)
    return bounded(Fraction(base**exponent.numerator))


def scaled(value: Value, factor: Fraction) -> Value:
    if isinstance(value, tuple):
        return tuple([scaled(entry, factor) for entry in value])
    return bounded(value * factor)


def added(left: Value, right: Value) -> Value:
    if isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
        return tuple(map(added, left, right))
    return bounded(scalar(left) + scalar(right))


def transposed(array: tuple[Value, ...]) -> Value:
    rows = [row for row in array if isinstance(row, tuple)]
    if not rows:
        return array
    if len(rows) < len(array) or len(set(map(len, rows))) > 1:
        raise UnreadableError("Expected rows of the same length.")
    return tuple(zip(*rows, strict=True))


def called(function: str, argument: Value) -> Value:
    if function in _IN_CAPITALS:
        function = function.lower()
    match function, argument:
        case "Fraction" | "Rational", (Fraction() as numerator, Fraction() as denominator):
            return bounded(numerator / denominator)
        case "round", Fraction() as number:
            return Fraction(round(number))
        case "round", (Fraction() as number, Fraction() as places):
            if places.denominator == 1 and abs(places) < MOST_DIGITS:
                return round(number, int(places))
        case "factorial", Fraction() as number:
            if number.denominator == 1 and 0 <= number <= _LARGEST_FACTORIAL:
                return Fraction(factorial(number.numerator))
        case "diag", tuple(entries) if len(entries) <= _LARGEST_DIAGONAL:
            columns = range(len(entries))
            return tuple(
                tuple([scalar(entry) if column == row else Fraction(0) for column in columns])
                for row, entry in enumerate(entries)
            )
        case "sum", tuple(terms) if dimensions(terms) == (len(terms),):
            return reduce(added, terms)
        case "pow", (Fraction() as base, Fraction() as exponent):
            return power(base, exponent)
        case _, tuple() if function in _CONSTRUCTORS:
            return argument
        case "array", _:
            return argument
        case _, Fraction() as number if function in _FUNCTIONS:
            return bounded(_FUNCTIONS[function](number))
        case _, Fraction() if function in _CONVERSIONS:
            return argument
        case _, Fraction() as number if function in _TRUNCATIONS:
            return Fraction(int(number))
    raise UnreadableError(EXPECTED)
