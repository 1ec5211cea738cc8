"""Releasing marks and solutions, and taking them back."""

from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import INSTRUCTOR, Page
from autograder.portal.staff.classes import class_page
from autograder.portal.staff.listing import Selection
from autograder.portal.staff.steps import changes_in_words, refusal_status
from autograder.portal.visit import Visit, url
from autograder.workflow.decisions.log import Hold
from autograder.workflow.online.class_list import class_list, counts, unfinished
from autograder.workflow.online.steps import OvertakenError
from autograder.workflow.online.unmatched import unmatched_count
from autograder.workflow.staff.decide import Decided


def release_page(visit: Visit, name: str, status: int = 200, problem: str = "") -> Response:
    marked = visit.marked(name)
    decisions, listed = marked.state.decisions, Selection().apply(class_list(marked))
    return class_page(
        visit,
        marked,
        "release",
        status,
        problem=problem,
        counts=counts(listed),
        unfinished=unfinished(decisions, listed, visit.time),
        unmatched=unmatched_count(marked),
        hold=next(iter(decisions.of(Hold)), None),
    )


def release(visit: Visit, name: str) -> Response:
    try:
        with visit.deciding(name) as (marked, staff):
            holds = marked.state.decisions.of(Hold)
            if holds and visit.typed.get("hold") not in [own.id for own in holds]:
                raise OvertakenError(
                    f"Nothing was released: {holds[-1].author} has held the marks "
                    "back since you opened the page. If they should go out, release them again."
                )
            decided = staff.release(reason=visit.typed.get("reason", ""))
    except InputError as error:
        return release_page(visit, name, refusal_status(error), str(error))
    return _done(visit, name, "Marks and solutions are released.", decided)


def hold(visit: Visit, name: str) -> Response:
    reason, unseen = visit.typed.get("reason", ""), bool(visit.typed.get("unseen"))
    try:
        with visit.deciding(name) as (_, staff):
            decided = staff.hold(unseen=unseen, reason=reason)
    except InputError as error:
        return release_page(visit, name, 400, str(error))
    return _done(visit, name, "Marks and solutions are hidden until you release them.", decided)


def _done(visit: Visit, name: str, news: str, decided: Decided) -> Response:
    changed = [changes_in_words(decided.changes)] if decided.changes else []
    return visit.done(url("staff", name, "release"), news, *changed, *decided.notes)


PAGES = [
    Page("GET", "/staff/{name}/release", release_page, INSTRUCTOR),
    Page("POST", "/staff/{name}/release", release, INSTRUCTOR),
    Page("POST", "/staff/{name}/hold", hold, INSTRUCTOR),
]
