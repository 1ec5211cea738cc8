"""Marking: what waits, what has been decided, and which item a marker is given."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import STAFF, Page
from autograder.portal.staff.listing import paged
from autograder.portal.visit import Visit, redirect, url
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import PartId
from autograder.workflow.decisions.log import Override
from autograder.workflow.online.markers import Markers
from autograder.workflow.online.review import ItemId, Queue


@cache
def markers(assignment: Assignment) -> Markers:
    return Markers()


def address(queue: Queue, item: ItemId) -> str:
    part, pseudonym = queue.state.names.name(*item.about), queue.pseudonyms[item.student]
    return url("staff", queue.state.assignment.name, "review", part, pseudonym)


def part_named(queue: Queue, name: str) -> PartId:
    with suppress(InputError):
        return queue.state.names.read(name)
    raise HTTPException(404)


def give(visit: Visit, queue: Queue, choices: Sequence[ItemId]) -> str:
    """The address of the first that no colleague has open, or else that of the queue."""
    assignment = queue.state.assignment
    given = markers(assignment).give(visit.who.name, ((c, queue.unit(c)) for c in choices))
    return address(queue, given) if given else url("staff", assignment.name, "review")


def shared_context(visit: Visit, queue: Queue) -> dict[str, Any]:
    """What every page of marking is rendered with."""
    return {
        "assignment": queue.state.assignment,
        "queue": queue,
        "address": partial(address, queue),
        "saved": _just_saved(visit, queue),
    }


def _just_saved(visit: Visit, queue: Queue) -> list[tuple[ItemId, Override]]:
    """With the rest of its group after it. A page that Back leads to tells of no older one."""
    wanted, latest = visit.query.get("saved"), queue.latest_by(visit.who.name)
    made = sorted(queue.made_with(latest), key=lambda pair: pair[1].id != wanted) if latest else []
    return made if made and made[0][1].id == wanted else []


def overview(visit: Visit, name: str) -> Response:
    queue = Queue(visit.marked(name))
    markers(queue.state.assignment).leave(visit.who.name)
    return visit.page("staff/queue", **shared_context(visit, queue))


def start(visit: Visit, name: str, part: str) -> Response:
    """Leads to an item of the part, or of the question. With `?regrades`, to a request."""
    queue = Queue(visit.marked(name))
    about = part_named(queue, part)
    to_do = queue.to_do(about.question, are_requests="regrades" in visit.query)
    choices = [item for item in to_do if about.letter in ("", item.about.letter)]
    given = give(visit, queue, choices)
    # If colleagues have all that is left, the item's page says so.
    is_taken = choices and given == url("staff", name, "review")
    return redirect(address(queue, choices[0]) if is_taken else given)


def decided(visit: Visit, name: str) -> Response:
    queue = Queue(visit.marked(name))
    question, is_mine = visit.query.get("question", ""), "mine" in visit.query
    wanted = part_named(queue, question).question if question else ""
    rows = [
        (item, override)
        for item, override in reversed(queue.overrides)
        if wanted in ("", override.question) and not (is_mine and override.author != visit.who.name)
    ]
    page = paged(rows, visit.query)
    return visit.page(
        "staff/decided",
        **shared_context(visit, queue),
        rows=page.items,
        count=page.total,
        page=page.number,
        pages=page.last,
        question=wanted and queue.state.names.name(wanted),
        is_mine=is_mine,
    )


PAGES = [
    Page("GET", "/staff/{name}/review", overview, STAFF),
    Page("GET", "/staff/{name}/review/{part}", start, STAFF),
    Page("GET", "/staff/{name}/decided", decided, STAFF),
]
