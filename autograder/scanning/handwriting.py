"""Simulated handwriting, for the demo, the tests and the benchmarks.

A picture here is grey, of type uint8, with dark ink on white.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Grey = NDArray[np.uint8]

_DIGIT_HEIGHT = 48
"""Text is drawn with digits of about this many pixels, and then fitted to its box."""
_BASELINE = 80
_LINE_HEIGHT = 112
_PLAIN_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans-Oblique.ttf")
# The paths of a pen, in heights of a digit: rightward, and upward from the baseline.
_STROKES = {
    ".": [[(0, 0.05), (0.04, 0.02)]],
    ",": [[(0.1, 0.1), (0.08, -0.06), (0, -0.22)]],
    "-": [[(0, 0.48), (0.45, 0.5)]],
    "/": [[(0, -0.12), (0.45, 1.1)]],
}


class Hand(NamedTuple):
    """Somebody's way of writing."""

    font: Path = _PLAIN_FONT
    digits: Mapping[str, Sequence[Grey]] = {}
    """Pictures of each digit, to use in place of the font's. Signs are then drawn as strokes."""


PLAIN_HAND = Hand()


def handwritten(
    text: str,
    size: tuple[int, int],
    rng: np.random.Generator,
    hand: Hand = PLAIN_HAND,
    *,
    stacked: bool = False,
) -> Grey:
    """The text somewhere in a picture of this width and height, clear of its edges.

    With `stacked`, a fraction such as `-3/8` has its numerator above its denominator.
    """
    width, height = size
    paper = np.full((height, width), 255, np.uint8)
    if not text.strip():
        return paper
    is_stacked = stacked and "/" in text
    ink = _fraction(text, rng, hand) if is_stacked else _line(text, rng, hand)
    ink = _trimmed(_slanted(ink, rng))
    share = rng.uniform(0.75, 0.88) if is_stacked else rng.uniform(0.45, 0.7)
    scale = min(share * height / max(len(ink), _DIGIT_HEIGHT), 0.88 * width / ink.shape[1])
    ink = _scaled(ink, scale)
    top = round((height - ink.shape[0]) * rng.uniform(0.35, 0.65))
    left = round((width - ink.shape[1]) * rng.uniform(0.3, 0.7))
    paper[top : top + ink.shape[0], left : left + ink.shape[1]] -= ink
    return paper


def crossed_out(picture: Grey, rng: np.random.Generator) -> Grey:
    """With one line, two lines, a slash, a cross or a scribble through all that is written."""
    left, top, width, height = cv2.boundingRect((picture < 128).astype(np.uint8))
    paths: list[list[list[tuple[float, float]]]] = [
        [[(0, 0.5), (1, 0.5)]],
        [[(0, 0.35), (1, 0.35)], [(0, 0.65), (1, 0.65)]],
        [[(0, 0.9), (1, 0.1)]],
        [[(0, 0.9), (1, 0.1)], [(0, 0.1), (1, 0.9)]],
        [[(n / 9, 0.15 + 0.7 * (n % 2)) for n in range(10)]],
    ]
    crossed = picture.copy()
    overshoot = height * rng.uniform(0, 0.3)
    for path in paths[rng.integers(len(paths))]:
        points = np.array(path) * (width + 2 * overshoot, height) + (left - overshoot, top)
        points += rng.normal(0, 0.06 * height, points.shape)
        pen = max(1, round(height * rng.uniform(0.05, 0.1)))
        cv2.polylines(crossed, [points.round().astype(np.int32)], False, 0, pen, cv2.LINE_AA)
    return crossed


# From here on a picture holds the amount of ink, so 0 is bare paper.


def _line(text: str, rng: np.random.Generator, hand: Hand) -> Grey:
    glyphs = [_glyph(character, rng, hand) for character in text]
    spacing = rng.uniform(0.03, 0.3)
    line = np.zeros((_LINE_HEIGHT, sum(g.shape[1] + _DIGIT_HEIGHT for g in glyphs)), np.uint8)
    left = 0
    for at, glyph in enumerate(glyphs):
        place = line[:, left : left + glyph.shape[1]]
        np.maximum(place, np.roll(glyph, round(rng.normal(0, 1.8)), axis=0), out=place)
        gap = round(_DIGIT_HEIGHT * (spacing + rng.uniform(-0.1, 0.1)))
        # Digits may touch, but a point that is inside a digit has not been written.
        left += glyph.shape[1] + (gap if text[at : at + 2].isdigit() else max(gap, 2))
    return _trimmed(line)


def _fraction(text: str, rng: np.random.Generator, hand: Hand) -> Grey:
    above, below = (_line(part, rng, hand) for part in text.removeprefix("-").split("/", 1))
    gap, pen = int(rng.integers(6, 16)), int(rng.integers(3, 6))
    start = _DIGIT_HEIGHT * text.startswith("-")
    width = max(above.shape[1], below.shape[1]) + int(rng.integers(8, 40))
    bar = len(above) + gap
    ink = np.zeros((bar + gap + len(below), start + width), np.uint8)
    for part, top in ((above, 0), (below, bar + gap)):
        left = start + round((width - part.shape[1]) * rng.uniform(0.3, 0.7))
        ink[top : top + len(part), left : left + part.shape[1]] = part
    tilt = int(rng.integers(-2, 3))
    cv2.line(ink, (start, bar - tilt), (start + width, bar + tilt), 255, pen, cv2.LINE_AA)
    if start:
        cv2.line(ink, (0, bar), (start * 3 // 5, bar), 255, pen, cv2.LINE_AA)
    return ink


def _glyph(character: str, rng: np.random.Generator, hand: Hand) -> Grey:
    """As high as a line, and as wide as its ink."""
    if character.isspace():
        return np.zeros((_LINE_HEIGHT, _DIGIT_HEIGHT // 2), np.uint8)
    glyph = np.zeros((_LINE_HEIGHT, 3 * _DIGIT_HEIGHT), np.uint8)
    if pictures := hand.digits.get(character):
        digit = _trimmed(~pictures[int(rng.integers(len(pictures)))])
        digit = _scaled(digit, _DIGIT_HEIGHT / max(digit.shape))
        glyph[_BASELINE - len(digit) : _BASELINE, 20 : 20 + digit.shape[1]] = digit
    elif hand.digits and character in _STROKES:
        for path in _STROKES[character]:
            points = np.array(path) * (_DIGIT_HEIGHT, -_DIGIT_HEIGHT) + (20, _BASELINE)
            points += rng.normal(0, 1.2, points.shape)
            pen = int(rng.integers(4, 7))
            cv2.polylines(glyph, [points.round().astype(np.int32)], False, 255, pen, cv2.LINE_AA)
    else:
        glyph = _from_font(character, hand.font)
    middle = (40, _BASELINE - _DIGIT_HEIGHT / 2)
    wobble = cv2.getRotationMatrix2D(middle, rng.normal(0, 3), rng.uniform(0.9, 1.1))
    glyph = np.asarray(cv2.warpAffine(glyph, wobble, glyph.shape[::-1]), np.uint8)
    left, _, width, _ = cv2.boundingRect(glyph)
    return glyph[:, left : left + max(width, 2)]


@lru_cache(maxsize=512)
def _from_font(character: str, path: Path) -> Grey:
    _, top, _, bottom = ImageFont.truetype(path, 100).getbbox("8", anchor="ls")
    font = ImageFont.truetype(path, 100 * _DIGIT_HEIGHT / (bottom - top))
    picture = Image.new("L", (3 * _DIGIT_HEIGHT, _LINE_HEIGHT))
    ImageDraw.Draw(picture).text((20, _BASELINE), character, 255, font, anchor="ls")
    return np.asarray(picture)


def _slanted(ink: Grey, rng: np.random.Generator) -> Grey:
    """Leaning a little, on a line that is not quite level."""
    height, width = ink.shape
    lean, slope = rng.uniform(-0.15, 0.1), rng.uniform(-0.03, 0.03)
    across, down = math.ceil(abs(lean) * height), math.ceil(abs(slope) * width)
    shear = np.array([[1, lean, across], [slope, 1, down]])
    return np.asarray(cv2.warpAffine(ink, shear, (width + 2 * across, height + 2 * down)), np.uint8)


def _trimmed(ink: Grey) -> Grey:
    left, top, width, height = cv2.boundingRect((ink > 32).astype(np.uint8))
    return ink[top : top + max(height, 1), left : left + max(width, 1)]


def _scaled(ink: Grey, scale: float) -> Grey:
    height, width = (max(1, round(side * scale)) for side in ink.shape)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(ink, (width, height), interpolation=method), np.uint8)
