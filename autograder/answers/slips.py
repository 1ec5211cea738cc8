"""Telling a slip of the pen, or early rounding, from a number that is simply wrong."""

from collections.abc import Iterator
from fractions import Fraction
from math import trunc

from autograder.exact import rounded

_MOST_PLACES = 12


def is_slip(value: Fraction, key: Fraction, decimals: int) -> bool:
    """Within a tenth of the key, or but for its sign, one digit, or two that are swapped."""
    if not value:
        return False
    if 10 * abs(value - key) <= abs(key) or abs(value + key) * 10**decimals < 1:
        return True
    typed = next((n for n in range(decimals, _MOST_PLACES) if 10**n % value.denominator == 0), 0)
    return _is_mistyped(str(value), str(key)) or any(
        _is_mistyped(rounded(value, places), rounded(shortened, places))
        for places in {decimals, max(decimals, typed)}
        for shortened in _shortened(key, places)
    )


def mistyped_digits(value: Fraction, key: Fraction, decimals: int) -> int:
    """1 for one wrong digit, 2 for two that are swapped, else 0. Three digits have to be there."""
    typed, right = rounded(value, decimals), rounded(key, decimals)
    if len(right.replace(".", "").lstrip("-0")) < 3 or not _is_mistyped(typed, right):
        return 0
    return sum(one != other for one, other in zip(typed, right, strict=True))


def is_rounded_too_far(value: Fraction, key: Fraction, decimals: int) -> bool:
    """With two decimals or two digits left. A single digit may as well be a guess."""
    return bool(value) and any(
        10**places % value.denominator == 0
        and (places > 1 or len(str(abs(value) * 10**places).rstrip("0")) > 1)
        and value in _shortened(key, places)
        for places in range(decimals)
    )


def _shortened(key: Fraction, places: int) -> Iterator[Fraction]:
    yield Fraction(rounded(key, places))
    yield Fraction(trunc(key * 10**places), 10**places)


def _is_mistyped(typed: str, right: str) -> bool:
    pairs = [pair for pair in zip(typed, right, strict=False) if pair[0] != "."]
    wrong = [n for n, (one, other) in enumerate(pairs) if one != other]
    if len(typed) != len(right) or not all("".join(pairs[n]).isdigit() for n in wrong):
        return False
    is_swap = len(wrong) == 2 and wrong[1] == wrong[0] + 1
    return len(wrong) == 1 or (is_swap and pairs[wrong[0]] == pairs[wrong[1]][::-1])
