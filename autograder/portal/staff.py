"""The staff's pages."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.visit import Visit, download, redirect, url
from autograder.workflow.decisions.staff import Staff
from autograder.workflow.export.feedback import withheld
from autograder.workflow.folder.course import Assignment
from autograder.workflow.marking.grade import mark_class, opened
from autograder.workflow.marking.standing import Standing
from autograder.workflow.marking.submissions import content_of
from autograder.workflow.online import review
from autograder.workflow.online.desk import is_open
from autograder.workflow.online.review import FILES, Item
from autograder.workflow.parallel.workers import ONE_PROCESS

_ROWS_ON_A_PAGE = 500
_deciding = Lock()


def _assignment(visit: Visit, name: str) -> Assignment:
    if not (assignment := visit.site.assignment(name)):
        raise HTTPException(404)
    return assignment


def home(visit: Visit) -> Response:
    rows, problems = [], []
    for assignment in visit.site.assignments():
        try:
            rows.append((standing := Standing(assignment), is_open(standing, visit.time)))
        except InputError as error:
            problems.append(str(error))
    return visit.page("staff", rows=rows, problem=" ".join(problems))


def overview(visit: Visit, name: str) -> Response:
    """Who has handed in. It marks nothing, so it is quick in the middle of a rush."""
    with opened(_assignment(visit, name), ONE_PROCESS) as standing:
        works = [standing.work(student) for student in standing.roster]
    text = visit.query.get("from", "")
    start = int(text) if text.isdecimal() and len(text) < 9 else 0
    return visit.page(
        "overview",
        standing=standing,
        is_open=is_open(standing, visit.time),
        handed_in=sum(bool(work.counted) for work in works),
        works=works[start : start + _ROWS_ON_A_PAGE],
        more=start + _ROWS_ON_A_PAGE if start + _ROWS_ON_A_PAGE < len(works) else 0,
        withheld=bool(withheld(standing)),
    )


def release(visit: Visit, name: str) -> Response:
    Staff(_assignment(visit, name), visit.who.name).release()
    return redirect(url("staff", name))


def report(visit: Visit, name: str) -> Response:
    from autograder.workflow.report import report, report_page

    assignment = _assignment(visit, name)
    page = report_page(report(assignment), assignment.course.templates)
    return visit.within(page, url("staff", name), "Back")


@contextmanager
def _queue(visit: Visit, name: str) -> Iterator[tuple[Standing, list[Item]]]:
    with opened(_assignment(visit, name), ONE_PROCESS) as standing:
        yield standing, review.queue(standing, mark_class(standing, ONE_PROCESS))


def questions(visit: Visit, name: str) -> Response:
    with _queue(visit, name) as (standing, items):
        first = {item.question: item for item in reversed(items)}
        counts = Counter(item.question for item in items)
        return visit.page(
            "queue", standing=standing, rows=[(first[q], n) for q, n in counts.items()]
        )


def _from(items: list[Item], part: str, pseudonym: str) -> list[Item]:
    """The items of the part's question: this one first if it is still there, then the next."""
    question = Item(part, pseudonym, items[0].student).question if items else ""
    own = [item for item in items if item.question == question]
    return sorted(own, key=lambda item: (item.part, item.pseudonym) < (part, pseudonym))


def item(visit: Visit, name: str, part: str, pseudonym: str, problem: str = "") -> Response:
    with _queue(visit, name) as (standing, items):
        if not (own := _from(items, part, pseudonym)):
            return redirect(url("staff", name, "review"))
        if own[0][:2] != (part, pseudonym):
            return redirect(url("staff", name, "review", *own[0][:2]))
        context = {
            "standing": standing,
            "item": own[0],
            "following": own[1 % len(own)],
            "left": len(own),
            "seen": review.evidence(standing, own[0]),
            "problem": problem,
            "typed": visit.typed,
        }
        status = 400 if problem else 200
        if part == FILES:
            held = list(review.versions(standing, own[0]))
            return visit.page(
                "files", status, **context, files=held, reasons=review.reasons(standing, own[0])
            )
        files = standing.work(own[0].student).counted
        return visit.page(
            "item", status, **context, marking=review.marking(standing, own[0]), files=files
        )


def decide(visit: Visit, name: str, part: str, pseudonym: str) -> Response:
    with _deciding:  # Of two colleagues, the second must find that the item is gone.
        return _decide(visit, name, part, pseudonym)


def _decide(visit: Visit, name: str, part: str, pseudonym: str) -> Response:
    staff, typed = Staff(_assignment(visit, name), visit.who.name), visit.typed
    with _queue(visit, name) as (standing, items):
        waiting = next((item for item in items if item[:2] == (part, pseudonym)), None)
        is_as_seen = waiting and typed.get("seen") == review.evidence(standing, waiting)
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
    with opened(_assignment(visit, name), ONE_PROCESS) as standing:
        if not (found := next((f for f in standing.files if f.id == id_ and f.variants), None)):
            raise HTTPException(404)
        return download(content_of(visit.site.course, found), f"{id_}.ipynb")
