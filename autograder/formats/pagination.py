"""Which questions share a page of an exam.

That follows from the cover and from the room that is frozen with each slot, and never from a
variant, so all copies turn their pages at the same places. Heights are estimates, in points, for
templates/exam.tex; a question that is taller takes from the room for working.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil, hypot
from typing import NamedTuple

from autograder.formats.rooms import LONG_BOXES
from autograder.formats.sizes import LINE, WIDTH, height_of
from autograder.question import Cover, Question
from autograder.slots import Room

_PAGE_HEIGHT = {"a4": 734, "letter": 684}
_COVER, _TABLE_OF_POINTS, _QUESTIONS_IN_A_TABLE = 215, 62, 10
_RESERVE = 30
"""For a question that is taller than every trial draw."""
_SCRAP = 70
"""A question that leaves less of its page for working, and wants more, gets another."""
_GENEROSITY = (4, 3, 2.5, 2, 1.5, 1.25, 1)
"""Multiples of the least room for working."""


class Spread(NamedTuple):
    """Questions that begin a page together."""

    questions: list[Question]
    pages: int
    """More than one only for a question that leaves no room for working on its own."""
    cover: int = 0
    """The height of the cover, if they stand below it."""

    def spare(self, paper: str) -> int:
        """What each box for a proof or code gets of the room that is left on the page."""
        needs = [_need(question, paper) for question in self.questions]
        boxes = [sum(p.answer.shape in LONG_BOXES for p in q.parts) for q in self.questions]
        if not any(boxes):
            return 0
        left = _PAGE_HEIGHT[paper] - self.cover - _height(needs)
        minutes = [room.minutes or 1 for room, _ in needs]
        share = sum(own for own, count in zip(minutes, boxes, strict=True) if count) / sum(minutes)
        return int(max(left - _RESERVE, 0) * share / sum(boxes))


class _Need(NamedTuple):
    room: Room
    is_fixed: bool
    """Whether the instructor has set its room for working."""


class _Break(NamedTuple):
    start: int
    pages: int
    cover: int = 0


def spreads(questions: Sequence[Question], cover: Cover) -> list[Spread]:
    needs = tuple([_need(question, cover.paper) for question in questions])
    # A room without minutes is from version 0.1.0, whose covers had a page to themselves.
    is_alone = cover.cover_page or not all(need.room.minutes for need in needs)
    page, height = _PAGE_HEIGHT[cover.paper], _cover_height(cover, len(needs))
    breaks = _best_breaks(needs, page, height, is_alone)
    ends = [*[following.start for following in breaks[1:]], len(needs)]
    return [
        Spread(list(questions[start:end]), pages, above)
        for (start, pages, above), end in zip(breaks, ends, strict=True)
    ]


def _need(question: Question, paper: str) -> _Need:
    """A record from before rooms were kept gets a page for each question."""
    room = question.slot.room or Room(_PAGE_HEIGHT[paper] - _SCRAP, _SCRAP)
    return _Need(room, question.slot.working_cm is not None)


def _cover_height(cover: Cover, questions: int) -> int:
    table = _TABLE_OF_POINTS + (LINE + 3 if cover.duration else 0)
    tables = table * ceil(questions / _QUESTIONS_IN_A_TABLE)
    return ceil(_COVER + tables + height_of(cover.intro, WIDTH))


@lru_cache(maxsize=16)
def _best_breaks(needs: tuple[_Need, ...], page: int, cover: int, is_alone: bool) -> list[_Break]:
    """The fewest sheets. On those, a cover that shows no question, and then the most room."""
    plans = [_breaks(needs, page, generosity, 0) for generosity in _GENEROSITY]
    if not is_alone:
        plans += [_breaks(needs, page, generosity, cover) for generosity in _GENEROSITY]
    return min(plans, key=lambda plan: ceil(_pages(plan, ceil(cover / page)) / 2))


def _pages(plan: Sequence[_Break], of_the_cover: int) -> int:
    return sum(spread.pages for spread in plan) + (0 if plan[0].cover else of_the_cover)


def _breaks(needs: Sequence[_Need], page: int, generosity: float, cover: int) -> list[_Break]:
    """With a `cover`, the first questions go below it if they fit."""
    if _height(needs[:1], generosity) + cover > page:
        cover = 0
    breaks = [_Break(0, _pages_alone(needs[0], page), cover)]
    for number in range(1, len(needs)):
        last = breaks[-1]
        if last.cover + _height(needs[last.start : number + 1], generosity) > page:
            breaks.append(_Break(number, _pages_alone(needs[number], page)))
    return breaks


def _height(needs: Sequence[_Need], generosity: float = 1) -> float:
    """Unusually tall questions may take two thirds of the room for working, unless that is set.

    One copy seldom has the tallest of each, so their excesses add up as deviations do.
    """
    firm = sum(room.question + (room.working if is_fixed else 0) for room, is_fixed in needs)
    working = generosity * sum(room.working for room, is_fixed in needs if not is_fixed)
    return firm + max(working, working / 3 + hypot(*[room.excess for room, _ in needs]))


def _pages_alone(need: _Need, page: int) -> int:
    room = need.room
    least = room.working if need.is_fixed else min(room.working, _SCRAP)
    return ceil((room.question + room.excess + least) / page)
