"""One number, however its digits are parted: `0.375`, `0,375`, `0·375`, `78.539 816`, `37.5 %`."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from autograder.answers.base import RefusedError, UnreadableError
from autograder.answers.tokens import END, VULGAR_FRACTIONS, Token, Tokens

MOST_DIGITS = 1000
TOO_LARGE = f"It makes a number of more than {MOST_DIGITS} digits."

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_SPACED = re.compile(
    r"(?:[1-9]\d{0,2}(?: \d{3})+|\d+)(?:[.,](?:(?:\d{3} )+\d{1,3}|\d+))?(?: ?[eE] ?[-+]? ?\d+)?"
)
_OPERATORS = {"+", "-", "*", "·", "/", "^"}


@lru_cache(maxsize=1024)
def numeral(text: str) -> tuple[Fraction, Fraction]:
    """The value of a number token, and one unit in its last place."""
    if text in VULGAR_FRACTIONS:
        return Fraction(unicodedata.numeric(text)).limit_denominator(8), Fraction(0)
    digits, _, exponent = text.lower().replace(" ", "").replace("_", "").partition("e")
    whole, _, decimals = digits.partition(".")
    if len(text) > 2 * MOST_DIGITS or abs(int(exponent or 0)) > MOST_DIGITS:
        raise RefusedError(TOO_LARGE)
    places = len(decimals) - int(exponent or 0)
    unit = Fraction(1, 10**places) if places > 0 else Fraction(10**-places)
    return Fraction(int(whole + decimals) * unit.numerator, unit.denominator), unit


def two_readings(text: str, one: str, other: str) -> RefusedError:
    return RefusedError(f"{text} has two readings: {one} and {other}.")


def joined(tokens: Tokens, *, spaces: bool) -> list[Token]:
    """With one token for digits that commas part, and if `spaces` is set, that spaces part."""
    result: list[Token] = []
    tokens, position = [*tokens, END, END], 0
    while (token := tokens[position]) is not END:
        position += 1
        text = token.text
        while token.kind == "number":
            first, second = tokens[position : position + 2]
            if first.kind == "," and second.kind == "number" and not first.gap + second.gap:
                text += f",{second.text}"
                position += 2
            elif spaces and first.kind == "number" and first.gap == " " and second.kind != "/":
                text += f" {first.text}"  # Before a slash, it may be a mixed number.
                position += 1
            else:
                break
        result.append(token if text == token.text else token._replace(text=_plain(text)))
    return result


def _plain(text: str) -> str:
    if _THOUSANDS.fullmatch(text):
        if text.count(",") == 1 and "." not in text:
            raise two_readings(text, text.replace(",", ""), text.replace(",", "."))
        return text.replace(",", "")
    if not _SPACED.fullmatch(text):
        raise UnreadableError(f"Expected a number, not {text}.")
    return text.replace(" ", "").replace(",", ".")


def with_raised_points(tokens: Tokens, *, is_whole: bool) -> Tokens:
    """A raised dot is a decimal point in `0·25`, and multiplies in `1 + 2·8`."""
    dots = [n for n, token in enumerate(tokens) if token.kind == "·"]
    if not dots:
        return tokens
    result = [*tokens, END]
    may_be_points = all(_is_between_digits(result, n) for n in dots) and not any(
        n + 2 in dots for n in dots
    )
    has_times = any(token.kind == "*" or token.text == "x" for token in tokens)
    has_point = any(token.kind == "number" and "." in token.text for token in tokens)
    is_alone = {n: _is_alone(result, n) for n in dots} if may_be_points else {}
    # Nobody multiplies by 0 or by 05 unless it is one term of a sum.
    odd = [n for n in is_alone if result[n - 1].text == "0" or result[n + 1].text[0] == "0"]
    are_points = any(is_alone[n] or has_times for n in odd if result[n + 1].text != "0")
    for n in reversed(dots):
        if not may_be_points or (is_whole and not are_points):
            result[n] = result[n]._replace(kind="*")
            continue
        whole, decimals = result[n - 1].text, result[n + 1].text
        if are_points:
            result[n - 1 : n + 2] = [result[n - 1]._replace(text=f"{whole}.{decimals}")]
        elif is_alone[n] or (not has_point and (n in odd or has_times)):
            raise two_readings(f"{whole}·{decimals}", f"{whole}.{decimals}", "a product")
        else:
            result[n] = result[n]._replace(kind="*")
    return result[:-1]


def _is_between_digits(tokens: Tokens, dot: int) -> bool:
    before, after = tokens[dot - 1], tokens[dot + 1]
    is_tight = before.kind == after.kind == "number" and not tokens[dot].gap + after.gap
    return is_tight and before.text.isdigit() and after.text[0].isdigit() and "." not in after.text


def _is_alone(tokens: Tokens, dot: int) -> bool:
    """Whether no arithmetic is done on the digits around the dot."""
    left, right = dot - 2, dot + 2
    if tokens[left].kind == "-" and tokens[left - 1].kind not in ("number", ")"):
        left -= 1
    while tokens[left].kind == "(" and tokens[right].kind == ")":
        left, right = left - 1, right + 1
    return _OPERATORS.isdisjoint((tokens[left].kind, tokens[right].kind))
