"""Grades, feedback, quizzes and the rest of what leaves the course."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import INSTRUCTOR, Page, Upload
from autograder.portal.staff.jobs import JobBoard, jobs_page, start
from autograder.portal.visit import Visit
from autograder.workflow.export.feedback import withheld
from autograder.workflow.export.request import GRADE_SYSTEMS, MOST_VARIANTS, QUIZZES, refuse_exam
from autograder.workflow.jobs.tasks import TARGETS, Export, Gradebook, GradeTable, Report, Task
from autograder.workflow.jobs.uploads import Uploads

_LARGEST_GRADE_EXPORT = 32 * 2**20


def form(visit: Visit, name: str, status: int = 200, problem: object = "") -> Response:
    assignment, state, is_exam = visit.any_assignment(name), None, True
    with suppress(InputError):
        refuse_exam(assignment)
        is_exam = False
    if assignment.record_file.is_file():
        state = visit.site.state(assignment)
    return jobs_page(
        visit,
        "exports",
        name,
        status,
        problem=problem,
        assignment=assignment,
        state=state,
        is_exam=is_exam,
        withheld=withheld(state) if state else "",
        ready=JobBoard(visit.site).ready(name, Export, GradeTable, Report),
        most_variants=MOST_VARIANTS,
    )


def export(visit: Visit, name: str) -> Response:
    visit.any_assignment(name)
    uploads = Uploads(visit.site.jobs)
    try:
        return start(visit, name, _task(visit, uploads), uploads)
    except InputError as error:
        return form(visit, name, 400, error)
    finally:
        uploads.discard()


def _task(visit: Visit, uploads: Uploads) -> Task:
    typed = visit.typed
    match to := typed.get("to", ""):
        case "table":
            return GradeTable()
        case "report":
            return Report()
        case _ if to in GRADE_SYSTEMS:
            return Export(
                to,
                out_of=_out_of(typed.get("out_of", "").strip()),
                into=_grade_export(visit, uploads),
                column=typed.get("column", "").strip()[:1000],
                missing_as_zero="missing_as_zero" in typed,
            )
        case _ if to in QUIZZES:
            return Export(to, variants=_variants(typed.get("variants", "").strip()))
        case _ if to in TARGETS:
            return Export(to, with_feedback=to == "pickup" and "with_feedback" in typed)
    raise InputError("Choose the system to export for.")


def _grade_export(visit: Visit, uploads: Uploads) -> str:
    """The file that was chosen, or else that of the job which failed and is being corrected."""
    for file in visit.files("into"):
        return uploads.add(file.filename or "", file.file)
    if not (id_ := visit.typed.get("file_of")):
        return ""
    job = visit.site.jobs.find(id_)
    if job and isinstance(job.task, Export):
        with suppress(OSError), (visit.site.jobs.uploads(job) / job.task.into).open("rb") as stream:
            return uploads.add(PurePosixPath(job.task.into).name, stream)
    raise InputError("The file that you uploaded before is no longer kept. Choose it again.")


def _out_of(text: str) -> float | None:
    if not text:
        return None
    # With three digits after it, a comma or point could also separate thousands.
    if not re.fullmatch(r"[0-9]{1,8}([.,][0-9]{1,2})?", text) or not text.strip("0.,"):
        raise InputError("--out-of is a number of points above 0, such as 20 or 12.5.")
    return float(text.replace(",", "."))


def _variants(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= MOST_VARIANTS):
        raise InputError(f"--variants is a whole number from 1 to {MOST_VARIANTS:,}.")
    return int(text)


def gradebook_form(visit: Visit, status: int = 200, problem: object = "") -> Response:
    ready, counted = JobBoard(visit.site).ready("", Gradebook), list(visit.site.assignments())
    return jobs_page(visit, "gradebook", "", status, problem=problem, ready=ready, counted=counted)


def gradebook(visit: Visit) -> Response:
    try:
        return start(visit, "", Gradebook("missing_as_zero" in visit.typed))
    except InputError as error:
        return gradebook_form(visit, 409, error)


PAGES = [
    Page("GET", "/staff/{name}/exports", form, INSTRUCTOR),
    Page("POST", "/staff/{name}/exports", export, INSTRUCTOR, Upload(_LARGEST_GRADE_EXPORT)),
    Page("GET", "/course/gradebook", gradebook_form, INSTRUCTOR),
    Page("POST", "/course/gradebook", gradebook, INSTRUCTOR),
]
