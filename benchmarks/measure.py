"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryFile
from typing import NamedTuple

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest single process."""


def run(*commands, folders=None):
    """Run the commands at the same time, each in its folder."""
    with TemporaryFile() as log:
        start = time.perf_counter()
        processes = [
            subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            for command, folder in zip(commands, folders or [None], strict=True)
        ]
        ends = [os.wait4(process.pid, 0) for process in processes]
        seconds = time.perf_counter() - start
        if any(status for _, status, _ in ends):
            log.seek(0)
            sys.exit(f"{commands[0]} failed:\n{log.read().decode()[-2000:]}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(seconds, max(usage.ru_maxrss for _, _, usage in ends) / unit)


def median(costs):
    ordered = sorted(costs)
    return Cost(ordered[len(ordered) // 2].seconds, max(cost.megabytes for cost in ordered))


def by_numpy(answer):
    """The answer as code that has to be run, for both graders."""
    return f"__import__('numpy').array([{answer}]).tolist()[0]"
