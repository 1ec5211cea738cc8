"""Amending a question."""

from collections.abc import Mapping
from functools import partial
from typing import cast, get_args

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import INSTRUCTOR, Page
from autograder.portal.staff.classes import class_page, latest_report
from autograder.portal.staff.steps import carry_out
from autograder.portal.visit import Visit, url
from autograder.workflow.online.decision_log import logged
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.steps import Step
from autograder.workflow.staff.amending import Action, amendable, amendment, asked_parts


def questions(visit: Visit, name: str) -> Response:
    marked = visit.marked(name)
    return class_page(
        visit,
        marked,
        "amend",
        questions=amendable(marked.state),
        report=latest_report(visit, marked),
        lines=logged(marked.state, marked.state.decisions.amendments[::-1]),
    )


def question_page(
    visit: Visit, name: str, question: str, status: int = 200, problem: str = ""
) -> Response:
    marked = visit.marked(name)
    state = marked.state
    if not (found := next((q for q in amendable(state) if q.slot.id == question), None)):
        raise HTTPException(404)
    return class_page(
        visit,
        marked,
        "amend_question",
        status,
        problem=problem,
        question=found,
        parts=asked_parts(state, question),
        report=latest_report(visit, marked),
        lines=logged(state, found.amendments[::-1]),
    )


def amend(visit: Visit, name: str, question: str) -> Response:
    plan, page = partial(_amending, question, visit.typed), url("staff", name, "amend", question)
    return carry_out(visit, name, plan, page, partial(question_page, visit, name, question))


def _amending(question: str, typed: Mapping[str, str], marked: MarkedClass) -> Step:
    chosen, answer = typed.get("action", ""), ""
    if chosen in ("answer", "mistake"):
        if not (answer := typed.get(chosen, "").strip()):
            raise InputError(f"Say which {chosen} should be accepted.")
        chosen = "accept"
    elif chosen == "accept" or chosen not in get_args(Action):
        raise InputError("Choose what should be done.")
    part, action, reason = (
        typed.get("part") or question,
        cast(Action, chosen),
        typed.get("reason", ""),
    )
    if revision := typed.get("revision"):
        part += f" of revision {revision}"
    amendment(marked.state, part, action, answer)  # So that a refusal comes with the form.
    return Step(lambda staff: staff.amend(part, action, answer, reason=reason), needs_preview=True)


PAGES = [
    Page("GET", "/staff/{name}/amend", questions, INSTRUCTOR),
    Page("GET", "/staff/{name}/amend/{question}", question_page, INSTRUCTOR),
    Page("POST", "/staff/{name}/amend/{question}", amend, INSTRUCTOR),
]
