"""The process of one job. It ends, with all that it has started, when the server does."""

import gc
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread
from time import monotonic
from typing import Any

import psutil

from autograder.errors import InputError
from autograder.files import sync_file
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.unseen import keep_unseen
from autograder.workflow.jobs.perform import Performer
from autograder.workflow.jobs.runner import end_process
from autograder.workflow.jobs.sources import Sources
from autograder.workflow.jobs.store import Job, JobStore, Progress
from autograder.workflow.notices import DecisionsLost, Notice, ResultsChanged
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.results.sentences import notice_lines

_SECONDS_BETWEEN_REPORTS = 0.3


def _follow_server() -> None:
    """The server holds the other end of our input, so that closes however the server ends."""
    os.read(sys.stdin.fileno(), 1)
    end_process(os.getpid())


def _announce(store: JobStore, job: Job, notice: Notice) -> None:
    """It is saved at once, as a second start would not find the same change again."""
    so_far = store.result(job)
    if (lines := notice_lines(notice)) not in so_far.announced:
        so_far.announced.append(lines)
        store.save_result(job, so_far)
        if isinstance(notice, ResultsChanged | DecisionsLost):  # The job may be an assistant's.
            keep_unseen(store.course, lines)


def _track(
    store: JobStore, job: Job, results: Iterable[Any], step: str, total: int
) -> Iterator[Any]:
    store.save_progress(job, Progress(1, step, 0, total))
    reported = monotonic()
    for done, result in enumerate(results, start=1):
        if done == total or monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            store.save_progress(job, Progress(1, step, done, total))
            reported = monotonic()
        yield result


def _run(store: JobStore, job: Job, processes: int) -> str:
    """Returns the digest of what the downloads were made from, if there are any."""
    outputs, sources = store.outputs(job), Sources(store.course).of(job)
    shutil.rmtree(outputs, ignore_errors=True)
    outputs.mkdir()
    course = CourseFolder(store.course.root, partial(_announce, store, job))
    workers = Workers(processes, partial(_track, store, job))
    performer = Performer(course, job.assignment, store.uploads(job), outputs, workers)
    result = performer.perform(job.task)
    for download in result.downloads:
        sync_file(outputs / download.place)
    result.announced = store.result(job).announced
    store.save_result(job, result)
    return sources if result.downloads else ""


def main(root: str, id_: str, processes: str) -> None:
    Thread(target=_follow_server, daemon=True).start()
    with suppress(psutil.AccessDenied):  # It may be lower already.
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    gc.set_threshold(50_000)
    store = JobStore(CourseFolder(Path(root)))
    if not (job := store.find(id_)):
        return
    os.environ["AUTOGRADER_AUTHOR"] = job.author
    sources = problem = ""
    try:
        sources = _run(store, job, int(processes))
    except InputError as error:
        problem = str(error)
    except OSError as error:
        where = f"{Path(str(error.filename)).name}: " if error.filename else ""
        problem = f"{where}{error.strerror or error}."
    except Exception:
        logging.getLogger("autograder").exception("A job failed.")
        problem = "The program failed. The server's log says how. Please report it."
    with store.changing(id_) as now:
        if now and now.status == "running":
            now.status = "failed" if problem else "done"
            now.problem, now.sources = problem, sources


if __name__ == "__main__":
    main(*sys.argv[1:])
