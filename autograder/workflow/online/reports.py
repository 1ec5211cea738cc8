"""The class report, made in the background and kept until the marks change."""

from concurrent.futures import Future, wait
from datetime import datetime
from functools import cache, partial
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from autograder.workflow.online.marked import MarkedClass, MarkKeeper
from autograder.workflow.online.threads import in_thread
from autograder.workflow.parallel.workers import Workers

if TYPE_CHECKING:
    from autograder.workflow.report import ClassReport


class KeptReport(NamedTuple):
    report: "ClassReport"
    time: datetime
    """That of the marks which it is about."""


class ReportKeeper:
    def __init__(self) -> None:
        self._latest: KeptReport | None = None
        self._making: Future[KeptReport] | None = None
        self._turn = Lock()

    def latest(self, marked: MarkedClass, workers: Workers, seconds: float) -> KeptReport | None:
        """It waits so long for the report on these marks, and then gives the one that it has."""
        with self._turn:
            self._collect()
            is_current = self._latest and self._latest.time >= marked.time
            if not (is_current or self._making):
                self._making = in_thread(partial(_make, marked, workers))
                wait([self._making], seconds)
                self._collect()
            return self._latest

    def _collect(self) -> None:
        """If making it failed, one caller gets the error, and the next one tries again."""
        if self._making and self._making.done():
            made, self._making = self._making, None
            self._latest = made.result()


def _make(marked: MarkedClass, workers: Workers) -> KeptReport:
    """It takes no lock, so staff go on deciding. That changes the marks, and it is made again."""
    from autograder.workflow.report.gather import gather

    return KeptReport(gather(marked.state, marked.summary, workers), marked.time)


@cache
def report_keeper(_of_marks: MarkKeeper) -> ReportKeeper:
    return ReportKeeper()
