"""A student's pages. No address names a student: it is always the one who has signed in."""

import logging
from collections.abc import Callable
from datetime import datetime

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.formats.notebook import notebook
from autograder.portal.routes import ANYONE, STUDENT, Page, Upload
from autograder.portal.visit import Visit, download, redirect, url
from autograder.workflow.decisions.log import Override
from autograder.workflow.intake.portal import Kept
from autograder.workflow.online.regrades import LONGEST_REQUEST, regrades, request_regrade
from autograder.workflow.online.submitting import Field, SubmissionService, is_open
from autograder.workflow.results.state import AssignmentState

LARGEST_UPLOAD = 16 * 2**20


def _service(visit: Visit, name: str) -> SubmissionService:
    assignment = visit.site.assignment(name)
    state = assignment and visit.site.state(assignment)
    if not (state and is_open(state, visit.time)):
        raise HTTPException(404)
    return _of_visitor(visit, state)


def _of_visitor(visit: Visit, state: AssignmentState) -> SubmissionService:
    is_broken = visit.site.is_broken(state.assignment)
    return SubmissionService(state, visit.who.id, visit.time, hides_marks=is_broken)


def _with_variant(visit: Visit, name: str) -> SubmissionService:
    if not (service := _service(visit, name)).code:
        raise HTTPException(404)
    return service


def home(visit: Visit) -> Response:
    if visit.who.is_staff:
        return redirect("/staff")
    services = []
    for assignment in visit.site.assignments():
        try:
            if is_open(state := visit.site.state(assignment), visit.time):
                services.append(_of_visitor(visit, state))
        except InputError as error:  # A fault in one assignment's file must not hide the others.
            logging.getLogger("autograder").error("%s", error)
    services.sort(key=lambda service: (not service.accepts, service.due or datetime.max))
    return visit.page("student/home", services=services)


def assignment(visit: Visit, name: str, problem: str = "") -> Response:
    service = _service(visit, name)
    overrides = service.state.decisions.of(Override, service.student)
    return visit.page(
        "student/assignment",
        400 if problem else 200,
        service=service,
        problem=problem,
        has_pdf=service.assignment.handout(service.student, ".pdf").is_file(),
        requests=[
            (r, r.is_answered(overrides)) for r in regrades(service.assignment, service.student)
        ],
        largest=LARGEST_UPLOAD >> 20,
        longest=LONGEST_REQUEST,
    )


def handout(visit: Visit, name: str, form: str) -> Response:
    service = _with_variant(visit, name)
    if form == "notebook":
        content = notebook(service.cover, service.variant, visit.site.course.templates)
        return download(content, f"{name}.ipynb", "application/x-ipynb+json")
    if form != "pdf" or not (path := service.assignment.handout(service.student, ".pdf")).is_file():
        raise HTTPException(404)
    return download(path, f"{name}.pdf", "application/pdf")


def _handed_in(
    visit: Visit, name: str, hand_in: Callable[[], Kept], again: Callable[[str], Response]
) -> Response:
    try:
        with visit.site.turn_of(visit.who):
            attempt = hand_in()
    except InputError as error:
        return again(f"Nothing was handed in. {error}")
    visit.site.keeper(visit.assignment(name)).note_hand_in()
    return redirect(url("a", name, "receipt", attempt.number))


def upload(visit: Visit, name: str) -> Response:
    service = _service(visit, name)
    content = b"".join(file.file.read() for file in visit.files("notebook"))
    return _handed_in(
        visit,
        name,
        lambda: service.hand_in_notebook(content),
        lambda problem: assignment(visit, name, problem),
    )


def answers(visit: Visit, name: str, problem: str = "") -> Response:
    service = _with_variant(visit, name)
    fields = service.fields()
    typed = service.still_asked(visit.typed)
    fields |= {n: Field(text, fields[n].in_notebook) for n, text in typed.items() if n in fields}
    attempts = visit.typed.get("attempts", len(service.attempts))
    status = 400 if problem else 200
    return visit.page(
        "student/answers",
        status,
        service=service,
        fields=fields,
        attempts=attempts,
        problem=problem,
    )


def hand_in_answers(visit: Visit, name: str) -> Response:
    service = _with_variant(visit, name)

    def hand_in() -> Kept:
        if visit.typed.get("variant") != service.code:
            raise InputError(
                "Your questions have been replaced. Answers to those that stayed are filled in."
            )
        return service.hand_in_form(visit.typed)

    return _handed_in(visit, name, hand_in, lambda problem: answers(visit, name, problem))


def _attempt(service: SubmissionService, number: int) -> Kept:
    if not 1 <= number <= len(service.attempts):
        raise HTTPException(404)
    return service.attempts[number - 1]


def receipt(visit: Visit, name: str, number: int) -> Response:
    service = _with_variant(visit, name)
    return visit.page(
        "student/receipt", service=service, receipt=service.receipt(_attempt(service, number))
    )


def own_file(visit: Visit, name: str, number: int) -> Response:
    path = _attempt(_service(visit, name), number).path
    return download(path, f"{name}-attempt-{number}{path.suffix}")


def feedback(visit: Visit, name: str) -> Response:
    if (service := _service(visit, name)).is_updating:
        return redirect(url("a", name))
    if not service.result:
        raise HTTPException(404)
    page = service.assignment.feedback(service.student).read_text(encoding="utf-8")
    return visit.within(page, url("a", name), "Back, or ask for a regrade")


def regrade(visit: Visit, name: str) -> Response:
    if (service := _service(visit, name)).is_updating:
        return assignment(visit, name, "Your request was not sent. Try again in a moment.")
    if not (result := service.result):
        raise HTTPException(404)
    try:
        request_regrade(
            service.assignment, result, visit.typed.get("part", ""), visit.typed.get("text", "")
        )
    except InputError as error:
        return assignment(visit, name, str(error))
    return redirect(url("a", name) + "#regrade")


PAGES = [
    Page("GET", "/", home, ANYONE),
    Page("GET", "/a/{name}", assignment, STUDENT),
    Page("POST", "/a/{name}", upload, STUDENT, Upload(LARGEST_UPLOAD), hands_in=True),
    Page("GET", "/a/{name}/handout/{form}", handout, STUDENT),
    Page("GET", "/a/{name}/answers", answers, STUDENT),
    Page("POST", "/a/{name}/answers", hand_in_answers, STUDENT, hands_in=True),
    Page("GET", "/a/{name}/receipt/{number:int}", receipt, STUDENT),
    Page("GET", "/a/{name}/file/{number:int}", own_file, STUDENT),
    Page("GET", "/a/{name}/feedback", feedback, STUDENT),
    Page("POST", "/a/{name}/regrade", regrade, STUDENT),
]
