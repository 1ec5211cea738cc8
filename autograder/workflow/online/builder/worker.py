"""A process for work that what was typed can make endless, such as drawing a question.

The server's own threads could not be stopped, and would take the processor from hand-ins.
"""

import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from threading import Lock
from time import monotonic
from typing import Any, TypeVar

import psutil

from autograder.errors import InputError

T = TypeVar("T")

_MEMORY = 2**30
_SECONDS_TO_START = 60
_SECONDS_FOR_A_TURN = 30
_PATIENCE = 10
"""Seconds on the clock, for each second on the processor."""


class Worker:
    """It starts when it is first needed, and again after it has been stopped."""

    def __init__(self, seconds: int) -> None:
        self._seconds, self._turn = seconds, Lock()
        self._running: tuple[multiprocessing.process.BaseProcess, Any] | None = None

    def run(self, step: Callable[..., T], *arguments: object) -> T:
        if not self._turn.acquire(timeout=_SECONDS_FOR_A_TURN):
            raise InputError(
                "The server is busy with another request of this sort. Try again in a moment."
            )
        try:
            outcome = self._outcome(partial(step, *arguments))
        finally:
            self._turn.release()
        if isinstance(outcome, InputError):
            raise outcome
        value: T = outcome
        return value

    def _outcome(self, job: Callable[[], object]) -> Any:
        if not (self._running and self._running[0].is_alive()):
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            started = context.Process(target=_serve, args=[theirs, self._seconds], daemon=True)
            started.start()
            theirs.close()
            self._running = started, ours
        process, pipe = self._running
        with suppress(EOFError, OSError, psutil.Error):
            pipe.send(job)
            # Its time counts from when it has imported what it needs, and says so.
            if pipe.poll(_SECONDS_TO_START) and pipe.recv() and self._answers(process.pid, pipe):
                return pipe.recv()
        process.kill()
        process.join()
        return InputError(
            f"This was stopped, as it takes more than {self._seconds} seconds. Ask for less."
        )

    def _answers(self, pid: int | None, pipe: Connection) -> bool:
        """Within its time on the processor, so that a busy server refuses no honest edit."""
        process, give_up = psutil.Process(pid), monotonic() + _PATIENCE * self._seconds
        most = _processor_seconds(process) + self._seconds
        while not pipe.poll(0.2):
            if _processor_seconds(process) > most or monotonic() > give_up:
                return False
        return True


def _processor_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def _serve(pipe: Connection, seconds: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)
    with suppress(EOFError, OSError):  # The server has gone.
        while True:
            job = pipe.recv()
            _limit(seconds)
            pipe.send(True)
            pipe.send(_attempted(job))


def _limit(seconds: int) -> None:
    """The limit on the processor's time ends a job whose server has been killed."""
    if sys.platform != "linux":
        return
    import resource

    this = psutil.Process()
    limits = {
        resource.RLIMIT_AS: this.memory_info().vms + _MEMORY,
        resource.RLIMIT_CPU: round(_processor_seconds(this)) + 2 * seconds,
        resource.RLIMIT_CORE: 0,
    }
    for which, most in limits.items():
        with suppress(ValueError):  # A lower limit holds already.
            resource.setrlimit(which, (most, resource.getrlimit(which)[1]))


def _attempted(job: Callable[[], object]) -> object:
    try:
        return job()
    except InputError as error:
        return error
    except (MemoryError, RecursionError):
        return InputError("This was stopped, as it takes too much memory. Ask for less.")
    except Exception as error:
        logging.getLogger("autograder").exception("A trial failed.")
        return InputError(f"This cannot be worked out ({type(error).__name__}: {error}).")


QUICK = Worker(seconds=10)
"""For previews, and for trying an edit before it is saved."""
MINUTES = Worker(seconds=90)
"""Each edit asks for a new estimate, which must not hold up the next edit."""
SLOW = Worker(seconds=90)
"""For audits and uploaded models."""
