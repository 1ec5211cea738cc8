"""The staff's first page."""

from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import STAFF, Page
from autograder.portal.visit import Visit
from autograder.workflow.online.submitting import is_open
from autograder.workflow.results.state import AssignmentState


def home(visit: Visit) -> Response:
    rows, problems = [], []
    for assignment in visit.site.assignments():
        try:
            rows.append((state := AssignmentState(assignment), is_open(state, visit.time)))
        except InputError as error:
            problems.append(str(error))
    return visit.page("staff/home", rows=rows, problem=" ".join(problems))


PAGES = [Page("GET", "/staff", home, STAFF)]
