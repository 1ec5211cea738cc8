"""The student's assignments, and the page of each: fetching it, uploading, marks and regrades."""

import logging
from datetime import datetime

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.ordering import natural_key
from autograder.portal.practising import with_practice_links
from autograder.portal.routes import ANYONE, STUDENT, Page, Upload
from autograder.portal.students.access import (
    for_marks,
    handed_in,
    is_listed,
    of_visitor,
    service_of,
    with_variant,
)
from autograder.portal.visit import Visit, download, redirect, url
from autograder.workflow.online import downloads
from autograder.workflow.online.regrades import LONGEST_REQUEST, request_regrade
from autograder.workflow.results.handwriting import feedback_to_give, marked_paper, paper_as_pdf

LARGEST_UPLOAD = 16 * 2**20


def home(visit: Visit) -> Response:
    if visit.who.is_staff:
        return redirect("/staff")
    services = []
    for assignment in visit.site.assignments():
        try:
            if is_listed(visit, state := visit.site.state(assignment)):
                services.append(of_visitor(visit, state))
        except InputError as error:  # A fault in one assignment's file must not hide the others.
            logging.getLogger("autograder").error("%s", error)
    services.sort(key=lambda s: (not s.accepts, s.due or datetime.max, natural_key(s.cover.title)))
    return visit.page("student/home", services=services)


def assignment(visit: Visit, name: str, problem: str = "") -> Response:
    service = for_marks(visit, name)
    return visit.page(
        "student/assignment",
        400 if problem else 200,
        service=service,
        problem=problem,
        has_pdf=service.assignment.handout(service.student, ".pdf").is_file(),
        has_paper=service.result and marked_paper(service.assignment, service.student),
        largest=LARGEST_UPLOAD,
        longest=LONGEST_REQUEST,
    )


def handout(visit: Visit, name: str, form: str) -> Response:
    service = with_variant(visit, name)
    if form == "notebook":
        content = downloads.handout(service.state, service.student, service.variant)
        return download(content, f"{name}.ipynb", "application/x-ipynb+json")
    if form != "pdf" or not (path := service.assignment.handout(service.student, ".pdf")).is_file():
        raise HTTPException(404)
    return download(path, f"{name}.pdf", "application/pdf")


def upload(visit: Visit, name: str) -> Response:
    service = service_of(visit, name)
    content = b"".join(file.file.read() for file in visit.files("notebook"))
    return handed_in(
        visit,
        name,
        lambda: service.hand_in_notebook(content),
        lambda problem: assignment(visit, name, problem),
    )


def feedback(visit: Visit, name: str) -> Response:
    if (service := for_marks(visit, name)).is_updating:
        return redirect(url("a", name))
    if not service.result:
        raise HTTPException(404, "Your marks will be here once they are final and released.")
    page = feedback_to_give(service.assignment, service.student, url("a", name, "paper"))
    page = with_practice_links(visit, page)
    return visit.within(page, url("a", name), "Back, or ask for a regrade")


def paper(visit: Visit, name: str) -> Response:
    service = for_marks(visit, name)
    if not (own := service.result and marked_paper(service.assignment, service.student)):
        raise HTTPException(404)
    return download(paper_as_pdf(service.assignment, own), f"{name}.pdf", "application/pdf")


def regrade(visit: Visit, name: str) -> Response:
    service, part = for_marks(visit, name), visit.typed.get("part", "")
    try:
        if not service.result:
            raise InputError("Your marks are not final just now. Send it again when they are back.")
        request_regrade(service.assignment, service.result, part, visit.typed.get("text", ""))
    except InputError as error:
        return assignment(visit, name, f"Your request was not sent, and is still below. {error}")
    return visit.done(url("a", name), f"Your request about {part} has gone to the staff.")


PAGES = [
    Page("GET", "/", home, ANYONE),
    Page("GET", "/a/{name}", assignment, STUDENT),
    Page("POST", "/a/{name}", upload, STUDENT, Upload(LARGEST_UPLOAD), hands_in=True),
    Page("GET", "/a/{name}/handout/{form}", handout, STUDENT),
    Page("GET", "/a/{name}/feedback", feedback, STUDENT),
    Page("GET", "/a/{name}/paper", paper, STUDENT),
    Page("POST", "/a/{name}/regrade", regrade, STUDENT),
]
