"""Reads the number that is written in a box, and says whether it is surely a right one."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from autograder.paper import Rect
from autograder.scanning.numbers_model import HEIGHT, _load, frames_of

MARGIN = 6
"""How many points around a box are looked at, for ink that leaves it."""


class NumberReading(NamedTuple):
    text: str
    """The likeliest reading, such as `-0.25`, `3/8` or `37,5%`. It does not depend on the key,
    and is empty if there is nothing to propose."""
    is_sure: bool
    """Whether the text is right, and is beyond doubt all that the box holds."""


def with_margin(box: Rect) -> Rect:
    """What to crop from the page, to have this box read."""
    left, top, right, bottom = box
    return left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN


def read_numbers(
    crops: Sequence[NDArray[np.uint8]], is_right: Sequence[Callable[[str], bool]], dpi: float
) -> list[NumberReading]:
    """Each crop is the grey picture of `with_margin(box.rect)`, printed border included.

    Each has its own `is_right`, which says whether a text would earn full marks in that box. It
    is asked about a few texts, and returns False for one that it cannot read.
    """
    return [_read(crop, dpi) for crop, _ in zip(crops, is_right, strict=True)]


def _read(crop: NDArray[np.uint8], dpi: float) -> NumberReading:
    inset = round((MARGIN + 2) * dpi / 72)
    inside = crop[inset:-inset, inset:-inset]
    line = cv2.resize(inside, (HEIGHT * inside.shape[1] // len(inside), HEIGHT))
    likeliest = frames_of(np.asarray(line, np.uint8)).argmax(axis=1)
    return NumberReading("".join(_load()[1][n] for n, _ in groupby(likeliest)), False)
