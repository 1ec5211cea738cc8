"""Arithmetic as people type it, evaluated exactly and without running anything."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from decimal import DecimalException
from fractions import Fraction
from functools import lru_cache
from math import factorial

from autograder import reals
from autograder.answers.base import RefusedError, UnreadableError, unquoted

MOST_DIGITS = 1000
DEEPEST_NESTING = 50

_MOST_BITS = MOST_DIGITS * 10 // 3
_LARGEST_FACTORIAL = 400
_SIGNS = str.maketrans(dict.fromkeys("×·⋅∗", "*") | dict.fromkeys("÷⁄∕", "/") | {"^": "**"})
_ROOT = re.compile(r"√ ?([\d.]+|pi\b)?")
_FACTORIAL = re.compile(r"(?<![\w.])(\d+)!(?!=)")
_BARE_ARGUMENT = re.compile(r"\b(ln|log) ([\d.]+)(?= ?(?:[-+)]|$))")
_WITHOUT_BRACKETS = re.compile(r"[a-z] [\d.]")
_SIDE_BY_SIDE = re.compile(r"([/*]\*? ?)?(?<![\w.])([\d.]+) ?(?=(?:pi|exp|log|ln|sqrt)\b)")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_NUMERAL = re.compile(
    r"(?<![\w.])(?P<digits>\d+(?:_\d+)*\.?\d*|\.\d+)(?:e(?P<exponent>[+-]?\d+))?(?![\w.])"
    r"(?P<percent> ?%(?! ?[\w(.]))?",
    re.ASCII | re.IGNORECASE,
)
_WITH_COMMAS = re.compile(r"(?<![\w.,])\d+(?:,\d+)+(?![.,])", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+")
_PLAIN = re.compile(r"(-?\d{1,30})(?:/([1-9]\d{0,30})|\.(\d{1,30}))?", re.ASCII)
_CALL = re.compile(r"[A-Za-z]\w* ?\(")

_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_CONVERSIONS = {"float", "float16", "float32", "float64", "Decimal", "Fraction", "Rational"}
_TRUNCATIONS = {"int", "int8", "int16", "int32", "int64"}
_FUNCTIONS = {"exp": reals.exp, "log": reals.log, "ln": reals.log, "sqrt": reals.sqrt}
_MODULES = {"math", "np", "numpy", "fractions", "decimal", "sp", "sympy"}

_EXPECTED = "Expected a number, or arithmetic on numbers."
_TOO_LARGE = f"It makes a number of more than {MOST_DIGITS} digits."


def evaluate(text: str, variables: Mapping[str, Fraction] | None = None) -> Fraction:
    """The exact value of text such as `0,375`, `37.5%`, `1 + 2*2^3` or `Fraction(3, 8)`."""
    if plain := _PLAIN.fullmatch(text):
        whole, denominator, decimals = plain.groups("")
        return Fraction(int(whole + decimals), int(denominator or 10 ** len(decimals)))
    try:
        tree, numerals = _parsed(text)
        return _value(tree, {"pi": reals.PI, **(variables or {}), **numerals}, depth=0)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UnreadableError(_EXPECTED) from None
    except ZeroDivisionError:
        raise UnreadableError("It divides by zero.") from None
    except (DecimalException, OverflowError):
        raise RefusedError("It has no real value, or one that is too large.") from None


@lru_cache(maxsize=64)
def _parsed(text: str) -> tuple[ast.expr, Mapping[str, Fraction]]:
    """The expression with a name in place of each numeral, and the values of those names."""
    values: dict[str, Fraction] = {}

    def name_numeral(numeral: re.Match[str]) -> str:
        # Python's parser would make 0.1 a float, and refuse 017.
        name = f"numeral·{len(values)}"  # A typed · has become *, so no typed name is this.
        exponent = int(numeral["exponent"] or 0) - (2 if numeral["percent"] else 0)
        values[name] = Fraction(numeral["digits"])
        if exponent:
            values[name] *= _power(Fraction(10), Fraction(exponent))
        return f"({name})"

    text = unquoted(text).lstrip("≈~ ").translate(_SIGNS)
    text = _ROOT.sub(
        lambda root: f"sqrt({root[1]})" if root[1] else "sqrt",
        re.sub(r"(?<![^\W\d])π", " pi", text).strip(),
    )
    text = _BARE_ARGUMENT.sub(r"\1(\2)", _FACTORIAL.sub(r"factorial(\1)", text))
    if _WITHOUT_BRACKETS.search(text):
        raise UnreadableError("Put the argument of a function in brackets.")
    text = _SIDE_BY_SIDE.sub(_multiplied, text)
    text = _RAISED.sub(lambda raised: f"**({raised[0].translate(_SUPERSCRIPTS)})", text)
    # In a call, as in Fraction(3,8) or Fraction("3/8"), commas and quotes are Python's.
    text = text.replace('"', "") if _CALL.search(text) else _WITH_COMMAS.sub(_without_commas, text)
    return ast.parse(_NUMERAL.sub(name_numeral, text), mode="eval").body, values


def _multiplied(factor: re.Match[str]) -> str:
    """As in 2 pi. After a division or a power, as in 1/2 pi, that has two readings."""
    if (factor[1] or "").strip() in ("/", "**"):
        raise RefusedError(f"Put * and brackets after {factor[2]}, to show what is meant.")
    return f"{factor[0]}*"


def _without_commas(number: re.Match[str]) -> str:
    text = number[0]
    whole, decimal = text.replace(",", ""), text.replace(",", ".")
    if not _GROUPED.fullmatch(text):
        return decimal
    if text.count(",") == 1:
        raise RefusedError(f"{text} has two readings: {whole} and {decimal}.")
    return whole


def _value(node: ast.expr, values: Mapping[str, Fraction], depth: int) -> Fraction:
    if depth > DEEPEST_NESTING:
        raise UnreadableError(f"It is nested more than {DEEPEST_NESTING} deep.")

    def value(operand: ast.expr) -> Fraction:
        return _value(operand, values, depth + 1)

    # A long sum leans to the left; that is length, not nesting.
    steps = []
    while isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        steps.append((_OPERATORS[type(node.op)], node.right))
        node = node.left
    match node:
        case ast.Name(name) if name in values:
            result = values[name]
        case ast.Attribute(ast.Name(module), "pi" | "e" as constant) if module in _MODULES:
            result = reals.PI if constant == "pi" else reals.exp(1)
        case ast.BinOp(ast.Name("e"), ast.Pow(), exponent) if "e" not in values:
            result = reals.exp(value(exponent))
        case ast.UnaryOp(ast.USub(), operand):
            result = -value(operand)
        case ast.UnaryOp(ast.UAdd(), operand):
            result = value(operand)
        case ast.BinOp(base, ast.Pow(), exponent):
            result = _power(value(base), value(exponent))
        case ast.Call(ast.Name(function), arguments, []):
            result = _call(function, [value(argument) for argument in arguments])
        case ast.Call(ast.Attribute(ast.Name(module), function), arguments, []) if (
            module in _MODULES
        ):
            result = _call(function, [value(argument) for argument in arguments])
        case _:
            raise UnreadableError(_EXPECTED)
    for operation, operand in reversed(steps):
        result = _bounded(operation(result, value(operand)))
    return _bounded(result)


def _call(function: str, arguments: list[Fraction]) -> Fraction:
    match function, arguments:
        case "Fraction" | "Rational", [numerator, denominator]:
            return numerator / denominator
        case "round", [number]:
            return Fraction(round(number))
        case "round", [number, places] if places.denominator == 1 and abs(places) < MOST_DIGITS:
            return round(number, int(places))
        case "factorial", [number] if number.denominator == 1 and 0 <= number <= _LARGEST_FACTORIAL:
            return Fraction(factorial(number.numerator))
        case _, [number] if function in _FUNCTIONS:
            return _FUNCTIONS[function](number)
        case _, [number] if function in _CONVERSIONS:
            return number
        case _, [number] if function in _TRUNCATIONS:
            return Fraction(int(number))
    raise UnreadableError(_EXPECTED)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _bounded(value: Fraction) -> Fraction:
    if _bits(value) > _MOST_BITS:
        raise RefusedError(_TOO_LARGE)
    return value


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1:
        return reals.power(base, exponent)
    if max(_bits(base) - 1, 1) * abs(exponent) > _MOST_BITS:
        raise RefusedError(_TOO_LARGE)
    return Fraction(base**exponent.numerator)
