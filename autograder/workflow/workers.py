"""Running a step for each student, on as many processes as asked."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

Track = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Passes results through, given what the step is called and how many there will be."""


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    track: Track = lambda results, description, total: results

    def map(
        self, step: Callable[[T], R], items: Sequence[T], description: str, share: int = 3
    ) -> list[R]:
        return list(self.stream(step, items, description, share))

    def stream(
        self, step: Callable[[T], R], items: Sequence[T], description: str, share: int = 3
    ) -> Iterator[R]:
        """`share` is the fewest items that are worth a process."""
        processes = min(self.jobs, len(items) // share)
        if processes <= 1:
            yield from self.track(map(step, items), description, len(items))
            return
        pool = ProcessPoolExecutor(processes, initializer=_follow_parent)
        try:
            results = pool.map(step, items, chunksize=min(1 + len(items) // (16 * processes), 50))
            yield from self.track(results, description, len(items))
        finally:
            pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


ONE_PROCESS = Workers()
