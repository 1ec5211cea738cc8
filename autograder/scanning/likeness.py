"""Whether two straight pictures of one printed page have the same writing on them."""

import cv2
import numpy as np

from autograder.scanning.picture import SCALE, Picture, Points

_EDGE = round(40 * SCALE)
"""Staples, shadows and the table show this far into a picture."""
_CLEAR, _FAINT = 175, 230
"""Ink that is clear in one picture has to be at least faint in the other."""
_NEAR = np.ones((5, 5), np.uint8)
_SPECK = 8
"""In pixels."""


def have_same_ink(one: bytes, other: bytes) -> bool:
    """Of what `StraightPage.jpeg` gave. In doubt, they have not."""
    first, second = (
        cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_GRAYSCALE)
        for content in (one, other)
    )
    if first is None or second is None or first.shape != second.shape:
        return False
    return _are_alike(first, second) or _are_alike(first, _laid_over(first, second))


def _are_alike(one: Picture, other: Picture) -> bool:
    return not (_has_more(one, other) or _has_more(other, one))


def _laid_over(fixed: Picture, moved: Picture) -> Picture:
    """It evens out how the paper was bent, too smoothly to turn one writing into another."""
    height, width = fixed.shape
    small = [cv2.resize(p, None, None, 0.5, 0.5, cv2.INTER_AREA) for p in (fixed, moved)]
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow: Points = finder.calc(small[0], small[1], np.zeros((*small[0].shape, 2), np.float32))
    # Only ink tells how a place has moved.
    ink: Points = (small[0] < _CLEAR).astype(np.float32)[..., None] + 1e-4
    places = cv2.resize(2 * _smoothed(flow * ink) / _smoothed(ink)[..., None], (width, height))
    places[..., 0] += np.arange(width)
    places[..., 1] += np.arange(height)[:, None]
    return np.asarray(cv2.remap(moved, places, None, cv2.INTER_LINEAR, borderValue=255), np.uint8)


def _smoothed(values: Points) -> Points:
    return cv2.GaussianBlur(cv2.resize(values, None, None, 0.125, 0.125, cv2.INTER_AREA), (0, 0), 4)


def _has_more(one: Picture, other: Picture) -> bool:
    extra = (one < _CLEAR) & (cv2.erode(other, _NEAR) > _FAINT)
    spots = cv2.connectedComponentsWithStats(extra[_EDGE:-_EDGE, _EDGE:-_EDGE].astype(np.uint8))[2]
    return bool((spots[1:, cv2.CC_STAT_AREA] > _SPECK).any())
