"""Numbers and arithmetic in words, and digits that are not the usual ones."""

import re
import unicodedata

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: n for n, word in enumerate(_ONES.split())}
_VALUES |= {word: 10 * n for n, word in enumerate(_TENS.split(), start=2)}
_DIGIT = "|".join(_ONES.split()[1:10])
_BELOW_100 = rf"(?:{'|'.join(_TENS.split())})(?:[ -](?:{_DIGIT}))?|{'|'.join(_ONES.split())}"
_IN_WORDS = (
    rf"(?i)\b(?:(?:a|{_DIGIT})[ -]hundred(?:[ -](?:and[ -])?(?:{_BELOW_100}))?|{_BELOW_100})\b"
)
_MAY_BE_SPOKEN = re.compile(r"[A-Za-z]{2}|^%")
_SMALL_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "0123456789" * 2)
_SIGNS = (
    (r"(?<=[\d)]) (?:out of|over|divided by|in) (?=[\d(.])", " / "),
    (r"(?<=[\d)]) (?:times|multiplied by) (?=[\d(.])", " * "),
    (r"(?<=[\d)]) plus ", " + "),
    (r"(?i)\b(?:negative|minus)\b(?= [\d(.l])", "-"),
    (r"(?i)(?<=\d) ?(?:per ?cent|pct)\b", "%"),
    (r"^%([\d.,]+)$", r"\1%"),
    (r"\\([dt]?frac) ?(\d) ?(\d)(?!\d)", r"\\\1{\2}{\3}"),
    (r"\{([^{}]+)\\over([^{}a-z]+)\}", r"((\1)/(\2))"),
    (r"\blog_?(?:e|\{e\})(?![a-z])|\blogₑ", "ln"),
    # Nobody divides the logarithm of 1.
    (r"\b(ln|log) 1/(\d+)(?![\d.])", r"\1(1/\2)"),
)


def in_signs(text: str) -> str:
    """`15 out of 49` becomes `15 / 49`."""
    if not text.isascii():
        text = re.sub("[⁰¹²³⁴-⁹]+[⁄/][₀-₉]+", lambda f: f" {f[0].translate(_SMALL_DIGITS)}", text)
        text = re.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0])), text)
        text = text.replace("٫", ".").replace("٪", "%")
    if not _MAY_BE_SPOKEN.search(text):
        return text
    if not re.search(r"\d", text):
        text = re.sub(_IN_WORDS, _in_digits, text)
    for pattern, sign in _SIGNS:
        text = re.sub(pattern, sign, text)
    return text


def _in_digits(found: re.Match[str]) -> str:
    number = 0
    for word in re.split("[ -]", found[0].lower()):
        number = (number or 1) * 100 if word == "hundred" else number + _VALUES.get(word, 0)
    return str(number)
