"""Holding a run to its limits, from outside.

When a step breaks a limit or ends the process, the sandbox is killed and the job starts over
without that step, so that the other answers still count.
"""

import errno
import os
import select
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic

import msgspec
from msgspec import Struct

from autograder.grading.sandbox.protocol import (
    DISK_MB,
    OUTPUT_MB,
    PROCESSES,
    SECONDS_PER_CASE,
    CallsRun,
    CellRun,
    Job,
    Limits,
    Run,
)

_CELLS_WORTH_OF_TIME = 6
_MOST_STARTS = 8
_PASSES = 10
_GLANCE = 0.1


class _Start(Struct, tag="start"):
    step: int | str


class _End(Struct, tag="end"):
    pass


class _StoppedError(Exception):
    pass


_EVENT = msgspec.json.Decoder(_Start | CellRun | CallsRun | _End)


def supervise(command: list[str], job: Job, limits: Limits) -> Run:
    deadline = monotonic() + _CELLS_WORTH_OF_TIME * limits.seconds
    stopped: dict[int | str, str] = {}
    for _ in range(_MOST_STARTS):
        run, step = Run([], []), None
        try:
            for event in _events(command, _order(job, limits, stopped), limits, deadline):
                if isinstance(event, _Start):
                    step = event.step
                elif isinstance(event, CellRun):
                    run.cells.append(event)
                elif isinstance(event, CallsRun):
                    run.calls.append(event)
            break
        except _StoppedError as reason:
            stopped[-1 if step is None else step] = str(reason)
            if step is None or monotonic() > deadline:
                break
    for step, why in stopped.items():
        if isinstance(step, int):
            run.cells.append(CellRun(step, why))
        else:
            run.calls.append(CallsRun(step, f"The function was {why}."))
    return run


def _order(job: Job, limits: Limits, stopped: dict[int | str, str]) -> bytes:
    rlimits = {
        "RLIMIT_AS": limits.memory_mb * 2**20,
        "RLIMIT_FSIZE": DISK_MB * 2**20,
        "RLIMIT_NPROC": PROCESSES,
        "RLIMIT_NOFILE": 256,
        "RLIMIT_CORE": 0,
    }
    settings = {"rlimits": rlimits, "passes": _PASSES, "seconds_per_case": SECONDS_PER_CASE}
    return msgspec.json.encode({"job": job, "skipped": list(stopped), **settings})


def _events(command: list[str], order: bytes, limits: Limits, deadline: float) -> Iterator[object]:
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, env={}, stdin=pipe, stdout=pipe, stderr=quiet) as process:
        assert process.stdin and process.stdout
        try:
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(order)
            for line in _lines(process, process.stdout.fileno(), limits, deadline):
                if isinstance(event := _EVENT.decode(line), _End):
                    return
                yield event
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise _StoppedError("stopped for garbling its results") from None
        finally:
            process.kill()


def _lines(
    process: subprocess.Popen[bytes], channel: int, limits: Limits, deadline: float
) -> Iterator[bytes]:
    over_memory = f"stopped at the limit of {limits.memory_mb} MB of memory"
    heard = glanced = monotonic()
    unfinished, received = b"", 0
    while True:
        if select.select([channel], [], [], _GLANCE)[0]:
            if not (chunk := os.read(channel, 2**16)):
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                ran_out = process.returncode == errno.ENOMEM
                raise _StoppedError(over_memory if ran_out else "cut short: it ended Python")
            if (received := received + len(chunk)) > OUTPUT_MB * 2**20:
                raise _StoppedError(f"stopped at the limit of {OUTPUT_MB} MB of results")
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            heard = monotonic()
            yield from lines
        now = monotonic()
        if now > deadline:
            seconds = _CELLS_WORTH_OF_TIME * limits.seconds
            raise _StoppedError(f"stopped at the limit of {seconds:g} seconds for the notebook")
        if now > heard + limits.seconds:
            raise _StoppedError(f"stopped at the limit of {limits.seconds:g} seconds")
        if now > glanced + _GLANCE:
            glanced = now
            if _memory(process.pid) > limits.memory_mb * 2**20:
                raise _StoppedError(over_memory)


def _memory(process_id: int) -> int:
    """The kernel limits each process; this adds them up."""
    import psutil

    total = 0
    for child in psutil.Process(process_id).children(recursive=True):
        with suppress(psutil.Error):
            total += child.memory_info().rss
    return total
