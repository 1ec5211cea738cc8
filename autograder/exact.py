"""Writing exact fractions. Floats are avoided: they round some halves the wrong way."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import lcm


def rounded(value: Fraction, places: int) -> str:
    """The value with this many decimals, halves rounded away from zero."""
    return _rounded(*value.as_integer_ratio(), places)


@lru_cache(maxsize=4096)  # By whole numbers, as hashing a fraction is slow.
def _rounded(numerator: int, denominator: int, places: int) -> str:
    units = (2 * abs(numerator) * 10**places + denominator) // (2 * denominator)
    whole, decimals = divmod(units, 10**places)
    sign = "-" if numerator < 0 and units else ""
    return f"{sign}{whole}.{decimals:0{places}}" if places else f"{sign}{whole}"


def trimmed(value: Fraction, places: int = 2) -> str:
    """The value with at most this many decimals."""
    return rounded(value, places).rstrip("0").rstrip(".")


def exact_sum(values: Iterable[Fraction]) -> Fraction:
    """It reduces once, where `sum` does so at every term."""
    ratios = [value.as_integer_ratio() for value in values]
    common = lcm(*[denominator for _, denominator in ratios])
    return Fraction(sum([n * (common // d) for n, d in ratios]), common)


def terminates(value: Fraction) -> bool:
    """Whether twenty decimals write the value exactly."""
    return 10**20 % value.denominator == 0


def is_unwieldy(value: Fraction) -> bool:
    """Whether nobody would write it as a fraction, as when it stands for an irrational number."""
    return value.denominator > 10**20


def leading_zeros(value: Fraction) -> int:
    """After the decimal point: 2 for 0.003."""
    numerator, denominator = value.as_integer_ratio()
    if not 0 < abs(numerator) < denominator:
        return 0
    return Decimal((denominator - 1) // abs(numerator)).adjusted()


def exact_text(value: Fraction) -> str:
    """`0.35` where a decimal is exact, else `1/3`."""
    return trimmed(value, 20) if terminates(value) else str(value)
