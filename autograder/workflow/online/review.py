"""What waits for a marker, and what has been decided. Students appear under pseudonyms."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from autograder.workflow.course.names import PartId
from autograder.workflow.decisions.log import Override, of_type
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.marking.scores import in_words
from autograder.workflow.online.choosing_files import file_questions
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.regrades import Regrade, regrades


class ItemId(NamedTuple):
    """One part of one student's work."""

    about: PartId
    student: str


class WaitingCounts(NamedTuple):
    parts: int
    regrades: int
    files: int
    pages: int = 0
    """The problems with scanned pages."""
    unread: int = 0
    """The parts that staff have yet to read from papers."""


class PartProgress(NamedTuple):
    about: PartId
    waiting: int
    different: int
    """Of the waiting answers, with each group counted once."""
    decided: int
    regrades: int


class Queue:
    """It goes by the rows and the log, and reads no student's marks."""

    def __init__(self, marked: MarkedClass) -> None:
        self.marked, self.state = marked, marked.state

    @cached_property
    def open_files(self) -> set[str]:
        """The students whose files or pages have to be settled before any of their parts."""
        return {row.student for row in self.marked.summary.rows if row.file_reasons}

    @cached_property
    def waiting(self) -> dict[ItemId, str]:
        """Each with the name of its group, if it can have one.

        A question on paper is marked once all of it has been read, as one part may rest on another.
        """
        return {
            ItemId(about, row.student): group or ""
            for row in self.marked.summary.rows
            if row.status == "review" and row.student not in self.open_files
            for about, group in zip_longest(row.waiting, row.groups)
            if not any(own.question == about.question for own in row.unread)
        }

    @cached_property
    def requests(self) -> dict[ItemId, Regrade]:
        """The regrade requests that have no answer yet."""
        return {
            ItemId(request.about, request.student): request
            for request in regrades(self.state.assignment)
            if request.student in self.marked.rows
            and not request.is_answered(self.state.decisions.of(Override, request.student))
        }

    @cached_property
    def overrides(self) -> list[tuple[ItemId, Override]]:
        """Those in force, with the latest last."""
        students = self.state.decisions.students
        return [
            (ItemId(PartId(override.question, override.letter), students[override.id]), override)
            for override in of_type(self.state.decisions.in_force, Override)
            if students.get(override.id) in self.marked.rows
        ]

    @cached_property
    def decided(self) -> dict[ItemId, Override]:
        """Each with the override that gives its mark or, if there is none, with the reply."""
        marks_last = sorted(self.overrides, key=lambda pair: not pair[1].is_reply)
        rows = self.marked.rows
        return {item: o for item, o in marks_last if item.about not in rows[item.student].waiting}

    @property
    def counts(self) -> WaitingCounts:
        rows, unmatched = self.marked.summary
        pages = sum(bool(own.page) for own in unmatched)
        files = len(file_questions(self.marked)) + len(unmatched) - pages
        unread = sum(len(row.unread) for row in rows)
        return WaitingCounts(len(self.waiting), len(self.requests), files, pages, unread)

    def progress(self) -> list[PartProgress]:
        """Of each part on which staff have work or have done some, in the questions' order."""
        waiting, decided = _by_part(self.waiting), _by_part(self.decided)
        requests = _by_part(self.requests)
        return [
            PartProgress(
                about,
                len(waiting[about]),
                len({self.unit(item) for item in waiting[about]}),
                len(decided[about]),
                len(requests[about]),
            )
            for about in sorted({*waiting, *decided, *requests}, key=self.place)
        ]

    def titles(self) -> dict[str, str]:
        """By the questions' ids. Only a variant knows the title that a kind gives."""
        code = next((row.variant for row in self.marked.summary.rows if row.questions), "")
        questions = self.state.variant(code).questions if code else []
        return {q.slot.id: q.slot.title if q.chosen else q.title for q in questions}

    def place(self, about: PartId) -> tuple[int, PartId]:
        ids = list(self.state.names.names)
        return ids.index(about.question) if about.question in ids else len(ids), about

    @cached_property
    def pseudonyms(self) -> dict[str, str]:
        pseudonyms = Pseudonyms(self.state.assignment.course)
        return {student: pseudonyms.of(student) for student in self.marked.rows}

    def student(self, pseudonym: str) -> str | None:
        return self._students.get(pseudonym)

    @cached_property
    def _students(self) -> dict[str, str]:
        return {pseudonym: id_ for id_, pseudonym in self.pseudonyms.items()}

    def order(self, item: ItemId) -> tuple[str, str]:
        """Within a question: part by part, and then in an order that tells nothing."""
        return item.about.letter, self.pseudonyms[item.student]

    def unit(self, item: ItemId) -> tuple[PartId, str]:
        """What one marker deals with at a time. It is the same for all the items of a group.

        A regrade request gets an answer of its own.
        """
        group = self.decided[item].group if item in self.decided else self.waiting.get(item)
        return item.about, group if group and item not in self.requests else item.student

    def group(self, item: ItemId) -> list[str]:
        """The other students whose answers are equal: they wait too, or were decided with it."""
        unit = self.unit(item)
        others = [other for other in (*self.waiting, *self.decided) if other != item]
        return [other.student for other in others if self.unit(other) == unit]

    def to_do(self, question: str, are_requests: bool) -> list[ItemId]:
        items = self.requests if are_requests else self.waiting
        return sorted((item for item in items if item.about.question == question), key=self.order)

    def after(self, item: ItemId, are_requests: bool) -> list[ItemId]:
        """What else its question has to do: first what follows it, and then what was skipped."""
        others = self.to_do(item.about.question, are_requests)
        others = [other for other in others if self.unit(other) != self.unit(item)]
        return sorted(others, key=lambda other: self.order(other) < self.order(item))

    def neighbours(
        self, item: ItemId, marker: str, taken: Collection[Hashable]
    ) -> tuple[ItemId | None, ItemId | None]:
        """The previous and the next in its question, with each group once.

        They pass over what colleagues have decided or have `taken`, unless the item is a
        colleague's too, as when an instructor reads through the marks.
        """
        theirs = {i for i, mark in self.decided.items() if mark.author != marker} - {*self.requests}
        listed = {*self.waiting, *self.decided, *self.requests}
        listed = {other for other in listed if other.about.question == item.about.question}
        if item not in theirs:
            listed = {other for other in listed - theirs if self.unit(other) not in taken}
        firsts = {self.unit(other): other for other in sorted(listed, key=self.order, reverse=True)}
        own = sorted((firsts | {self.unit(item): item}).values(), key=self.order)
        place = own.index(item)
        return own[place - 1] if place else None, own[place + 1] if own[place + 1 :] else None

    def latest_by(self, marker: str) -> Override | None:
        """It need not be in force."""
        logged = of_type(self.state.decisions.log, Override)
        return next((override for override in reversed(logged) if override.author == marker), None)

    def score(self, override: Override) -> str:
        """Out of the points that its part has now."""
        about = PartId(override.question, override.letter)
        found = about.find(self.state.variant(override.variant))
        points = found[0].points(found[1][0]) if found else override.out_of
        return in_words(override.score / override.out_of, points)

    def ticking(self, about: PartId) -> Counter[str]:
        """How many students have each of the part's lines."""
        own = [override for item, override in self.overrides if item.about == about]
        return Counter(line.id for override in own for line in override.lines)

    def made_with(self, override: Override) -> Iterator[tuple[ItemId, Override]]:
        """Those of its group that are in force, and itself if it is."""
        for item, other in self.overrides:
            if other.id == override.id or (other.group and other.group == override.group):
                yield item, other


def waiting_counts(marked: MarkedClass) -> WaitingCounts:
    return Queue(marked).counts


def _by_part(items: Iterable[ItemId]) -> defaultdict[PartId, list[ItemId]]:
    by_part = defaultdict[PartId, list[ItemId]](list)
    for item in items:
        by_part[item.about].append(item)
    return by_part
