"""What a line of a rubric says that it is worth, as in `(2 points)` or `(one quarter)`."""

import re
from fractions import Fraction

from msgspec.structs import replace

from autograder.document import Document, Items, Text

_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_PIECES = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "tenth": 10}
_SYMBOLS = {"¼": "1/4", "½": "1/2", "¾": "3/4", "⅓": "1/3", "⅔": "2/3", "half a": "1/2"}
_AMOUNT = "|".join([r"\d{1,4}(?:[.,]\d{1,4}|/[1-9]\d?)?", *_SYMBOLS, *_COUNTS])
WORTH = re.compile(
    rf"\s*[(\[](?P<sign>[-−+]?)(?:"
    rf"(?P<amount>{_AMOUNT})\s*(?P<unit>%|points?|pts?\.?|marks?)"
    rf"|(?:(?P<count>{'|'.join(_COUNTS)})[ -])?(?P<piece>{'|'.join(_PIECES)})s?"
    rf")(?: of the (?:points|marks))?[)\]]",
    re.IGNORECASE,
)


def is_in_points(worth: re.Match[str]) -> bool:
    return bool(worth["unit"]) and "%" not in worth["unit"]


def amount(worth: re.Match[str]) -> Fraction:
    """In points if they are stated so, and else as a share."""
    if worth["piece"]:
        stated = Fraction(_COUNTS[(worth["count"] or "a").lower()], _PIECES[worth["piece"].lower()])
    else:
        text = worth["amount"].lower().replace(",", ".")
        stated = Fraction(_COUNTS.get(text) or _SYMBOLS.get(text, text))
        stated /= 1 if is_in_points(worth) else 100
    return -stated if worth["sign"] in ("-", "−") else stated


def without_worths(rubric: Document) -> Document:
    """For feedback, as staff may since have changed the points, or what a line is worth."""
    return [
        replace(block, items=list(map(_without_worth, block.items)))
        if isinstance(block, Items)
        else block
        for block in rubric
    ]


def _without_worth(line: Text) -> Text:
    return [WORTH.sub("", piece) if isinstance(piece, str) else piece for piece in line]
