"""The room that an exam keeps for a question, estimated from trial draws. Heights are in points."""

from collections.abc import Sequence
from math import ceil
from statistics import fmean
from typing import NamedTuple

from autograder.answers import Choice, Matrix, NodeSet
from autograder.answers.boxes import tick_values
from autograder.formats.columns import in_columns
from autograder.formats.labels import repeats_hint
from autograder.formats.sizes import LINE, WIDTH, height_of
from autograder.question import Part, Question
from autograder.slots import Room

LONG_BOXES = {"function": 290, "written": 230}
"""A proof or code is worked out in its box."""

_CENTIMETRE = 28.45
_TO_CALCULATE, _TO_REASON = 0.5 * _CENTIMETRE, 0.2 * _CENTIMETRE
"""The least room for a minute's work. Most reasoning is done on the graph itself."""
_CALCULATED = ("number", "probability", "vector", "matrix", "assignment")
_HEADING, _GUTTER, _LETTER, _POINTS = 32, 12, 22, 48
_BOX, _NARROW_BOX, _TICKS = 128, 105, 105
_TICK, _WORDS_FOR_NONE = 31, 30


class _Extent(NamedTuple):
    height: float
    blank: float = 0
    """What is left beside the graph, as the height of a strip across the page."""


def room_for(draws: Sequence[Question]) -> Room:
    """From draws of one slot."""
    stacked = list(map(_stacked, draws))
    beside = [_in_columns(question) or own for question, own in zip(draws, stacked, strict=True)]
    has_columns = _mean_height(beside) < _mean_height(stacked) - 2 * LINE
    extents, slot = beside if has_columns else stacked, draws[0].slot
    working = fmean(map(_working, draws))
    working = max(working / 3, working - fmean(extent.blank for extent in extents))
    if slot.working_cm is not None:
        working = slot.working_cm * _CENTIMETRE
    usual, tallest = ceil(_mean_height(extents)), ceil(max(extents).height)
    return Room(usual, round(working), tallest - usual, minutes_for(draws), has_columns)


def _mean_height(extents: Sequence[_Extent]) -> float:
    return fmean(extent.height for extent in extents)


def minutes_for(draws: Sequence[Question]) -> float:
    return draws[0].slot.minutes or max(1, round(fmean(question.minutes for question in draws)))


def _working(question: Question) -> float:
    """The instructor's minutes are shared among the parts as the kind's own are."""
    weights = [part.minutes or 0.1 for part in question.parts]
    return question.minutes * fmean(list(map(_for_a_minute, question.parts)), weights)


def _for_a_minute(part: Part) -> float:
    if part.answer.shape in LONG_BOXES:
        return 0
    return _TO_CALCULATE if part.answer.shape in _CALCULATED else _TO_REASON


def _stacked(question: Question) -> _Extent:
    return _Extent(_HEADING + height_of(question.prompt, WIDTH) + _parts(question, WIDTH, _BOX))


def _in_columns(question: Question) -> _Extent | None:
    if not (columns := in_columns(question)):
        return None
    width = WIDTH - columns.width - _GUTTER
    right = height_of(columns.right, width) + _parts(question, width, _NARROW_BOX)
    left = height_of(columns.left, columns.width)
    height = _HEADING + height_of(columns.above, WIDTH) + max(left, right)
    return _Extent(height, max(left - right, 0) * width / WIDTH)


def _parts(question: Question, width: float, box: float) -> float:
    height = 0.0
    if len(question.parts) > 1:
        width -= _LETTER
    for part in question.parts:
        answer = part.answer
        if answer.wide or isinstance(answer, Choice):
            height += height_of(part.prompt, width, _POINTS) + _box_below(question, part, width)
        elif answer.shape == "yes/no":
            height += height_of(part.prompt, width - _TICKS, _POINTS) + 2
        else:
            height += max(height_of(part.prompt, width - box, _POINTS), 30)
    return height


def _box_below(question: Question, part: Part, width: float) -> float:
    answer = part.answer
    if isinstance(answer, Matrix):
        entries = len(answer.key)
        return 28 * (entries // answer.columns if answer.columns > 1 else ceil(entries / 5))
    if isinstance(answer, NodeSet) and (values := tick_values(answer)):
        ticks = sum(_TICK + 5 * len(node) for node in values) + _WORDS_FOR_NONE
        return 18 * ceil(ticks / width) + (2 if repeats_hint(question, part) else 14)
    with_hint = 36 if repeats_hint(question, part) else 48
    return {**LONG_BOXES, "choice": 20, "assignment": 34}.get(answer.shape, with_hint)
