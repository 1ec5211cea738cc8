"""Running a step for each student: here, on several processes, or on a cluster."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")
R = TypeVar("R")

Track = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Passes results through, given what the step is called and how many there will be."""

_LARGEST_BATCH = 50


class BatchFiles(NamedTuple):
    """The files of a course that a step reads, for running it where that folder is not."""

    root: Path
    shared: Callable[[], Iterable[Path]]
    """Files and folders."""
    own: Callable[[Any], tuple[Any, Iterable[Path]]] = lambda item: (item, ())
    """An item as it travels, and its files."""


class Place(Protocol):
    """Where batches run."""

    width: int

    def start(self, step: Callable[[T], R], batch: list[T]) -> "Future[Any]": ...

    def finish(self, outcome: Any) -> list[Any]: ...


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    track: Track = lambda results, description, total: results
    cluster: str = ""
    """The address of a Dask scheduler, for drawing, writing and marking."""
    fewest_shared: int = 0
    """With fewer items than this, no process is started."""

    def map(
        self, step: Callable[[T], R], items: Sequence[T], description: str, share: int = 3
    ) -> list[R]:
        return list(self.stream(step, items, description, share))

    def stream(
        self,
        step: Callable[[T], R],
        items: Sequence[T],
        description: str,
        share: int = 3,
        batch_files: BatchFiles | None = None,
    ) -> Iterator[R]:
        """Results in order. `share` is the fewest items that are worth a process."""
        processes, place = min(self.jobs, len(items) // share), None
        if self.cluster and batch_files and items:
            from autograder.workflow.parallel.cluster import cluster

            place = cluster(self.cluster, batch_files)
        elif processes > 1 and len(items) >= self.fewest_shared:
            place = _pool(processes)
        results = (
            chain.from_iterable(_batches(place, step, items, share)) if place else map(step, items)
        )
        yield from self.track(results, description, len(items))


def _batches(
    opening: AbstractContextManager[Place], step: Callable[[T], R], items: Sequence[T], share: int
) -> Iterator[list[R]]:
    """Only a few are under way at once, so memory does not grow with the class."""
    with opening as place:
        size = min(1 + len(items) // (8 * place.width), _LARGEST_BATCH if share > 1 else 1)
        running: deque[Future[Any]] = deque()
        for start in range(0, len(items), size):
            running.append(place.start(step, list(items[start : start + size])))
            if len(running) > 4 * place.width:
                yield place.finish(running.popleft().result())
        while running:
            yield place.finish(running.popleft().result())


class _Pool(NamedTuple):
    executor: "Executor"
    width: int

    def start(self, step: Callable[[T], R], batch: list[T]) -> "Future[Any]":
        return self.executor.submit(_each, step, batch)

    def finish(self, outcome: Any) -> list[Any]:
        return list(outcome)


def _each(step: Callable[[T], R], batch: list[T]) -> list[R]:
    return [step(item) for item in batch]


@contextmanager
def _pool(processes: int) -> Iterator[Any]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    executor = ProcessPoolExecutor(processes, initializer=_follow_parent)
    try:
        yield _Pool(executor, processes)
    except BrokenProcessPool:
        raise OSError(0, "A worker was killed, perhaps for lack of memory. Run it again") from None
    finally:
        executor.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    import multiprocessing

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


ONE_PROCESS = Workers()
