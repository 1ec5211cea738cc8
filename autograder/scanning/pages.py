"""From the picture of a page to its code, and to the page as it was printed.

if located := locate(picture):
    page = straighten(picture, located, layout)  # the layout that located.code names
elif not is_blank(picture):
    page = straighten_placed(picture, layout, number)  # once staff have said what it is
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import zxingcpp

from autograder.paper import Box, Layout, PageCode, Point, Rect
from autograder.scanning.fitting import Fit, fits_by_code, fits_by_marks, projected
from autograder.scanning.frames import Frame, Frames, find_frames
from autograder.scanning.picture import (
    SCALE,
    Picture,
    Points,
    as_jpeg,
    pixel_size,
    whitened,
    window,
)

_TO_POINTS = np.array([[1 / SCALE, 0, 0.5 / SCALE], [0, 1 / SCALE, 0.5 / SCALE], [0, 0, 1]])
_BENT = 3
"""A page is flattened if a box lies more pixels than this from its place."""


class Located(NamedTuple):
    code: PageCode
    outlines: list[Points]
    """The corners in the picture of each copy of the code that was read."""


@dataclass(frozen=True, eq=False)
class StraightPage:
    """Grey on white, upright, at `picture.DPI`, with each box where the layout has it."""

    pixels: Picture
    frames: dict[Box, Frame]
    """Of the boxes that were found whole."""

    def shows(self, box: Box) -> bool:
        """False if the box is torn, covered, out of the picture or not where it should be."""
        return box in self.frames

    def crop(self, rect: Rect) -> Picture:
        left, top, right, bottom = (round(each * SCALE) for each in rect)
        return window(self.pixels, left, top, right, bottom, 255)

    def inside(self, box: Box) -> Picture:
        """What is within a box that the page `shows`, without the printed frame."""
        left, top, right, bottom = self.frames[box]
        return window(self.pixels, left + 3, top + 3, right - 2, bottom - 2, 255)

    def jpeg(self) -> bytes:
        """The picture to keep. A point of the layout is `picture.SCALE` of its pixels."""
        return as_jpeg(self.pixels)


def locate(picture: Picture) -> Located | None:
    """None if no code can be read, or if the picture has the codes of two different pages."""
    for zoom, attempt in _attempts(picture):
        codes, outlines = set(), []
        for symbol in zxingcpp.read_barcodes(
            attempt,
            zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode),
            try_rotate=False,
            try_downscale=False,
            try_invert=False,
        ):
            at = symbol.position
            ends = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
            outline = np.array([(end.x, end.y) for end in ends], np.float32) / zoom - 0.5
            if (code := PageCode.read(symbol.text)) and not _shows_through(picture, outline):
                codes.add(code)
                outlines.append(outline)
        if codes:
            return Located(codes.pop(), outlines) if len(codes) == 1 and len(outlines) < 3 else None
    return None


def _shows_through(picture: Picture, outline: Points) -> bool:
    """Whether it is the code of the other side of thin paper."""
    left, top, width, height = cv2.boundingRect(outline)
    dark, light = np.percentile(
        window(picture, left, top, left + width, top + height, 255), [5, 95]
    )
    return bool(dark > 0.7 * light)


def _attempts(picture: Picture) -> Iterator[tuple[float, Picture]]:
    yield 1, picture
    even = whitened(picture)
    if np.count_nonzero(even < 128) < 500:
        return
    yield 1, cv2.GaussianBlur(even, (3, 3), 0)
    sharp = cv2.addWeighted(even, 2, cv2.GaussianBlur(even, (0, 0), 2), -1, 0)
    yield 1.5, cv2.resize(sharp, None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC)


def is_blank(picture: Picture) -> bool:
    """Whether it has no print or writing, as on the back of a sheet. In doubt, it is not blank."""
    if np.median(picture[::8, ::8]) < 128:
        return False
    edge = min(picture.shape) // 36
    ink = cv2.blur(whitened(picture), (2, 2))[edge:-edge, edge:-edge] < 215
    joined = cv2.dilate(ink.astype(np.uint8), np.ones((5, 5), np.uint8))
    sizes = cv2.connectedComponentsWithStats(joined)[2][1:, 2:4]
    return bool((sizes.max(axis=1) < 14).all()) and len(sizes) < 200


def straighten(picture: Picture, located: Located, layout: Layout) -> StraightPage:
    """If the page cannot be fitted, it is still a picture to look at, but `shows` no box."""
    boxes = _boxes(layout, located.code.page)
    pages = []
    for fit in fits_by_code(picture, located.outlines, layout.size):
        pages.append(_fitted(picture, fit, layout.size, boxes))
        if len(pages[-1].frames) == len(boxes):
            break
    if not pages:
        return _by_marks(picture, layout.size, boxes)
    return max(pages, key=lambda page: len(page.frames))


def straighten_placed(picture: Picture, layout: Layout, number: int) -> StraightPage:
    """For a page whose number staff have given. It needs no code."""
    return _by_marks(picture, layout.size, _boxes(layout, number))


def _boxes(layout: Layout, number: int) -> list[Box]:
    groups = [*layout.parts.values(), *layout.id_grid]
    return [box for group in groups for box in group if box.page == number]


def _by_marks(picture: Picture, size: Point, boxes: list[Box]) -> StraightPage:
    best = None
    for ways_up in fits_by_marks(picture, size):
        pages = [_fitted(picture, fit, size, boxes) for fit in ways_up]
        # A few boxes may fit by chance, as on another page of the same exam.
        one, other = (
            page if 2 * len(page.frames) > len(boxes) else StraightPage(page.pixels, {})
            for page in pages
        )
        if one.frames and other.frames:
            # Its boxes lie alike both ways up, so each could be taken for its opposite.
            return StraightPage(one.pixels, {})
        best = max([best or one, one, other], key=lambda page: len(page.frames))
        if len(best.frames) == len(boxes):
            break
    assert best
    return best


def _fitted(picture: Picture, fit: Fit, size: Point, boxes: Sequence[Box]) -> StraightPage:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    edges = cv2.BORDER_REPLICATE
    matrix = fit.matrix @ _TO_POINTS
    pixels = whitened(cv2.warpPerspective(picture, matrix, pixel_size(size), None, flags, edges))
    frames = find_frames(pixels, boxes)
    if np.abs(frames.shifts).max(initial=0) > _BENT:
        sources = _unbending(fit, size, frames)
        pixels = whitened(cv2.remap(picture, sources, None, cv2.INTER_LINEAR, None, edges))
        frames = find_frames(pixels, boxes)
    return StraightPage(pixels, frames.found)


def _unbending(fit: Fit, size: Point, frames: Frames) -> Points:
    """For each pixel of the straight page, its place in the picture of a page that is not flat."""
    step = 32
    width, height = pixel_size(size)
    anchors = fit.anchors * SCALE - 0.5
    places = np.vstack([frames.places, anchors])
    shifts = np.vstack([frames.shifts, np.zeros_like(anchors)])

    def closeness(points: Points) -> Points:
        """A Gaussian process: the page is askew as a whole, and bent in places."""
        squares = sum((points[:, None, axis] - places[:, axis]) ** 2 for axis in (0, 1))
        return np.asarray(30 * np.exp(-squares / 2500**2) + np.exp(-squares / 700**2))

    weights = np.linalg.solve(closeness(places) + 0.002 * np.eye(len(places)), shifts)
    # The grid reaches a step past the page, since enlarging it does not extrapolate.
    across, down = (np.arange(-step, side + 2 * step, step) + 15.5 for side in (width, height))
    grid = np.stack(np.meshgrid(across, down), axis=2)
    points = grid.reshape(-1, 2)
    sources = projected(fit.matrix @ _TO_POINTS, points + closeness(points) @ weights)
    enlarged = cv2.resize(sources.reshape(grid.shape).astype(np.float32), None, fx=step, fy=step)
    return enlarged[step : step + height, step : step + width]
