"""Which questions share a page of an exam.

That follows from the cover and from the room that is frozen with each slot, and never from a
variant, so all copies turn their pages at the same places. Heights are estimates, in points, for
templates/exam.tex; a question that is taller takes from the room for working.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil, hypot
from typing import NamedTuple

from autograder.formats.id_grid import IdGrid
from autograder.formats.rooms import LONG_BOXES
from autograder.formats.sizes import LINE, WIDTH, height_of
from autograder.question import Cover, Question
from autograder.slots import Room

_PAGE_HEIGHT = {"a4": 708, "letter": 658}
_COVER, _TABLE_OF_POINTS, _QUESTIONS_IN_A_TABLE = 229, 62, 10
_CODES, _ON_TICKS = 26, 14
"""What scanning takes: from every page, and from the cover for its line on ticks."""
_FIELD = 29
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


class _Plan(NamedTuple):
    """A way to fill the pages."""

    generosity: float
    cover: int
    """Its height, if questions may stand below it."""
    given_up: int = 0
    """Of the room for working on each page."""
    given_up_on_cover: int = 0


def spreads(questions: Sequence[Question], cover: Cover, grid: IdGrid | None) -> list[Spread]:
    needs = tuple([_need(question, cover.paper) for question in questions])
    # A room without minutes is from version 0.1.0, whose covers had a page to themselves.
    is_alone = cover.cover_page or not all(need.room.minutes for need in needs)
    page, height = _PAGE_HEIGHT[cover.paper], _cover_height(cover, len(needs))
    for_grid = _grid_height(grid) if grid else 0
    breaks = _best_breaks(needs, page, height + for_grid, for_grid, is_alone)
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


def _grid_height(grid: IdGrid) -> int:
    """What it adds to the cover. Beside a narrow one, the two lines of fields become three."""
    return grid.height if grid.is_wide else max(grid.height - 2 * _FIELD, _FIELD)


@lru_cache(maxsize=16)
def _best_breaks(
    needs: tuple[_Need, ...], page: int, cover: int, grid: int, is_alone: bool
) -> list[_Break]:
    """The fewest sheets. On those, a cover that shows no question, and then the most room.

    Rather than cost a sheet, the codes and the grid take from the room for working.
    """
    covers = [0] if is_alone else [0, cover]
    plans = [_Plan(generosity, own) for own in covers for generosity in _GENEROSITY]
    plans += [_Plan(1, own, _CODES, _CODES + _ON_TICKS + grid) for own in covers]
    breaks = [_breaks(needs, page, plan) for plan in plans]
    return min(breaks, key=lambda own: ceil(_pages(own, ceil(cover / page)) / 2))


def _pages(plan: Sequence[_Break], of_the_cover: int) -> int:
    return sum(spread.pages for spread in plan) + (0 if plan[0].cover else of_the_cover)


def _breaks(needs: Sequence[_Need], page: int, plan: _Plan) -> list[_Break]:
    def fit(together: Sequence[_Need], cover: int) -> bool:
        given_up = plan.given_up_on_cover if cover else plan.given_up
        return cover + max(_firm(together), _height(together, plan.generosity) - given_up) <= page

    def alone(need: _Need) -> int:
        return _pages_alone(need, page, 0 if need.is_fixed else plan.given_up)

    breaks = [_Break(0, alone(needs[0]), plan.cover if fit(needs[:1], plan.cover) else 0)]
    for number in range(1, len(needs)):
        last = breaks[-1]
        if not fit(needs[last.start : number + 1], last.cover):
            breaks.append(_Break(number, alone(needs[number])))
    return breaks


def _firm(needs: Sequence[_Need]) -> int:
    return sum(room.question + (room.working if is_fixed else 0) for room, is_fixed in needs)


def _height(needs: Sequence[_Need], generosity: float = 1) -> float:
    """Unusually tall questions may take two thirds of the room for working, unless that is set.

    One copy seldom has the tallest of each, so their excesses add up as deviations do.
    """
    working = generosity * sum(room.working for room, is_fixed in needs if not is_fixed)
    return _firm(needs) + max(working, working / 3 + hypot(*[room.excess for room, _ in needs]))


def _pages_alone(need: _Need, page: int, given_up: int) -> int:
    room = need.room
    least = room.working if need.is_fixed else min(room.working, _SCRAP)
    return ceil((room.question + max(room.excess + least - given_up, 0)) / page)
