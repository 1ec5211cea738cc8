"""The pages about a whole class: its list, its log of decisions and its report."""

from typing import TYPE_CHECKING, Any

from starlette.responses import Response

from autograder.portal.routes import STAFF, Page
from autograder.portal.staff.listing import STATUSES, Selection, paged, student_url
from autograder.portal.visit import Visit
from autograder.workflow.online.class_list import class_list, counts, showing
from autograder.workflow.online.decision_log import logged
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.reports import report_keeper
from autograder.workflow.online.submitting import is_open

if TYPE_CHECKING:
    from autograder.workflow.report import ClassReport

_SECONDS_FOR_A_REPORT = 0.1


def class_page(
    visit: Visit, marked: MarkedClass, template: str, status: int = 200, /, **context: Any
) -> Response:
    """With what the macros of class_parts.html need."""
    state = marked.state
    return visit.page(
        f"staff/{template}",
        status,
        assignment=state.assignment,
        state=state,
        now=visit.time,
        is_open=is_open(state, visit.time),
        showing=showing(state.decisions, visit.time),
        statuses=STATUSES,
        student_url=student_url,
        **context,
    )


def overview(visit: Visit, name: str) -> Response:
    marked, selection = visit.marked(name), Selection.of(visit.query)
    listed = class_list(marked)
    return class_page(
        visit,
        marked,
        "class",
        size=len(listed),
        counts=counts(listed),
        unmatched=len(marked.summary.unmatched),
        without_variant=sum(not entry.row.variant for entry in listed),
        selection=selection,
        page=paged(selection.apply(listed), visit.query),
    )


def decisions(visit: Visit, name: str) -> Response:
    marked = visit.marked(name)
    page = paged(marked.state.decisions.log[::-1], visit.query)
    return class_page(visit, marked, "log", page=page, lines=logged(marked.state, page.items))


def latest_report(visit: Visit, marked: MarkedClass) -> "ClassReport | None":
    """It may be about earlier marks, and then the page says so."""
    keeper = report_keeper(visit.site.keeper(marked.state.assignment))
    kept = keeper.latest(marked, visit.site.workers, _SECONDS_FOR_A_REPORT)
    visit.has_old_marks |= bool(kept and kept.time < marked.time)
    return kept.report if kept else None


def report(visit: Visit, name: str) -> Response:
    from autograder.workflow.report.render import LIMITS

    marked = visit.marked(name)
    made = latest_report(visit, marked)
    return class_page(visit, marked, "report", 200 if made else 202, report=made, **LIMITS)


PAGES = [
    Page("GET", "/staff/{name}", overview, STAFF),
    Page("GET", "/staff/{name}/log", decisions, STAFF),
    Page("GET", "/staff/{name}/report", report, STAFF),
]
