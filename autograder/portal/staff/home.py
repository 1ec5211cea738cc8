"""The staff's first page: how each assignment stands, and what waits."""

from functools import partial
from time import monotonic

from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.messages import for_the_page
from autograder.portal.ordering import natural_key
from autograder.portal.routes import INSTRUCTOR, STAFF, Page
from autograder.portal.visit import SECONDS_FOR_MARKS, Visit
from autograder.workflow.course.unseen import read_unseen, take_unseen
from autograder.workflow.online.overview import Overview, overview

_MOST_CHANGES_SHOWN = 200


def home(visit: Visit) -> Response:
    site, until = visit.site, monotonic() + SECONDS_FOR_MARKS
    has_roster, rows = site.roster_is_usable, list[Overview]()
    for assignment in site.course.assignments():
        try:
            state = site.state(assignment) if assignment.record_file.is_file() else None
            marked = None
            if state and assignment.has_work:
                keeper = site.keeper(assignment)
                marked = keeper.latest(max(until - monotonic(), 0))
                visit.has_old_marks |= not keeper.is_current
            rows.append(overview(assignment, state, marked, visit.time))
        except InputError as error:
            rows.append(Overview(assignment, assignment.name, "broken", problem=str(error)))
    rows.sort(key=lambda row: (row.stage == "draft", natural_key(row.title)))
    changes = read_unseen(site.course)
    return visit.page(
        "staff/home",
        rows=rows,
        has_roster=has_roster,
        changes=changes[:_MOST_CHANGES_SHOWN],
        lines=len(changes),
        for_the_page=partial(for_the_page, course=site.course),
    )


def dismiss_changes(visit: Visit) -> Response:
    # Those that came after the page was loaded have not been seen.
    if visit.typed.get("lines") == str(len(read_unseen(visit.site.course))):
        take_unseen(visit.site.course)
    return visit.done("/staff")


PAGES = [
    Page("GET", "/staff", home, STAFF),
    Page("POST", "/course/changes", dismiss_changes, INSTRUCTOR),
]
