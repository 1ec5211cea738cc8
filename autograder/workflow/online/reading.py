"""What staff have yet to read from an exam's papers, and which of it a reader is given next."""

import random
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from autograder.workflow.course.names import PartId
from autograder.workflow.decisions.log import Read, of_type
from autograder.workflow.online.review import ItemId, Queue

ON_A_SCREEN = 12


class ReadingProgress(NamedTuple):
    about: PartId
    unread: int
    read: int


class ReadingQueue:
    """Like the marking `Queue`, it goes by the rows and the log."""

    def __init__(self, queue: Queue) -> None:
        self._queue, self._rows = queue, queue.marked.summary.rows
        self.scanned = queue.state.papers.of_student

    @cached_property
    def unread(self) -> dict[PartId, list[str]]:
        """The students with a scanned paper, for each part in the questions' order."""
        found: dict[PartId, list[str]] = {}
        for row in self._rows:
            for about in row.unread if row.student in self.scanned else ():
                found.setdefault(about, []).append(row.student)
        return {about: found[about] for about in sorted(found, key=self._queue.place)}

    @property
    def begun(self) -> dict[str, int]:
        """For each paper that was not scanned and is partly typed in, how many parts it lacks."""
        rows = [row for row in self._rows if row.unread and row.student not in self.scanned]
        return {row.student: len(row.unread) for row in rows}

    @cached_property
    def confirmed(self) -> list[ItemId]:
        return [ItemId(about, row.student) for row in self._rows for about in row.confirmed]

    def progress(self) -> list[ReadingProgress]:
        readings = of_type(self._queue.state.decisions.in_force, Read)
        read = Counter(PartId(own.question, own.letter) for own in readings if own.pages)
        parts = sorted({*self.unread, *read}, key=self._queue.place)
        return [ReadingProgress(p, len(self.unread.get(p, ())), read[p]) for p in parts]

    def following(self, about: PartId, last: str, taken: Collection[ItemId]) -> list[ItemId]:
        """Of one part: those after the student `last` or, if there are none, a later part's."""
        place, pseudonyms = self._queue.place, self._queue.pseudonyms
        for part, students in self.unread.items():
            if place(part) < place(about):
                continue
            after = pseudonyms.get(last, "") if part == about else ""
            items = [ItemId(part, s) for s in students if pseudonyms[s] > after]
            if free := [item for item in items if item not in taken]:
                return sorted(free, key=self._queue.order)[:ON_A_SCREEN]
        return []

    def sample(self, taken: Collection[ItemId]) -> list[ItemId]:
        free = [item for item in self.confirmed if item not in taken]
        return random.sample(free, min(ON_A_SCREEN, len(free)))
