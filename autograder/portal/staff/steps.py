"""Carrying out a decision about files, after a preview if it needs one."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.visit import Visit
from autograder.workflow.notices import Change
from autograder.workflow.online.choosing_files import OvertakenError, Step
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.staff.decide import Staff


class Preview(NamedTuple):
    step: Step
    changes: list[Change]


class Show(Protocol):
    def __call__(
        self, status: int = 200, problem: str = "", preview: Preview | None = None
    ) -> Response: ...


def carry_out(
    visit: Visit,
    name: str,
    plan: Callable[[MarkedClass], Step],
    show: Show,
    finish: Callable[[Step, list[Change]], Response],
) -> Response:
    """`show` gives the form's page again. A preview's form sends its `basis` as `confirmed`."""
    try:
        with visit.deciding(name) as (marked, staff):
            step = plan(marked)
            is_preview = bool(step.question) and visit.typed.get("confirmed") != step.basis
            if is_preview:
                state = marked.state
                staff = Staff(state.assignment, visit.who.name, dry_run=True, state=state)
            changes = step.make(staff).changes
    except InputError as error:
        return show(409 if isinstance(error, OvertakenError) else 400, str(error))
    if not is_preview:
        return finish(step, changes)
    if "confirmed" in visit.typed:
        problem = "Nothing was saved, as things have changed since the preview. Here is a new one."
        return show(409, problem, Preview(step, changes))
    return show(preview=Preview(step, changes))
