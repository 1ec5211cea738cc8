"""Archives, notebooks and answer sheets that staff upload to be graded."""

from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import STAFF, Page, Upload
from autograder.portal.staff.jobs import JobBoard, jobs_page, start
from autograder.portal.visit import Visit
from autograder.workflow.jobs.tasks import TakeIn
from autograder.workflow.jobs.uploads import LARGEST_UPLOAD, MOST_FILES, Uploads

# Each file of a request is open until it ends, so the page's script sends many in several.
_FILES_IN_A_REQUEST = 200


def form(visit: Visit, name: str, status: int = 200, problem: object = "") -> Response:
    assignment = visit.assignment(name)
    return jobs_page(
        visit,
        "upload",
        name,
        status,
        problem=problem,
        assignment=assignment,
        is_exam=visit.site.state(assignment).is_exam,
        uploads=JobBoard(visit.site).of(name, TakeIn)[::-1],
        largest=LARGEST_UPLOAD,
        most_files=MOST_FILES,
        in_a_request=_FILES_IN_A_REQUEST,
    )


def upload(visit: Visit, name: str) -> Response:
    visit.assignment(name)
    uploads = Uploads(visit.site.jobs, visit.typed.get("batch", ""))
    try:
        if "continues" in visit.typed:
            uploads.check_begun()
        for file in visit.files("files"):
            uploads.add(file.filename or "", file.file)
        uploads.check_limits()
        if "has_more" in visit.typed:
            return Response(status_code=204)
        response = start(visit, name, uploads.as_task(), uploads)
    except InputError as error:
        response = form(visit, name, 400, error)
    uploads.discard()
    return response


_LIMITS = Upload(LARGEST_UPLOAD, _FILES_IN_A_REQUEST, seconds=4 * 3600)
PAGES = [
    Page("GET", "/staff/{name}/upload", form, STAFF),
    Page("POST", "/staff/{name}/upload", upload, STAFF, _LIMITS),
]
