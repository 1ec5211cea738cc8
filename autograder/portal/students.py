"""A student's pages. No address names a student: it is always the one who has signed in."""

import logging
from collections.abc import Callable
from datetime import datetime

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.formats.notebook import notebook
from autograder.portal.guard import LARGEST_UPLOAD, uploaded
from autograder.portal.visit import Visit, download, redirect, url
from autograder.workflow.online.desk import Desk, Field, is_open
from autograder.workflow.online.regrades import LONGEST_REQUEST, regrades, request_regrade
from autograder.workflow.online.store import Kept


def _desk(visit: Visit, name: str) -> Desk:
    assignment = visit.site.assignment(name)
    standing = assignment and visit.site.standing(assignment)
    if not (standing and is_open(standing, visit.time)):
        raise HTTPException(404)
    return Desk(standing, visit.who.id, visit.time)


def _with_variant(visit: Visit, name: str) -> Desk:
    if not (desk := _desk(visit, name)).code:
        raise HTTPException(404)
    return desk


def home(visit: Visit) -> Response:
    if visit.who.role == "staff":
        return redirect("/staff")
    desks = []
    for assignment in visit.site.assignments():
        try:
            if is_open(standing := visit.site.standing(assignment), visit.time):
                desks.append(Desk(standing, visit.who.id, visit.time))
        except InputError as error:  # A fault in one assignment's file must not hide the others.
            logging.getLogger("autograder").error("%s", error)
    desks.sort(key=lambda desk: (not desk.accepts, desk.due or datetime.max))
    return visit.page("home", desks=desks)


def assignment(visit: Visit, name: str, problem: str = "") -> Response:
    desk = _desk(visit, name)
    overrides = desk.standing.overrides(desk.student)
    return visit.page(
        "assignment",
        400 if problem else 200,
        desk=desk,
        problem=problem,
        has_pdf=desk.assignment.handout(desk.student, ".pdf").is_file(),
        requests=[(r, r.is_answered(overrides)) for r in regrades(desk.assignment, desk.student)],
        largest=LARGEST_UPLOAD >> 20,
        longest=LONGEST_REQUEST,
    )


def handout(visit: Visit, name: str, form: str) -> Response:
    desk = _with_variant(visit, name)
    if form == "notebook":
        content = notebook(desk.cover, desk.variant, visit.site.course.templates)
        return download(content, f"{name}.ipynb", "application/x-ipynb+json")
    if form != "pdf" or not (path := desk.assignment.handout(desk.student, ".pdf")).is_file():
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
    return redirect(url("a", name, "receipt", attempt.number))


def upload(visit: Visit, name: str) -> Response:
    desk, content = _desk(visit, name), uploaded(visit, "notebook")
    return _handed_in(
        visit,
        name,
        lambda: desk.hand_in_notebook(content),
        lambda problem: assignment(visit, name, problem),
    )


def answers(visit: Visit, name: str, problem: str = "") -> Response:
    desk = _with_variant(visit, name)
    fields = desk.fields()
    typed = desk.still_asked(visit.typed)
    fields |= {n: Field(text, fields[n].in_notebook) for n, text in typed.items() if n in fields}
    attempts = visit.typed.get("attempts", len(desk.attempts))
    status = 400 if problem else 200
    return visit.page(
        "answers", status, desk=desk, fields=fields, attempts=attempts, problem=problem
    )


def hand_in_answers(visit: Visit, name: str) -> Response:
    desk = _with_variant(visit, name)

    def hand_in() -> Kept:
        if visit.typed.get("variant") != desk.code:
            raise InputError(
                "Your questions have been replaced. Answers to those that stayed are filled in."
            )
        return desk.hand_in_form(visit.typed)

    return _handed_in(visit, name, hand_in, lambda problem: answers(visit, name, problem))


def _attempt(desk: Desk, number: int) -> Kept:
    if not 1 <= number <= len(desk.attempts):
        raise HTTPException(404)
    return desk.attempts[number - 1]


def receipt(visit: Visit, name: str, number: int) -> Response:
    desk = _with_variant(visit, name)
    return visit.page("receipt", desk=desk, receipt=desk.receipt(_attempt(desk, number)))


def own_file(visit: Visit, name: str, number: int) -> Response:
    path = _attempt(_desk(visit, name), number).path
    return download(path, f"{name}-attempt-{number}{path.suffix}")


def feedback(visit: Visit, name: str) -> Response:
    if (desk := _desk(visit, name)).is_updating:
        return redirect(url("a", name))
    if not desk.result:
        raise HTTPException(404)
    page = desk.assignment.feedback(desk.student).read_text(encoding="utf-8")
    return visit.within(page, url("a", name), "Back, or ask for a regrade")


def regrade(visit: Visit, name: str) -> Response:
    if (desk := _desk(visit, name)).is_updating:
        return assignment(visit, name, "Your request was not sent. Try again in a moment.")
    if not (result := desk.result):
        raise HTTPException(404)
    try:
        request_regrade(
            desk.assignment, result, visit.typed.get("part", ""), visit.typed.get("text", "")
        )
    except InputError as error:
        return assignment(visit, name, str(error))
    return redirect(url("a", name) + "#regrade")
