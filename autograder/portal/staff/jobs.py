"""The list of jobs, and each one's progress, result and downloads."""

from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from autograder.errors import InputError
from autograder.portal.messages import FIELDS, for_the_page
from autograder.portal.routes import STAFF, Page
from autograder.portal.site import Site
from autograder.portal.visit import Visit, download, redirect, url
from autograder.workflow.jobs.sources import Sources
from autograder.workflow.jobs.store import Download, Job
from autograder.workflow.jobs.tasks import Task
from autograder.workflow.jobs.uploads import Uploads

_READY_FOR = timedelta(days=1)
"""A deadline passes, and a learning system's grades change, with no file here to show it."""


class JobBoard:
    """What a page can ask about the course's jobs."""

    def __init__(self, site: Site) -> None:
        self.store, self._sources = site.jobs, Sources(site.course)

    @cached_property
    def all(self) -> list[Job]:
        return self.store.all()

    def of(self, assignment: str, *kinds: type) -> list[Job]:
        own = [job for job in self.all if job.assignment == assignment]
        return [job for job in own if not kinds or isinstance(job.task, kinds)]

    def has_outputs(self, job: Job) -> bool:
        return job.status == "done" and bool(job.sources) and self.store.outputs(job).exists()

    def is_current(self, job: Job) -> bool:
        return self.has_outputs(job) and job.sources == self._sources.of(job)

    def ready(self, assignment: str, *kinds: type) -> list[Job]:
        """Those whose downloads still hold, the newest first."""
        since, jobs = datetime.now(UTC) - _READY_FOR, self.of(assignment, *kinds)[::-1]
        return [job for job in jobs if job.time > since and self.is_current(job)]

    def downloads(self, job: Job) -> list[Download]:
        return self.store.result(job).downloads

    def progress(self, job: Job) -> dict[str, Any]:
        words, done, total = "Starting", 0, 0
        if not job.is_active:
            words = job.status.capitalize()
        elif progress := self.store.progress(job):
            words = progress.step
            if progress.done:  # The first batch of PDFs takes long, and an empty bar looks stuck.
                done, total = progress.done, progress.total
                words += f": {100 * done // total}%"
        elif ahead := sum(other.is_active and other.time < job.time for other in self.all):
            words = f"Waiting for {ahead} earlier {'job' if ahead == 1 else 'jobs'}"
        return {"is_active": job.is_active, "words": words, "done": done, "total": total}

    def started(self, job: Job) -> datetime:
        return job.time.astimezone(self._zone)

    @cached_property
    def _zone(self) -> tzinfo:
        try:
            return self.store.course.zone()
        except InputError:  # The jobs have to be seen while course.toml is broken too.
            return UTC


def jobs_page(
    visit: Visit, template: str, name: str, status: int = 200, /, **context: Any
) -> Response:
    """A page that shows jobs or the workflow's messages. `name` is the assignment's, if any."""
    in_words = partial(for_the_page, course=visit.site.course, assignment=name)
    shared = {"board": JobBoard(visit.site), "in_words": in_words, "fields": FIELDS}
    return visit.page(f"staff/jobs/{template}", status, **shared, **context)


def start(visit: Visit, name: str, task: Task, uploads: Uploads | None = None) -> Response:
    folder = uploads.folder if uploads and uploads.folder.exists() else None
    job = visit.site.jobs.add(visit.who.name, name, task, folder)
    visit.site.runner.wake()
    return redirect(url("course", "jobs", job.id))


def _job(visit: Visit, id_: str) -> Job:
    if not (job := visit.site.jobs.find(id_)):
        raise HTTPException(404, "There is no such job. Old jobs are cleared away.")
    return job


def _may_use(visit: Visit, job: Job) -> bool:
    return visit.who.role == "instructor" or not job.task.is_for_instructors


def _usable_job(visit: Visit, id_: str) -> Job:
    if not _may_use(visit, job := _job(visit, id_)):
        raise HTTPException(403, "Only an instructor of the course can do this.")
    return job


def listing(visit: Visit) -> Response:
    assignments = {assignment.name: assignment for assignment in visit.site.course.assignments()}
    return jobs_page(visit, "list", "", assignments=assignments)


def show(visit: Visit, job: str, status: int = 200) -> Response:
    found = _job(visit, job)
    assignments = visit.site.course.assignments()
    return jobs_page(
        visit,
        "job",
        found.assignment,
        status,
        job=found,
        kind=type(found.task).__name__,
        assignment=next((a for a in assignments if a.name == found.assignment), None),
        may_use=_may_use(visit, found),
        result=visit.site.jobs.result(found),
    )


def progress(visit: Visit, job: str) -> Response:
    return JSONResponse(JobBoard(visit.site).progress(_job(visit, job)))


def cancel(visit: Visit, job: str) -> Response:
    visit.site.jobs.cancel(_usable_job(visit, job).id)
    return redirect(url("course", "jobs", job))


def again(visit: Visit, job: str) -> Response:
    found = _usable_job(visit, job)
    if found.status != "done":
        visit.site.jobs.retry(found.id, visit.who.name)
        visit.site.runner.wake()
        return redirect(url("course", "jobs", job))
    if found.task.has_uploads:
        raise HTTPException(409, "This job has finished, and its upload is no longer kept.")
    try:
        return start(visit, found.assignment, found.task)
    except InputError as error:
        raise HTTPException(409, str(error)) from None


def fetch(visit: Visit, job: str, number: int) -> Response:
    found, board = _usable_job(visit, job), JobBoard(visit.site)
    if number >= len(downloads := board.downloads(found)):
        raise HTTPException(404)
    # While students hand in, every export is out of date at once, and still has to be had.
    if not (board.has_outputs(found) if "as-it-was" in visit.query else board.is_current(found)):
        return show(visit, job, 409)
    place = PurePosixPath(downloads[number].place)
    return download(board.store.outputs(found) / place, _file_name(found, place))


def _file_name(job: Job, place: PurePosixPath) -> str:
    """With the assignment's name, since all downloads land in one folder."""
    name = "-".join(place.parts)
    return name if job.assignment in name else f"{job.assignment}-{name}"


PAGES = [
    Page("GET", "/course/jobs", listing, STAFF),
    Page("GET", "/course/jobs/{job}", show, STAFF),
    Page("GET", "/course/jobs/{job}/progress", progress, STAFF),
    Page("GET", "/course/jobs/{job}/download/{number:int}", fetch, STAFF),
    Page("POST", "/course/jobs/{job}/cancel", cancel, STAFF),
    Page("POST", "/course/jobs/{job}/again", again, STAFF),
]
