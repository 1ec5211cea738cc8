"""An exam's papers: what is left to do on them, and settling scanned pages."""

from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.routes import STAFF, Page
from autograder.portal.staff.listing import paged
from autograder.portal.staff.scan_pictures import picture_address
from autograder.portal.visit import Visit, url
from autograder.workflow.decisions.log import Decision, Read
from autograder.workflow.online import saves, settling_pages
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.reading import ON_A_SCREEN, ReadingQueue
from autograder.workflow.online.review import Queue
from autograder.workflow.online.steps import OvertakenError
from autograder.workflow.staff.history import in_words

_ON_A_PAGE = 20


def exam_queue(marked: MarkedClass) -> Queue:
    if not marked.state.takes_papers:
        raise HTTPException(404, "This assignment is no exam, so it has no papers.")
    return Queue(marked)


def paper_context(visit: Visit, queue: Queue) -> dict[str, Any]:
    """What every page about papers is rendered with."""
    state = queue.state
    made = saves.made_in(state, visit.query.get("saved", ""))
    # A page that Back leads to tells of no older save.
    own = (d for d in reversed(state.decisions.log) if d.author == visit.who.name)
    saved = saves.still_in_force(state, made) if made and made[-1] is next(own, None) else []
    return {
        "assignment": state.assignment,
        "queue": queue,
        "picture": partial(picture_address, state.assignment),
        "students": {student.id: student for student in state.students},
        "described": settling_pages.described,
        "save": visit.query.get("saved") if saved else "",
        "readings": [decision for decision in saved if isinstance(decision, Read)],
    }


def overview(visit: Visit, name: str, problem: object = "") -> Response:
    queue = exam_queue(visit.marked(name))
    context = paper_context(visit, queue)
    typed_in = {queue.state.decisions.students[r.id] for r in context["readings"] if not r.pages}
    return visit.page(
        "staff/papers/overview",
        400 if problem else 200,
        **context,
        problem=str(problem),
        typed=visit.query,
        reading=ReadingQueue(queue),
        to_mark=[item for item in queue.waiting if item.student in typed_in],
        on_a_screen=ON_A_SCREEN,
    )


def pages(visit: Visit, name: str, error: InputError | None = None) -> Response:
    queue = exam_queue(visit.marked(name))
    state, listed = queue.state, settling_pages.open_pages(queue.state)
    page = paged(listed, visit.query, _ON_A_PAGE)
    missing = [own.problem for own in listed if own.kind == "missing"]
    words: Callable[[Decision], str] = partial(in_words, record=state.record, names=state.names)
    return visit.page(
        "staff/papers/pages",
        200 if not error else 409 if isinstance(error, OvertakenError) else 400,
        **paper_context(visit, queue),
        problem=str(error or ""),
        listed=page.items,
        count=page.total,
        page=page.number,
        pages=page.last,
        gaps_for=partial(settling_pages.gaps_for, missing=missing),
        longest=max((paper.length for paper in state.papers.pile.papers.values()), default=1),
        decided=[(d, words(d)) for d in state.decisions.on_pages[: -_ON_A_PAGE - 1 : -1]],
        name_of_save=saves.name_of_save,
    )


def settle(visit: Visit, name: str) -> Response:
    try:
        with visit.deciding(name) as (marked, staff):
            state, here = exam_queue(marked).state, url("staff", name, "pages")
            if "undo" in visit.typed:
                return visit.done(here, saves.undo(staff, state, visit.typed["undo"]))
            decided, done = settling_pages.settle(staff, state, visit.typed)
    except InputError as error:
        return pages(visit, name, error)
    page = visit.query.get("page", "")
    staying = f"&page={page}" if page.isascii() and page.isdecimal() else ""
    return visit.done(f"{here}?saved={saves.name_of_save(decided.decisions)}{staying}", done)


PAGES = [
    Page("GET", "/staff/{name}/papers", overview, STAFF),
    Page("GET", "/staff/{name}/pages", pages, STAFF),
    Page("POST", "/staff/{name}/pages", settle, STAFF),
]
