"""Irrational numbers, as fractions that are right to 40 digits.

`decimal` gives the same digits on every machine, which `math` does not promise.
"""

from decimal import Context, Decimal
from fractions import Fraction

_CONTEXT = Context(prec=40, Emax=999, Emin=-999)

PI = Fraction("3.141592653589793238462643383279502884197")


def _decimal(value: Fraction | int) -> Decimal:
    return _CONTEXT.divide(value.numerator, value.denominator)


def exp(value: Fraction | int) -> Fraction:
    return Fraction(_CONTEXT.exp(_decimal(value)))


def log(value: Fraction | int) -> Fraction:
    """The natural logarithm."""
    return Fraction(_CONTEXT.ln(_decimal(value)))


def sqrt(value: Fraction | int) -> Fraction:
    return Fraction(_CONTEXT.sqrt(_decimal(value)))


def power(base: Fraction, exponent: Fraction) -> Fraction:
    return Fraction(_CONTEXT.power(_decimal(base), _decimal(exponent)))


def logistic(value: Fraction | int) -> Fraction:
    return 1 / (1 + exp(-value))
