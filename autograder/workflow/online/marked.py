"""A class's marks, kept in memory and brought up to date in the background.

So a staff page takes no lock and makes no pass over the class's files.
"""

import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from threading import Lock, Thread
from typing import Any, NamedTuple

from autograder.errors import InputError
from autograder.lms.archives import close_archives
from autograder.workflow.course.cache import stamp
from autograder.workflow.course.folder import Assignment
from autograder.workflow.intake.ledger import ledger_file
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.results.grade import mark_class
from autograder.workflow.results.marked_with import marked_with_file
from autograder.workflow.results.saved import Row, Summary
from autograder.workflow.results.state import AssignmentState, locked_state

SECONDS_FOR_THE_LOCK = 8
_MOST_WORTH_WAITING_FOR = 1500
"""Students. A pass over more takes longer than any page waits."""


class MarkedClass(NamedTuple):
    state: AssignmentState
    """With its files. It is shared among threads, so nothing may be added to it."""
    summary: Summary
    rows: dict[str, Row]
    """By student."""
    time: datetime


class Progress(NamedTuple):
    step: str
    done: int
    total: int


class MarkKeeper:
    def __init__(self, assignment: Assignment, workers: Workers) -> None:
        self.assignment, self._workers = assignment, replace(workers, track=self._track)
        self.progress: Progress | None = None
        self._latest: MarkedClass | None = None
        self._stamps: object = None
        self._failed_on: object = None
        self._hand_ins = 0
        self._starting = Lock()
        self._update: Future[None] | None = None

    def note_hand_in(self) -> None:
        self._hand_ins += 1

    @property
    def is_current(self) -> bool:
        return self._stamps == (self._edited(), self._written())

    @property
    def current_state(self) -> AssignmentState | None:
        return self._latest.state if self.is_current and self._latest else None

    @property
    def is_worth_updating(self) -> bool:
        """An update that has failed would fail again, until something changes."""
        return not self.is_current and self._failed_on != (self._edited(), self._written())

    def latest(self, seconds: float) -> MarkedClass | None:
        """It waits so long for marks that are current, and then gives those that it has."""
        if not self.is_current:
            is_futile = self._latest and len(self._latest.rows) > _MOST_WORTH_WAITING_FOR
            with suppress(TimeoutError):
                self.update().result(0 if is_futile else seconds)
        return self._latest

    def update(self) -> Future[None]:
        with self._starting:
            if not self._update or self._update.done():
                self._update = Future()
                Thread(target=self._run_update, args=[self._update], daemon=True).start()
            return self._update

    def _run_update(self, outcome: Future[None]) -> None:
        edited = self._edited()
        try:
            with self._locked(None):
                pass
        except Exception as error:
            self._failed_on = edited, self._written()
            is_ours = not isinstance(error, InputError)
            logging.getLogger("autograder").error("%s", error, exc_info=is_ours)
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    @contextmanager
    def deciding(self) -> Iterator[MarkedClass]:
        """The current marks, while nobody else can change them. Give its state to `Staff`."""
        with self._locked(SECONDS_FOR_THE_LOCK) as marked:
            yield marked

    @contextmanager
    def _locked(self, patience: float | None) -> Iterator[MarkedClass]:
        with self.assignment.writing("submissions", "results", patience=patience):
            try:
                edited = self._edited()
                if not (self._latest and self._stamps == (edited, self._written())):
                    state = locked_state(self.assignment, self._workers)
                    mark_class(state)
                    self._keep(state, edited)
                assert self._latest
                state = copy(self._latest.state)
                yield self._latest._replace(state=state)
                if state.summary and state.summary is not self._latest.summary:
                    self._keep(state, edited)
            finally:
                self.progress = None
                close_archives()

    def _keep(self, state: AssignmentState, edited: object) -> None:
        assert state.summary
        rows = {row.student: row for row in state.summary.rows}
        self._latest = MarkedClass(state, state.summary, rows, datetime.now(UTC))
        self._stamps = edited, self._written()

    def _edited(self) -> object:
        """What changes without the course's lock, and so has to be noted before it is read."""
        course = self.assignment.course
        paths = [course.root / "course.toml", course.roster_file, self.assignment.file]
        return self._hand_ins, [stamp(path) for path in paths]

    def _written(self) -> object:
        own = self.assignment
        paths = [own.course.register, own.record_file, own.settings_file, own.log]
        return [stamp(path) for path in (*paths, ledger_file(own), marked_with_file(own))]

    def _track(self, results: Iterable[Any], step: str, total: int) -> Iterator[Any]:
        for done, result in enumerate(results):
            self.progress = Progress(step, done, total)
            yield result
