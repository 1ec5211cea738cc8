"""From an address to the visitor's own dealings with an assignment, and handing in."""

from collections.abc import Callable

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.visit import Visit, redirect, url
from autograder.workflow.intake.portal import Kept
from autograder.workflow.online.submitting import SubmissionService, is_given_back, is_open
from autograder.workflow.results.state import AssignmentState


def service_of(visit: Visit, name: str) -> SubmissionService:
    state = visit.site.state(visit.assignment(name))
    if not is_open(state, visit.time):
        raise HTTPException(404)
    return of_visitor(visit, state)


def is_listed(visit: Visit, state: AssignmentState) -> bool:
    """Whether the visitor may know that it exists."""
    return is_open(state, visit.time) or is_given_back(state, visit.who.id, visit.time)


def for_marks(visit: Visit, name: str) -> SubmissionService:
    """An exam that has been given back has only these pages."""
    if not is_listed(visit, state := visit.site.state(visit.assignment(name))):
        raise HTTPException(404)
    return of_visitor(visit, state)


def of_visitor(visit: Visit, state: AssignmentState) -> SubmissionService:
    is_broken = visit.site.is_broken(state.assignment)
    return SubmissionService(state, visit.who.id, visit.time, hides_marks=is_broken)


def with_variant(visit: Visit, name: str) -> SubmissionService:
    if not (service := service_of(visit, name)).code:
        raise HTTPException(404)
    return service


def handed_in(
    visit: Visit, name: str, hand_in: Callable[[], Kept], again: Callable[[str], Response]
) -> Response:
    """The receipt, or the page `again` with the reason for the refusal."""
    try:
        with visit.site.turn_of(visit.who):
            attempt = hand_in()
    except InputError as error:
        return again(f"Nothing was handed in. {error}")
    visit.site.keeper(visit.assignment(name)).note_hand_in()
    return redirect(url("a", name, "receipt", attempt.number))
