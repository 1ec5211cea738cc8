"""Running a course's jobs one at a time, the oldest first, each in a process of its own."""

import logging
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from threading import Event, Thread

import psutil
from filelock import FileLock

from autograder.workflow.jobs.store import Job, JobStore

MOST_STARTS = 3

_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_AT_REST = 60


class JobRunner:
    def __init__(self, store: JobStore, processes: int) -> None:
        self._store, self._processes = store, processes
        self._has_news = Event()

    def start(self) -> None:
        """It needs no stopping: a job's process ends with this one, and runs again next time."""
        Thread(target=self._work, daemon=True).start()

    def wake(self) -> None:
        self._has_news.set()

    def _work(self) -> None:
        while True:
            self._has_news.clear()
            try:
                while self._store.active():
                    # A course may have two servers. A job that is left running has lost its own.
                    with FileLock(self._store.folder / ".running"):
                        for job in self._store.active()[:1]:
                            self._run(job)
                self._store.clear()
            except Exception:
                logging.getLogger("autograder").exception("The jobs could not be run.")
            self._has_news.wait(_SECONDS_AT_REST)

    def _run(self, job: Job) -> None:
        if not self._begin(job.id):
            return
        arguments = [str(self._store.course.root), job.id, str(self._processes)]
        command = [sys.executable, "-P", "-m", __package__, *arguments]
        # A process that is killed leaves its temporary files, which hold keys and names.
        scratch = self._store.scratch(job)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        env = os.environ | {"TMPDIR": str(scratch)}
        with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, process_group=0) as process:
            while process.poll() is None and self._is_wanted(job.id):
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_BETWEEN_LOOKS)
            end_process(process.pid)
        shutil.rmtree(scratch, ignore_errors=True)

    def _is_wanted(self, id_: str) -> bool:
        job = self._store.find(id_)
        return bool(job and job.status == "running")

    def _begin(self, id_: str) -> bool:
        with self._store.changing(id_) as job:
            if not (job and job.is_active):
                return False
            if job.starts >= MOST_STARTS:
                job.status = "failed"
                job.problem = (
                    f"It was begun {MOST_STARTS} times, and each time it or the server was "
                    "stopped before the end. The server may be short of memory."
                )
                return False
            job.status, job.starts = "running", job.starts + 1
            return True


def end_process(pid: int) -> None:
    """With its workers, sandboxes and runs of pdflatex."""
    with suppress(OSError, psutil.NoSuchProcess):
        if sys.platform == "win32":
            parent = psutil.Process(pid)
            for process in [parent, *parent.children(recursive=True)]:
                process.kill()
        else:
            os.killpg(pid, signal.SIGKILL)
