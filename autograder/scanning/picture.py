"""Grey pictures, and what every step does with them."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from autograder.paper import Point

Picture = NDArray[Any]
"""Rows of bytes, from 0 for black to 255 for white."""
Points = NDArray[Any]
"""A row of x and y for each."""

DPI = 150
"""Of every straight page."""
SCALE = DPI / 72
"""Pixels in a point."""

# Pages are shared out among processes, so threads would only get in each other's way.
cv2.setNumThreads(1)


def pixel_size(size: Point) -> tuple[int, int]:
    return round(size[0] * SCALE), round(size[1] * SCALE)


def whitened(picture: Picture) -> Picture:
    """With white paper everywhere, whatever its colour and the shadows on it."""
    height, width = picture.shape
    half = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    # Closing removes all that is thinner than a filled box, and keeps a shadow's edge in place.
    paper = cv2.morphologyEx(cv2.blur(half, (3, 3)), cv2.MORPH_CLOSE, np.ones((25, 25), np.uint8))
    darkest_shadow = max(1, int(np.percentile(paper[::16, ::16], 90)) // 4)
    paper = cv2.resize(paper.clip(darkest_shadow, None), (width, height))
    return cv2.divide(picture, paper, scale=255)


def window(picture: Picture, left: int, top: int, right: int, bottom: int, fill: int) -> Picture:
    """That part of the picture, with `fill` where it reaches past the edge."""
    height, width = picture.shape
    if left >= 0 and top >= 0 and right <= width and bottom <= height:
        return picture[top:bottom, left:right]
    part = np.full((bottom - top, right - left), fill, picture.dtype)
    inside = picture[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
    x, y = max(-left, 0), max(-top, 0)
    part[y : y + inside.shape[0], x : x + inside.shape[1]] = inside
    return part


def as_jpeg(picture: Picture) -> bytes:
    """Small enough to keep for every page, and clear enough to read pencil from."""
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 55])[1].tobytes()
