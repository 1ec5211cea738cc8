"""What a student has handed in: the receipt, and the attempt as a notebook."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.portal.routes import STUDENT, Page
from autograder.portal.students.access import service_of, with_variant
from autograder.portal.visit import Visit, download
from autograder.workflow.intake.portal import Kept, read_whole
from autograder.workflow.online.downloads import as_notebook
from autograder.workflow.online.photos import shown_ids
from autograder.workflow.online.receipts import receipt_of
from autograder.workflow.online.submitting import SubmissionService


def _attempt(service: SubmissionService, number: int) -> Kept:
    if not 1 <= number <= len(service.attempts):
        raise HTTPException(404)
    return service.attempts[number - 1]


def receipt(visit: Visit, name: str, number: int) -> Response:
    service = with_variant(visit, name)
    found = receipt_of(service, _attempt(service, number))
    return visit.page("student/receipt", service=service, receipt=found, shown_ids=shown_ids)


def own_file(visit: Visit, name: str, number: int) -> Response:
    service = service_of(visit, name)
    path = _attempt(service, number).path
    content = as_notebook(service.state, read_whole(path), path.name)
    return download(content, f"{name}-attempt-{number}.ipynb", "application/x-ipynb+json")


PAGES = [
    Page("GET", "/a/{name}/receipt/{number:int}", receipt, STUDENT),
    Page("GET", "/a/{name}/file/{number:int}", own_file, STUDENT),
]
