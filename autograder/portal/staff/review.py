"""Marking and review."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import STAFF, Page
from autograder.portal.visit import Visit, download, redirect, url
from autograder.workflow.intake.submissions import content_of
from autograder.workflow.online import review
from autograder.workflow.online.review import FILES, Item
from autograder.workflow.results.grade import mark_class
from autograder.workflow.results.state import AssignmentState, opened
from autograder.workflow.staff.decide import Staff

_deciding = Lock()


@contextmanager
def _queue(visit: Visit, name: str) -> Iterator[tuple[AssignmentState, list[Item]]]:
    with opened(visit.assignment(name)) as state:
        yield state, review.queue(state, mark_class(state))


def questions(visit: Visit, name: str) -> Response:
    with _queue(visit, name) as (state, items):
        first = {item.question: item for item in reversed(items)}
        counts = Counter(item.question for item in items)
        return visit.page(
            "staff/queue", state=state, rows=[(first[q], n) for q, n in counts.items()]
        )


def _from(state: AssignmentState, items: list[Item], part: str, pseudonym: str) -> list[Item]:
    """The items of the part's question: this one first if it is still there, then the next."""
    question = FILES
    with suppress(InputError):
        question = state.names.name(state.names.read(part).question)
    own = [item for item in items if item.question == question]
    return sorted(own, key=lambda item: (item.part, item.pseudonym) < (part, pseudonym))


def item(visit: Visit, name: str, part: str, pseudonym: str, problem: str = "") -> Response:
    with _queue(visit, name) as (state, items):
        if not (own := _from(state, items, part, pseudonym)):
            return redirect(url("staff", name, "review"))
        if own[0][:2] != (part, pseudonym):
            return redirect(url("staff", name, "review", *own[0][:2]))
        context = {
            "state": state,
            "item": own[0],
            "following": own[1 % len(own)],
            "left": len(own),
            "seen": review.evidence(state, own[0]),
            "problem": problem,
            "typed": visit.typed,
        }
        status = 400 if problem else 200
        if part == FILES:
            held = list(review.versions(state, own[0]))
            return visit.page(
                "staff/files", status, **context, files=held, reasons=review.reasons(state, own[0])
            )
        files = state.work(own[0].student).counted
        return visit.page(
            "staff/item", status, **context, marking=review.marking(state, own[0]), files=files
        )


def decide(visit: Visit, name: str, part: str, pseudonym: str) -> Response:
    with _deciding:  # Of two colleagues, the second must find that the item is gone.
        return _decide(visit, name, part, pseudonym)


def _decide(visit: Visit, name: str, part: str, pseudonym: str) -> Response:
    staff, typed = Staff(visit.assignment(name), visit.who.name), visit.typed
    with _queue(visit, name) as (state, items):
        waiting = next((item for item in items if item[:2] == (part, pseudonym)), None)
        is_as_seen = waiting and typed.get("seen") == review.evidence(state, waiting)
    if not (waiting and is_as_seen):
        words = (
            "Your decision was not recorded: a colleague has just decided this, the student has "
            "handed in again, or the points have changed."
        )
        return visit.page(
            "refused", 409, words=words, onward=url("staff", name, "review", part, pseudonym)
        )
    try:
        if part == FILES:
            staff.assign(typed.get("file", "?"), waiting.student.id, reason="Chosen in review.")
        else:
            reason = "A regrade request." if waiting.request else "Marked in review."
            score = typed.get("share") or typed.get("score", "")
            staff.override(
                waiting.student.id, part, score, reason=reason, comment=typed.get("comment", "")
            )
    except InputError as error:
        return item(visit, name, part, pseudonym, str(error))
    return redirect(url("staff", name, "review", part, pseudonym))


def file(visit: Visit, name: str, id_: str) -> Response:
    """As a download under a neutral name: nothing that a student wrote is shown as a page."""
    with opened(visit.assignment(name)) as state:
        if not (found := next((f for f in state.files if f.id == id_ and f.variants), None)):
            raise HTTPException(404)
        return download(content_of(visit.site.course, found), f"{id_}.ipynb")


PAGES = [
    Page("GET", "/staff/{name}/file/{id_}", file, STAFF),
    Page("GET", "/staff/{name}/review", questions, STAFF),
    Page("GET", "/staff/{name}/review/{part}/{pseudonym}", item, STAFF),
    Page("POST", "/staff/{name}/review/{part}/{pseudonym}", decide, STAFF),
]
