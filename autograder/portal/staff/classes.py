"""The pages about a whole class: its list, its log of decisions and its report."""

from functools import partial
from typing import TYPE_CHECKING, Any

from starlette.responses import Response

from autograder.portal.routes import STAFF, Page
from autograder.portal.staff.listing import STATUSES, Selection, paged, student_url
from autograder.portal.staff.steps import carry_out
from autograder.portal.visit import Visit, url
from autograder.workflow.decisions.log import Assign
from autograder.workflow.online.class_list import class_list, counts, showing
from autograder.workflow.online.decision_log import logged
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.reports import report_keeper
from autograder.workflow.online.steps import Step
from autograder.workflow.online.student_files import file_names
from autograder.workflow.online.submitting import is_open
from autograder.workflow.online.unmatched import unmatched_count
from autograder.workflow.online.withdrawing import withdrawing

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
        typed=visit.typed or visit.query,  # The way back from a preview has the form's fields.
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
        unmatched=unmatched_count(marked),
        without_variant=sum(not marked.state.drawn_for(entry.student.id) for entry in listed),
        selection=selection,
        page=paged(selection.apply(listed), visit.query),
    )


def log_page(visit: Visit, name: str, status: int = 200, problem: str = "") -> Response:
    marked = visit.marked(name)
    page = paged(marked.state.decisions.log[::-1], visit.query)
    whose = marked.state.decisions.students
    with_files = {whose[d.id] for d in page.items if isinstance(d, Assign) and d.id in whose}
    lines = logged(marked.state, page.items, file_names(marked, with_files))
    return class_page(visit, marked, "log", status, problem=problem, page=page, lines=lines)


def withdraw(visit: Visit, name: str) -> Response:
    """A refusal comes with the log, which shows what has happened to the decision."""
    typed, role = visit.typed, visit.who.role
    if not (origin := typed.get("origin", "")).startswith(f"{url('staff', name)}/"):
        origin = url("staff", name, "log")

    def plan(marked: MarkedClass) -> Step:
        return withdrawing(marked, typed.get("decision", ""), typed.get("reason", ""), role)

    return carry_out(visit, name, plan, origin, partial(log_page, visit, name))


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
    Page("GET", "/staff/{name}/log", log_page, STAFF),
    Page("POST", "/staff/{name}/withdraw", withdraw, STAFF),
    Page("GET", "/staff/{name}/report", report, STAFF),
]
