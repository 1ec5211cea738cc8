"""Amending a question, and withdrawing a decision. Each shows a preview first."""

from concurrent.futures import wait
from typing import cast, get_args
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import INSTRUCTOR, Page
from autograder.portal.staff.classes import class_page, latest_report
from autograder.portal.staff.listing import STATUSES, paged, student_url
from autograder.portal.visit import Visit, redirect, url
from autograder.workflow.notices import Change
from autograder.workflow.online.class_list import showing
from autograder.workflow.online.decision_log import logged
from autograder.workflow.online.proposals import Amending, Proposal, Withdrawing, proposals
from autograder.workflow.staff.amending import Action, amendable, amendment, asked_parts

_SECONDS_FOR_A_STEP = 0.15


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


def question_page(visit: Visit, name: str, question: str, problem: str = "") -> Response:
    marked = visit.marked(name)
    state = marked.state
    if not (found := next((q for q in amendable(state) if q.slot.id == question), None)):
        raise HTTPException(404)
    return class_page(
        visit,
        marked,
        "amend_question",
        400 if problem else 200,
        problem=problem,
        typed=visit.typed or visit.query,
        question=found,
        parts=asked_parts(state, question),
        report=latest_report(visit, marked),
        lines=logged(state, found.amendments[::-1]),
    )


def amend(visit: Visit, name: str, question: str) -> Response:
    typed = {field: text for field, text in visit.typed.items() if text and field != "proof"}
    try:
        request = _amending(question, typed)
        amendment(visit.marked(name).state, request.part, request.action, request.answer)
    except InputError as error:
        return question_page(visit, name, question, str(error))
    return _propose(
        visit, name, request, f"{url('staff', name, 'amend', question)}?{urlencode(typed)}"
    )


def _amending(question: str, typed: dict[str, str]) -> Amending:
    action, answer = typed.get("action", ""), ""
    if action in ("answer", "mistake"):
        if not (answer := typed.get(action, "").strip()):
            raise InputError(f"Say which {action} should be accepted.")
        action = "accept"
    elif action == "accept" or action not in get_args(Action):
        raise InputError("Choose what should be done.")
    part = typed.get("part", question)
    if revision := typed.get("revision"):
        part += f" of revision {revision}"
    return Amending(part, cast(Action, action), answer, typed.get("reason", ""))


def withdraw(visit: Visit, name: str) -> Response:
    decision, in_force = visit.typed.get("decision"), visit.marked(name).state.decisions.in_force
    if not (decision and any(entry.id == decision for entry in in_force)):
        raise HTTPException(409, "That decision has been withdrawn or replaced already.")
    origin = visit.typed.get("origin", "")
    origin = url("staff", name, origin if origin in ("amend", "release") else "log")
    return _propose(visit, name, Withdrawing(decision, visit.typed.get("reason", "")), origin)


def _propose(visit: Visit, name: str, request: Amending | Withdrawing, origin: str) -> Response:
    kept = proposals(visit.site.keeper(visit.assignment(name)))
    return redirect(url("staff", name, "change", kept.propose(visit.who.name, request, origin).key))


def _proposal(visit: Visit, name: str, key: str) -> Proposal:
    if found := proposals(visit.site.keeper(visit.assignment(name))).find(key, visit.who.name):
        return found
    raise HTTPException(
        404,
        "This preview is someone else's, or is no longer kept. The assignment's log of decisions "
        "says whether it was applied.",
    )


def change_page(visit: Visit, name: str, key: str) -> Response:
    """It does not ask for the marks, which may be the ones that are being worked out."""
    proposal = _proposal(visit, name, key)
    assignment, step = proposal.keeper.assignment, proposal.step
    shared = {"assignment": assignment, "proposal": proposal, "step": step}
    if not wait([step.outcome], _SECONDS_FOR_A_STEP).done:
        return visit.page("staff/change_waiting", 202, progress=proposal.keeper.progress, **shared)
    try:
        outcome = step.outcome.result()
    except InputError as error:
        return visit.page("staff/change_failed", 409, problem=str(error), **shared)
    state, changes = visit.site.state(assignment), outcome.decided.changes
    gains = [_gain(change) for change in changes]
    return visit.page(
        "staff/change",
        outcome=outcome,
        page=paged(sorted(changes, key=lambda change: -abs(_gain(change))), visit.query),
        higher=[gain for gain in gains if gain > 0],
        lower=[-gain for gain in gains if gain < 0],
        other_maximum=sum(before.max != after.max for before, after in changes),
        other_status=sum(before.status != after.status for before, after in changes),
        names={student.id: student.name for student in state.students},
        showing=showing(state.decisions, visit.time),
        statuses=STATUSES,
        student_url=student_url,
        **shared,
    )


def _gain(change: Change) -> float:
    return float(change.after.score) - float(change.before.score)


def go_on(visit: Visit, name: str, key: str) -> Response:
    _proposal(visit, name, key).go_on(visit.typed.get("step", ""))
    return redirect(url("staff", name, "change", key))


PAGES = [
    Page("GET", "/staff/{name}/amend", questions, INSTRUCTOR),
    Page("GET", "/staff/{name}/amend/{question}", question_page, INSTRUCTOR),
    Page("POST", "/staff/{name}/amend/{question}", amend, INSTRUCTOR),
    Page("POST", "/staff/{name}/withdraw", withdraw, INSTRUCTOR),
    Page("GET", "/staff/{name}/change/{key}", change_page, INSTRUCTOR),
    Page("POST", "/staff/{name}/change/{key}", go_on, INSTRUCTOR),
]
