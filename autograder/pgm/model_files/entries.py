"""Table entries as exact fractions, and rows that sum to exactly 1.

Inference multiplies each table by the common denominator of its entries. Dividing every rounded
row by its own sum would give each row a denominator of its own, and the table their product. So a
row is divided only where that is simple, and otherwise its largest entry takes up the difference.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Context
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm

from autograder.errors import InputError
from autograder.exact import trimmed
from autograder.pgm.model_files.limits import LARGEST_EXPONENT, LONGEST_DENOMINATOR, LONGEST_NUMBER
from autograder.pgm.model_files.text import quoted

Row = tuple[Fraction, ...]

_DECIMAL = re.compile(r"([-+]?)(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:[eE]([-+]?[0-9]+))?")
_FRACTION = re.compile(r"([0-9]+) ?/ ?(0*[1-9][0-9]*)")
_LARGEST_DENOMINATOR = 10**LONGEST_DENOMINATOR
_SIMPLE_DENOMINATOR = 1_100


@lru_cache(maxsize=4096)
def number(text: str) -> Fraction:
    """A decimal or a fraction that is not negative."""
    if len(text) > LONGEST_NUMBER:
        raise InputError(f"{quoted(text)} is over the limit of {LONGEST_NUMBER} characters.")
    if not (match := _DECIMAL.fullmatch(text)):
        if match := _FRACTION.fullmatch(text):
            return Fraction(int(match[1]), int(match[2]))
        raise InputError(f"{quoted(text)} is not a number. Write it like 0.25, with a point.")
    sign, whole, decimals, exponent = match.groups("0")
    if abs(int(exponent)) > LARGEST_EXPONENT:
        raise InputError(f"The exponent of {text} is past the limit of {LARGEST_EXPONENT}.")
    digits, places = int(whole + decimals), len(decimals) - int(exponent)
    if sign == "-" and digits:
        raise InputError(f"{text} is negative. No entry of a table can be.")
    if places >= 15:
        # A double that was printed in full: 0.3090000000000001 means 0.309.
        unit = 10 ** (places - 9)
        short = (digits + unit // 2) // unit
        if short and abs(digits - short * unit) * 10**6 <= unit:
            digits, places = short, 9
    return Fraction(digits, 10**places) if places >= 0 else Fraction(digits * 10**-places)


def normalised(entries: Sequence[str], counts: bool = False) -> Row:
    """The row, made to sum to 1 if it is off by rounding, or holds counts where they may be."""
    row = tuple([number(entry) for entry in entries])
    scale = common_denominator(row)
    if scale is None:
        raise InputError(f"Its common denominator is over {LONGEST_DENOMINATOR} digits long.")
    units = [entry.numerator * (scale // entry.denominator) for entry in row]
    total = sum(units)
    if total == scale:
        return row
    percentages = abs(total - 100 * scale) * 10 <= scale
    if counts and total and (scale == 1 or percentages):
        return tuple([Fraction(unit, total) for unit in units])
    if not _off_by_rounding(units, scale) or any("/" in entry for entry in entries):
        raise InputError(
            f"Its entries sum to {trimmed(Fraction(total, scale), 9)}, not 1. Correct them."
        )
    if total <= _SIMPLE_DENOMINATOR * gcd(*units):
        return tuple([Fraction(unit, total) for unit in units])
    if scale > 10**7 and (short := _before_single_precision(row)):
        return short
    return _topped_up(row, Fraction(scale - total, scale))


def _off_by_rounding(units: Sequence[int], scale: int) -> bool:
    gap = abs(sum(units) - scale)
    if gap * 1000 < scale:
        return True
    # Rounding moves each entry by at most half of the last decimal place.
    places = next((places for places in (2, 3, 4) if 10**places % scale == 0), None)
    entries = sum(map(bool, units))
    return places is not None and gap * 50 <= scale and 2 * gap * 10**places < entries * scale


def _before_single_precision(row: Row) -> Row | None:
    """0.9 and 0.1, from the 0.8999999762 and 0.1000000015 that single precision makes of them."""
    short = _significant(row, 6)
    close = all(abs(a - b) * 10**7 <= a for a, b in zip(row, short, strict=True))
    return short if close and sum(short) == 1 else None


def _significant(row: Row, digits: int) -> Row:
    divide = Context(prec=digits).divide
    return tuple([Fraction(divide(entry.numerator, entry.denominator)) for entry in row])


def _topped_up(row: Row, gap: Fraction) -> Row:
    largest = row.index(max(row))
    return (*row[:largest], row[largest] + gap, *row[largest + 1 :])


def common_denominator(entries: Iterable[Fraction]) -> int | None:
    """None if it is past the limit."""
    common = 1
    for denominator in {entry.denominator for entry in entries}:
        if (common := lcm(common, denominator)) > _LARGEST_DENOMINATOR:
            return None
    return common


def within_denominator_limit(rows: list[Row]) -> list[Row]:
    """The rows as they are, or as decimals if they have very many different denominators."""
    if common_denominator(entry for row in rows for entry in row):
        return rows
    decimals = [_significant(row, 15) for row in rows]
    return [_topped_up(row, 1 - sum(row, Fraction())) for row in decimals]
