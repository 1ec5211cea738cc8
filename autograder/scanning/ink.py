"""The ink on a straight page, apart from the printed frames and codes.

Lengths are pixels, and darkness runs from 0 for bare paper to 255.
"""

import cv2
import numpy as np

from autograder.paper import Box, code_rects
from autograder.scanning.frames import Frame
from autograder.scanning.pages import StraightPage
from autograder.scanning.picture import SCALE, Picture, Points, window

PLAIN = 50
"""Ink that is paler than this may be what an eraser has left."""
_EDGE = 32
"""The darkness at which a printed line ends."""
_SPECK = 5
"""Dust has fewer pixels than this, and the dot of a pen has more."""


class PageInk:
    def __init__(self, page: StraightPage) -> None:
        self._page = page
        self.darkness: Picture = ~page.pixels
        self._bands = {box: self._band(frame) for box, frame in page.frames.items()}
        self.hidden = np.zeros(page.pixels.shape, bool)
        """True for the frames and the codes."""
        height, width = page.pixels.shape
        for rect in code_rects((width / SCALE, height / SCALE)):
            left, top, right, bottom = (round(each * SCALE) for each in rect)
            self.hidden[slices(grown((left, top, right, bottom), 6))] = True
        for outer, inner in self._bands.values():
            self.hidden[slices(outer)] = True
            self.hidden[slices(inner)] = False
        self.darkness[self.hidden] = 0
        self._traces = {box: self._traces_in(box) for box in page.frames}

    def outside(self) -> Picture:
        """A copy of the darkness, without what is in the boxes."""
        darkness = self.darkness.copy()
        for outer, _ in self._bands.values():
            darkness[slices(outer)] = 0
        return darkness

    def part(self, frame: Frame) -> Picture:
        return window(self.darkness, *frame, 0)

    def outer(self, box: Box) -> Frame:
        return self._bands[box][0]

    def inner(self, box: Box) -> Frame:
        return self._bands[box][1]

    def traces(self, box: Box) -> Points:
        """The pixels in it that are darker than the grain of the paper around it."""
        return np.asarray(np.argwhere(self._traces[box])[:, ::-1] + self.inner(box)[:2])

    def _traces_in(self, box: Box) -> Picture:
        inside = self.part(self.inner(box))
        around = ~window(self._page.pixels, *grown(self.outer(box), 16), 0)
        is_clear = cv2.dilate(around, np.ones((7, 7), np.uint8)) <= PLAIN + 15
        is_clear[16:-16, 16:-16] = False
        grain = np.sort(cv2.blur(around, (3, 3))[is_clear])
        usual, most = grain[[len(grain) // 2, int(len(grain) * 0.98)]] if len(grain) else (0, 0)
        # Among the many pixels of a large box, some are darker by chance.
        least = 8 if inside.size < 2000 else 14
        trace = int(usual) + min(24, max(least, 2 * (int(most) - int(usual)) + 3))
        return np.asarray((cv2.blur(inside, (3, 3)) > trace) & (inside > trace))

    def is_bare(self, box: Box) -> bool:
        ink = self._traces[box]
        if np.count_nonzero(ink) < _SPECK:
            return True
        pieces = cv2.dilate(ink.astype(np.uint8), np.ones((5, 5), np.uint8))
        return bool(np.bincount(cv2.connectedComponents(pieces)[1][ink]).max() < _SPECK)

    def _band(self, frame: Frame) -> tuple[Frame, Frame]:
        """The outer and inner edge of a printed frame, which blur widens and a bent page bows."""
        left, top, right, bottom = frame
        length = max(right - left, bottom - top)
        reach = 4 + (length > 30) + length // 150
        steps = np.arange(-reach, reach + 1)
        outer, inner = [], []
        for side, at in enumerate(frame):
            if side % 2:
                strip = self.part((left + 3, at - reach, right - 2, at + reach + 1))
            else:
                strip = self.part((at - reach, top + 3, at + reach + 1, bottom - 2)).T
            # A stroke that crosses the frame darkens only a short piece of it.
            piece = min(strip.shape[1], 30)
            lasting = cv2.blur((strip > _EDGE).astype(np.float32), (piece, 1))
            whole_pieces = lasting[:, piece // 2 : strip.shape[1] - (piece - 1) // 2]
            is_frame = whole_pieces.max(axis=1) > 0.7
            if length < 60:
                first, last = _run(
                    is_frame, steps, int(strip[2:-2].sum(axis=1).argmax()) + 2 - reach
                )
            else:
                first, last = _span(is_frame, steps)
            ends = (at + first - 1, at + last + 2)
            outer.append(ends[side // 2])
            inner.append(ends[1 - side // 2])
        return (outer[0], outer[1], outer[2], outer[3]), (inner[0], inner[1], inner[2], inner[3])


def grown(frame: Frame, by: int) -> Frame:
    return frame[0] - by, frame[1] - by, frame[2] + by, frame[3] + by


def slices(frame: Frame) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, each) for each in frame)
    return slice(top, bottom), slice(left, right)


def _span(is_frame: Points, steps: Points) -> tuple[int, int]:
    return int(steps[is_frame].min(initial=0)), int(steps[is_frame].max(initial=0))


def _run(is_frame: Points, steps: Points, darkest: int) -> tuple[int, int]:
    """As far as the line is unbroken, so that a label close to it is not taken for it."""
    gaps = steps[~is_frame]
    before = gaps[gaps < darkest].max(initial=steps[0])
    after = gaps[gaps > darkest].min(initial=steps[-1])
    return int(before) + 1, int(after) - 1
