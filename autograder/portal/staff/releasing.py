"""Releasing marks and solutions, and taking them back."""

from collections.abc import Callable

from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import INSTRUCTOR, Page
from autograder.portal.staff.classes import class_page
from autograder.portal.staff.listing import Selection
from autograder.portal.visit import Visit, url
from autograder.workflow.decisions.log import Hold
from autograder.workflow.online.class_list import class_list, counts, unfinished
from autograder.workflow.staff.decide import Decided, Staff


def release_page(visit: Visit, name: str, problem: str = "") -> Response:
    marked = visit.marked(name)
    decisions, listed = marked.state.decisions, Selection().apply(class_list(marked))
    return class_page(
        visit,
        marked,
        "release",
        400 if problem else 200,
        problem=problem,
        counts=counts(listed),
        unfinished=unfinished(decisions, listed, visit.time),
        unmatched=len(marked.summary.unmatched),
        hold=next(iter(decisions.of(Hold)), None),
    )


def _decided(visit: Visit, name: str, decide: Callable[[Staff], Decided], news: str) -> Response:
    try:
        with visit.deciding(name) as (_, staff):
            decided = decide(staff)
    except InputError as error:
        return release_page(visit, name, str(error))
    changed = [f"Results that changed: {len(decided.changes):,}."] if decided.changes else []
    return visit.done(url("staff", name, "release"), news, *changed, *decided.notes)


def release(visit: Visit, name: str) -> Response:
    reason, news = visit.typed.get("reason", ""), "Marks and solutions are released."
    return _decided(visit, name, lambda staff: staff.release(reason=reason), news)


def hold(visit: Visit, name: str) -> Response:
    reason, unseen = visit.typed.get("reason", ""), bool(visit.typed.get("unseen"))
    news = "Marks and solutions are hidden until you release them."
    return _decided(visit, name, lambda staff: staff.hold(unseen=unseen, reason=reason), news)


PAGES = [
    Page("GET", "/staff/{name}/release", release_page, INSTRUCTOR),
    Page("POST", "/staff/{name}/release", release, INSTRUCTOR),
    Page("POST", "/staff/{name}/hold", hold, INSTRUCTOR),
]
