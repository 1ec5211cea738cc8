"""Reads the number that is written in a box, and says whether it is surely a right one.

The key has no part in the reading. A text is sure if the recogniser prefers it by far to all its
neighbours, it accounts for every stroke in and around the box, and only then if it is right. So a
wrong number is confirmed only if it is misread with confidence, and as exactly a right one.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from autograder.paper import Rect
from autograder.scanning.numbers_corrections import is_corrected
from autograder.scanning.numbers_glyphs import Glyph, Line, Shape, arrangement_of, spelling_of
from autograder.scanning.numbers_ink import MARGIN, writing_in
from autograder.scanning.numbers_model import recognised
from autograder.scanning.picture import Picture

_PLAIN_NUMBER = re.compile(r"-?(\d*[.,])?\d+")
_NUMBER = re.compile(rf"-?\d+/\d+|{_PLAIN_NUMBER.pattern}%?")
_LEAST_SHARE = 0.98
"""What a sure text has of the probability of all the numbers that fit the glyphs."""
_LEAST_SLASH_SHARE = 0.85
"""What it has of those that differ from it only by a slash for a 1."""
_LEAST_PROBABILITY = 0.1
"""Below this a number is too far behind the free reading, so something else may be written."""


class NumberReading(NamedTuple):
    text: str
    """The likeliest reading, such as `-0.25`, `3/8` or `37,5%`. It does not depend on the key,
    and is empty if there is nothing to propose."""
    is_sure: bool
    """Whether the text is right, and is beyond doubt all that the box holds."""
    is_corrected: bool = False
    """Whether a digit seems struck or overwritten, or there is ink that the text leaves out."""


def with_margin(box: Rect) -> Rect:
    """What to crop from the page, to have this box read."""
    left, top, right, bottom = box
    return left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN


def read_numbers(
    crops: Sequence[Picture], is_right: Sequence[Callable[[str], bool]]
) -> list[NumberReading]:
    """Each crop is `page.crop(with_margin(box.rect))` of a straight page.

    Each has its own `is_right`, which says whether a text would earn full marks in that box, and
    returns False for one that it cannot read.
    """
    return [_read(crop, check) for crop, check in zip(crops, is_right, strict=True)]


class _LineReading(NamedTuple):
    text: str
    confidence: float
    is_corrected: bool = False


def _read(crop: Picture, is_right: Callable[[str], bool]) -> NumberReading:
    writing = writing_in(crop)
    arrangement = arrangement_of(writing.ink) if writing else None
    if not writing or not arrangement:
        return NumberReading("", is_sure=False)
    lines = [_read_line(line) for line in arrangement.lines]
    texts = [line.text for line in lines]
    if len(texts) > 1 and not all(map(_PLAIN_NUMBER.fullmatch, texts)):
        texts = [f"({text})" for text in texts]
    text = arrangement.sign + "/".join(texts) if all(line.text for line in lines) else ""
    is_clear = writing.is_whole and math.prod(line.confidence for line in lines) > _LEAST_SHARE
    has_correction = not writing.is_whole or any(line.is_corrected for line in lines)
    return NumberReading(text, is_clear and bool(is_right(text)), has_correction)


def _read_line(line: Line) -> _LineReading:
    recognition = recognised(line.ink)
    numbers: defaultdict[str, float] = defaultdict(float)
    for text, probability in recognition.texts.items():
        if number := _as_number(text, line.glyphs):
            numbers[number] += probability
    best = max(numbers, key=numbers.__getitem__, default="")
    spelling = spelling_of(best, line.glyphs)
    if not spelling or numbers[best] < _LEAST_PROBABILITY:
        return _LineReading(recognition.free, confidence=0, is_corrected=not spelling)
    # Nobody slips from a slash to a 1, so those two count as one text.
    alike = sum(
        p for text, p in numbers.items() if text.replace("/", "1") == best.replace("/", "1")
    )
    has_correction = is_corrected(spelling)
    is_clear = numbers[best] > _LEAST_SLASH_SHARE * alike and not has_correction
    confidence = alike / sum(numbers.values()) if is_clear else 0
    return _LineReading(
        best.replace(".", ",") if recognition.has_comma else best, confidence, has_correction
    )


def _as_number(text: str, glyphs: list[Glyph]) -> str | None:
    """The recogniser confuses 1 and the slash, so a stroke's length and place decide."""
    spelling = spelling_of(text, glyphs)
    if not spelling:
        return None
    at = 0
    for characters, glyph in spelling:
        if glyph.shape is Shape.SLASH and characters in ("1", "/"):
            sides = [side.replace("/", "1") for side in (text[:at], text[at + 1 :])]
            return "/".join(sides) if all(map(_PLAIN_NUMBER.fullmatch, sides)) else None
        at += len(characters)
    return next(filter(_NUMBER.fullmatch, (text, text.replace("/", "1"))), None)
