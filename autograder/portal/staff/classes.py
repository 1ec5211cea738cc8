"""The class list."""

from starlette.responses import Response

from autograder.portal.routes import INSTRUCTOR, STAFF, Page
from autograder.portal.visit import Visit, redirect, url
from autograder.workflow.export.feedback import withheld
from autograder.workflow.online.submitting import is_open
from autograder.workflow.results.state import opened
from autograder.workflow.staff.decide import Staff

_ROWS_ON_A_PAGE = 500


def overview(visit: Visit, name: str) -> Response:
    """Who has handed in. It marks nothing, so it is quick in the middle of a rush."""
    with opened(visit.assignment(name)) as state:
        works = [state.work(student) for student in state.students]
    text = visit.query.get("from", "")
    start = int(text) if text.isdecimal() and len(text) < 9 else 0
    return visit.page(
        "staff/class",
        state=state,
        is_open=is_open(state, visit.time),
        handed_in=sum(bool(work.counted) for work in works),
        works=works[start : start + _ROWS_ON_A_PAGE],
        more=start + _ROWS_ON_A_PAGE if start + _ROWS_ON_A_PAGE < len(works) else 0,
        withheld=bool(withheld(state)),
    )


def release(visit: Visit, name: str) -> Response:
    Staff(visit.assignment(name), visit.who.name).release()
    return redirect(url("staff", name))


def report(visit: Visit, name: str) -> Response:
    from autograder.workflow.report import report, report_page

    assignment = visit.assignment(name)
    page = report_page(report(assignment), assignment.course.templates)
    return visit.within(page, url("staff", name), "Back")


PAGES = [
    Page("GET", "/staff/{name}", overview, STAFF),
    Page("POST", "/staff/{name}/release", release, INSTRUCTOR),
    Page("GET", "/staff/{name}/report", report, STAFF),
]
