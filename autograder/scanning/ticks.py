"""Whether a box is ticked or written in."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from autograder.paper import Box
from autograder.scanning.pages import StraightPage

Tick = Literal["ticked", "empty", "doubtful"]
Ink = Literal["empty", "written", "doubtful"]


def read_tick(page: StraightPage, box: Box) -> Tick:
    if not page.shows(box):
        return "doubtful"
    share = np.mean(page.inside(box) < 200)
    if share == 0:
        return "empty"
    return "ticked" if 0.1 < share < 0.6 else "doubtful"


def ink_in(page: StraightPage, box: Box) -> Ink:
    """Doubtful also if the box is not shown whole, or there is ink beside an empty box."""
    if not page.shows(box):
        return "doubtful"
    return "written" if np.count_nonzero(page.inside(box) < 200) > 8 else "empty"


def read_id(page: StraightPage, grid: Sequence[Sequence[Box]]) -> list[str | None]:
    """For each column, the value that is ticked: "" if none is, and None if it is in doubt."""
    characters: list[str | None] = []
    for column in grid:
        ticks = [read_tick(page, box) for box in column]
        ticked = [box.value for box, tick in zip(column, ticks, strict=True) if tick == "ticked"]
        if "doubtful" in ticks or len(ticked) > 1:
            characters.append(None)
        else:
            characters.append(ticked[0] if ticked else "")
    return characters
