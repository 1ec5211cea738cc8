"""Parts writing into lines and glyphs, by its geometry alone.

The recogniser was made to read running text, so it passes over a stray stroke and supplies a
missing point. The glyphs are a second witness of how many digits and signs there are.
"""

import re
from enum import Enum
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from autograder.scanning.numbers_ink import POINT, STROKE, Ink

Mask = NDArray[np.uint8]

_MOST_PIECES = 40
_DUST = 1.2 * POINT**2


class Piece(NamedTuple):
    """Some strokes, and the rectangle around them."""

    left: int
    top: int
    right: int
    bottom: int
    labels: tuple[int, ...]
    area: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def level(self) -> float:
        return (self.top + self.bottom) / 2


class Shape(Enum):
    """What a glyph can be. The value is a regular expression for its text."""

    NARROW = "[0-9/]"
    WIDE = "[0-9/]{1,2}"
    VERY_WIDE = "[0-9/]{1,3}"
    SLASH = "[/0-9]"
    """A long stroke, which is a slash even if the recogniser takes it for a 1."""
    POINT = r"\."
    MINUS = "-"
    OTHER = "(?!)"


class Glyph(NamedTuple):
    shape: Shape
    mask: Mask


class Line(NamedTuple):
    ink: Ink
    glyphs: list[Glyph]


Spelling = list[tuple[str, Glyph]]
"""Each glyph with its characters of a text. A per cent sign at the end is left out."""


def spelling_of(text: str, glyphs: list[Glyph]) -> Spelling | None:
    """None if the text does not fit the glyphs."""
    if not text.endswith("%"):
        found = re.fullmatch("".join(f"({glyph.shape.value})" for glyph in glyphs), text)
        return list(zip(found.groups(), glyphs, strict=True)) if found else None
    # A per cent sign may fall into its stroke and its two rings.
    for count in (1, 2, 3):
        heights = [len(glyph.mask) for glyph in glyphs[-count:]]
        strokes = sum(height > 0.7 * max(heights) for height in heights)
        if strokes == 1 and (spelled := spelling_of(text[:-1], glyphs[:-count])):
            return spelled
    return None


class Arrangement(NamedTuple):
    lines: list[Line]
    """One, or the numerator and the denominator of a stacked fraction."""
    sign: str = ""
    """The minus before the bar of a stacked fraction."""


def arrangement_of(ink: Ink) -> Arrangement | None:
    """None if there is only dust, or far more than a number."""
    labels, pieces = _pieces(ink)
    pieces = _without_dust(pieces)
    if not 0 < len(pieces) <= _MOST_PIECES:
        return None
    stacked = _stacked(ink) or _stacked(_with_bar_freed(ink))
    return stacked or Arrangement([_line(ink, labels, pieces)])


def _stacked(ink: Ink) -> Arrangement | None:
    labels, pieces = _pieces(ink)
    pieces = _without_dust(pieces)
    if not (bar := _bar_among(pieces)):
        return None
    over = [piece for piece in pieces if _overlap(piece, bar) > 0]
    above = [piece for piece in over if piece.level < bar.top]
    below = [piece for piece in over if piece.level > bar.bottom]
    rest = [piece for piece in pieces if piece not in (bar, *above, *below)]
    has_minus = len(rest) == 1 and _is_flat(rest[0]) and rest[0].right <= bar.left
    if not above or not below or (rest and not has_minus):
        return None
    return Arrangement([_line(ink, labels, part) for part in (above, below)], "-" * len(rest))


def _bar_among(pieces: list[Piece]) -> Piece | None:
    return max(filter(_is_flat, pieces), key=lambda piece: piece.width, default=None)


def _with_bar_freed(ink: Ink) -> Ink:
    """Cuts the grey bridges that blur builds between a fraction's bar and its digits.

    A line that crosses a number out stays joined to it, since their crossing is dark.
    """
    labels, pieces = _pieces(ink, darker_than=0.75)
    if not (bar := _bar_among(pieces)):
        return ink
    core = np.isin(labels, bar.labels).astype(np.uint8)
    return np.where(cv2.dilate(core, np.ones((3, 3))) > core, 0, ink)


def _pieces(ink: Ink, darker_than: float = STROKE) -> tuple[NDArray[np.int32], list[Piece]]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats((ink > darker_than).astype(np.uint8))
    pieces = [
        Piece(left, top, left + width, top + height, (label,), area)
        for label, (left, top, width, height, area) in enumerate(stats.tolist())
    ]
    return np.asarray(labels, np.int32), pieces[1:]


def _without_dust(pieces: list[Piece]) -> list[Piece]:
    """A speck is kept wherever it could be a decimal point, or a part of a stroke."""
    large = [piece for piece in pieces if piece.area > _DUST]
    if not large:
        return []
    whole = _joined(large)
    return [
        piece
        for piece in pieces
        if piece.area > _DUST
        or (
            whole.left - 0.7 * whole.height < piece.left < whole.right
            and whole.top < piece.level < whole.bottom + 0.25 * whole.height
        )
    ]


def _line(ink: Ink, labels: NDArray[np.int32], pieces: list[Piece]) -> Line:
    whole = _joined(pieces)
    window = np.s_[
        max(whole.top - 1, 0) : whole.bottom + 1, max(whole.left - 1, 0) : whole.right + 1
    ]
    strokes = np.isin(labels[window], whole.labels).astype(np.uint8)
    ink = np.asarray(ink[window] * cv2.dilate(strokes, np.ones((5, 5))), np.float32)
    return Line(ink, _glyphs(_upright(ink)))


def _upright(ink: Ink) -> Ink:
    """Sheared so that its strokes stand as straight as they can."""
    height, width = ink.shape
    sheared = [
        cv2.warpAffine(
            ink, np.array([[1, lean, (1 - lean) * height / 2], [0, 1, 0]]), (width + height, height)
        )
        for lean in (0, 0.15, -0.15, 0.3, 0.45)
    ]
    return np.asarray(max(sheared, key=lambda one: np.square(one.sum(axis=0)).sum()), np.float32)


def _glyphs(ink: Ink) -> list[Glyph]:
    labels, pieces = _pieces(ink)
    if not pieces:
        return []
    tallest = max(piece.height for piece in pieces)
    tall = [piece for piece in pieces if piece.height > 0.55 * tallest]
    height = max(median(piece.height for piece in tall), 0.7 * len(ink))
    middle = median(piece.level for piece in tall)
    start = min(piece.left for piece in pieces)

    def shape_of(piece: Piece) -> Shape:
        drop = (piece.level - middle) / height
        is_dot = max(piece.width, piece.height) < 0.38 * height and drop > -0.1
        is_comma = piece.width < 0.45 * height and drop > 0.25 and piece.top > middle - 0.1 * height
        is_dash = _is_flat(piece) and piece.height < 0.35 * height < 1.5 * piece.width
        if is_dash and abs(drop) < 0.35:
            return Shape.MINUS
        if is_dot or is_comma:
            return Shape.POINT
        is_exponent = piece.bottom < middle + 0.1 * height and piece.left > start
        if piece.height < 0.4 * height or is_exponent:
            return Shape.OTHER
        if piece.width > 1.4 * height:
            return Shape.VERY_WIDE
        return Shape.WIDE if piece.width > 0.75 * height else Shape.NARROW

    def belongs_to(piece: Piece, other: Piece) -> bool:
        share = _overlap(piece, other) / min(piece.width, other.width)
        if shape_of(piece) is Shape.POINT:
            return (
                share > 0.99
                and piece.level < other.bottom
                and _gap(labels, piece, other) < 0.08 * height
            )
        if shape_of(piece) is Shape.OTHER:
            return share > 0.3 or _gap(labels, piece, other) < 0.15 * height
        return share > 0.6

    joined: list[Piece] = []
    for piece in sorted(pieces, key=lambda piece: -piece.height):
        owners = [other for other in joined if belongs_to(piece, other)]
        if owners:
            owner = max(owners, key=lambda other: _overlap(piece, other))
            joined[joined.index(owner)] = _joined([owner, piece])
        else:
            joined.append(piece)
    # A speck that stands too high for a point is a slip of the pen.
    joined = [p for p in joined if p.area > 0.01 * height**2 or shape_of(p) is not Shape.OTHER]
    if not joined:
        return []
    joined.sort(key=lambda piece: piece.left + piece.right)
    shapes = [shape_of(piece) for piece in joined]
    # Decimals are seldom divided, so a long stroke among them is more often a 1.
    if slash := _slash_among(joined, shapes, 1.3 if Shape.POINT in shapes else 1.17):
        shapes[slash] = Shape.SLASH
    for after in _after_spaces(joined, shapes, height):
        shapes[after] = Shape.OTHER
    masks = [np.isin(labels[p.top : p.bottom, p.left : p.right], p.labels) for p in joined]
    return [Glyph(shape, mask.astype(np.uint8)) for shape, mask in zip(shapes, masks, strict=True)]


def _slash_among(pieces: list[Piece], shapes: list[Shape], least_length: float) -> int | None:
    """The place of a thin stroke that reaches clearly beyond the digits on both its sides."""
    place = max(range(len(pieces)), key=lambda place: pieces[place].height)
    if not 0 < place < len(pieces) - 1:
        return None
    slash = pieces[place]
    digits = [p for p, shape in zip(pieces, shapes, strict=True) if shape is not Shape.POINT]
    digits = [piece for piece in digits if piece is not slash] or [slash]
    is_long = slash.height > least_length * median(digit.height for digit in digits)
    is_low = slash.bottom > median(digit.bottom for digit in digits)
    return place if is_long and is_low and slash.area < 0.2 * slash.height**2 else None


def _after_spaces(pieces: list[Piece], shapes: list[Shape], height: float) -> list[int]:
    """The places where another number may begin."""
    gaps = [piece.left - before.right for before, piece in pairwise(pieces)]
    places = []
    for place, gap in enumerate(gaps, 1):
        others = gaps[: place - 1] + gaps[place:]
        is_between_digits = {*shapes[place - 1 : place + 1]} <= {Shape.NARROW, Shape.WIDE}
        stands_out = is_between_digits and others and gap > 2.2 * median(others)
        if gap > (0.55 if stands_out else 0.9) * height:
            places.append(place)
    return places


def _joined(pieces: list[Piece]) -> Piece:
    lefts, tops, rights, bottoms, labels, areas = zip(*pieces, strict=True)
    return Piece(min(lefts), min(tops), max(rights), max(bottoms), sum(labels, ()), sum(areas))


def _overlap(one: Piece, other: Piece) -> int:
    return min(one.right, other.right) - max(one.left, other.left)


def _gap(labels: NDArray[np.int32], one: Piece, other: Piece) -> float:
    away = cv2.distanceTransform((~np.isin(labels, other.labels)).astype(np.uint8), cv2.DIST_L2, 3)
    return float(away[np.isin(labels, one.labels)].min())


def _is_flat(piece: Piece) -> bool:
    return piece.width > 1.4 * piece.height
