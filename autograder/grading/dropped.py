"""What earlier attempts held for a part, and the last one has neither kept nor replaced."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from autograder.grading.given import Given
from autograder.grading.held import Dropped, Held


class Earlier(NamedTuple):
    number: int
    given: Given
    names: Mapping[str, str]
    """For each part that it has too, its own name of it. They differ in a replaced variant."""


def find_dropped(
    parts: Collection[str], last: Sequence[Given], before: Iterable[Earlier]
) -> dict[str, list[Dropped]]:
    """For each part, with the latest first, as in `before`. The `last` ones all count."""
    placed = [held for given in last for held in given.written() if held.is_in_place]
    trails = {part: _Trail([given.held(part) for given in last], placed) for part in parts}
    for given in last:
        for part, trail in trails.items():
            trail.add(given.carried(part), given.held(part))
    for number, given, names in before:
        for part, trail in trails.items():
            if name := names.get(part):
                held = given.held(name)
                lasting = trail.without_redrawn(held, given)
                trail.add([Dropped(number, lasting), *given.carried(name)], held)
    return {part: trail.dropped for part, trail in trails.items()}


class _Trail:
    """One part, from the last attempt backwards.

    A text replaces a text. Any new answer in the part's place replaces the cells elsewhere.
    Nothing replaces a picture, as it may be another page.
    """

    def __init__(self, last: list[Held], placed: list[Held]) -> None:
        self._last, self._placed = last, placed
        self._answers = {held.texts for held in last if held.is_in_place}
        self.dropped: list[Dropped] = []

    def without_redrawn(self, held: Held, given: Given) -> Held:
        """An output is no page of an answer that stands in its place."""
        if not (held.all_pictures and any(own.is_in_place for own in self._last)):
            return held
        rest = held.without_pictures(given.drawn())
        is_redrawn = any(own.pictures for own in self._last)
        return rest if is_redrawn else replace(rest, pictures=held.pictures)

    def add(self, candidates: Sequence[Dropped], attempts_own: Held) -> None:
        is_replaced = bool(self._answers - {attempts_own.texts, ()})
        for candidate in candidates:
            held = self._not_yet_shown(self._not_replaced(candidate.held, is_replaced))
            if not held.is_empty:
                self.dropped.append(replace(candidate, held=held))
        if attempts_own.is_in_place:
            self._answers.add(attempts_own.texts)

    def _not_replaced(self, held: Held, is_replaced: bool) -> Held:
        # Beside an answer in its place, code elsewhere is working, which changes all the time.
        cells = [c for c in held.other_cells if not (is_replaced or (c.is_code and held.texts))]
        # What has been moved into a written part's place is that part's.
        texts = "\n".join([text for own in self._placed for text in own.texts])
        pictures = {uri for own in self._placed for uri in own.pictures}
        held = replace(
            held,
            other_cells=tuple(cell for cell in cells if cell.source not in texts),
            other_pictures=tuple(uri for uri in held.other_pictures if uri not in pictures),
        )
        return held.without_answer() if any(own.texts for own in self._last) else held

    def _not_yet_shown(self, held: Held) -> Held:
        for shown in [*self._last, *[own.held for own in self.dropped]]:
            cells = tuple(cell for cell in held.other_cells if cell not in shown.other_cells)
            held = replace(held.without_pictures(shown.all_pictures), other_cells=cells)
            if (held.texts, held.code) == (shown.texts, shown.code):
                held = held.without_answer()
        return held
