"""A progress bar on the terminal."""

from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

T = TypeVar("T")


def track(results: Iterable[T], description: str, total: int) -> Iterator[T]:
    columns = (f"{description:<10}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    # No thread refreshes the bar: worker processes are forked, and threads make that unsafe.
    with Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False
    ) as bar:
        task, drawn = bar.add_task(description, total=total), monotonic()
        for done, result in enumerate(results, start=1):
            if monotonic() - drawn > 0.1:
                bar.update(task, completed=done, refresh=True)
                drawn = monotonic()
            yield result
