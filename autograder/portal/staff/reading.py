"""Reading papers by keyboard.

A screen's address names what it shows: each `box` as a part and a pseudonym, or a whole `paper`
with its `code`. `then` says where saving leads.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import cast
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from autograder.errors import InputError
from autograder.portal.routes import STAFF, Page
from autograder.portal.staff.papers import exam_queue, overview, paper_context
from autograder.portal.staff.review import address, part_named
from autograder.portal.visit import Visit, redirect, url
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import PartId
from autograder.workflow.decisions.log import Read, of_type
from autograder.workflow.online import reading_screen, saves
from autograder.workflow.online.markers import Markers
from autograder.workflow.online.reading import ReadingQueue
from autograder.workflow.online.reading_screen import NotSavedError, PaperParts, Typed, echo
from autograder.workflow.online.review import ItemId, Queue
from autograder.workflow.online.settling_pages import student_named

_MOST_BOXES = 200


@cache
def _readers(assignment: Assignment) -> Markers:
    """What each has open is the set of the items on their screen."""
    return Markers()


def _taken(visit: Visit, queue: Queue) -> set[ItemId]:
    screens = _readers(queue.state.assignment).taken(visit.who.name)
    return {item for screen in cast(set[frozenset[ItemId]], screens) for item in screen}


def _key(queue: Queue, item: ItemId) -> str:
    return f"{queue.state.names.name(*item.about)}.{queue.pseudonyms[item.student]}"


def _item(queue: Queue, key: str) -> ItemId | None:
    part, _, pseudonym = key.rpartition(".")
    with suppress(InputError):
        if student := queue.student(pseudonym):
            return ItemId(queue.state.names.read(part), student)
    return None


def _screen(queue: Queue, **query: str) -> str:
    given = {name: text for name, text in query.items() if text}
    return f"{url('staff', queue.state.assignment.name, 'read')}?{urlencode(given)}"


def _of_boxes(queue: Queue, items: Iterable[ItemId], **query: str) -> str:
    return _screen(queue, boxes=" ".join(_key(queue, item) for item in items), **query)


def _give(
    visit: Visit, queue: Queue, choose: Callable[[Collection[ItemId]], Sequence[ItemId]]
) -> Sequence[ItemId]:
    """`choose` is told what colleagues have open."""

    def choices() -> Iterator[tuple[Sequence[ItemId], frozenset[ItemId]]]:
        if items := choose(_taken(visit, queue)):
            yield items, frozenset(items)

    return _readers(queue.state.assignment).give(visit.who.name, choices()) or []


def start(visit: Visit, name: str, part: str) -> Response:
    queue = exam_queue(visit.marked(name))
    about, reading = part_named(queue, part), ReadingQueue(queue)
    # If colleagues have all that is left, the screen says so.
    items = _give(visit, queue, partial(reading.following, about, ""))
    if items := items or reading.following(about, "", ()):
        return redirect(_of_boxes(queue, items, then="more"))
    return redirect(url("staff", name, "papers"))


def sample(visit: Visit, name: str) -> Response:
    queue = exam_queue(visit.marked(name))
    items = _give(visit, queue, ReadingQueue(queue).sample)
    return redirect(_of_boxes(queue, items) if items else url("staff", name, "papers"))


def open_paper(visit: Visit, name: str) -> Response:
    queue = exam_queue(visit.marked(name))
    try:
        student = student_named(queue.state, visit.query.get("student"))
        parts = PaperParts(queue, visit.query.get("code", "").strip()).of_student(student.id)
    except InputError as error:
        return overview(visit, name, error)
    code = "" if parts[0].paper.layout else parts[0].variant.code
    return redirect(_screen(queue, paper=queue.pseudonyms[student.id], code=code))


def _typed(visit: Visit) -> dict[str, Typed]:
    """By the keys of its boxes. Without the page's script, a text that was changed is confirmed."""
    form = visit.typed
    keys = [field.removeprefix("text ") for field in form if field.startswith("text ")]
    return {
        key: Typed(
            text := form[f"text {key}"],
            f"confirmed {key}" in form or text != form.get(f"was {key}", text),
            f"as-written {key}" in form,
            form.get(f"seen {key}", ""),
            form.get(f"known {key}", ""),
        )
        for key in keys
    }


def _items(visit: Visit, queue: Queue) -> list[ItemId]:
    keys = dict.fromkeys(visit.query.get("boxes", "").split()[:_MOST_BOXES])
    return list(filter(None, (_item(queue, key) for key in keys)))


def _undone(visit: Visit, queue: Queue) -> dict[ItemId, Read]:
    readings = of_type(saves.made_in(queue.state, visit.query.get("undone", "")), Read)
    students = queue.state.decisions.students
    return {ItemId(PartId(r.question, r.letter), students.get(r.id, "")): r for r in readings}


def show(visit: Visit, name: str, error: InputError | None = None) -> Response:
    queue = exam_queue(visit.marked(name))
    finder, owner = PaperParts(queue, visit.query.get("code", "")), None
    if "paper" in visit.query:
        if not (owner := queue.student(visit.query["paper"])):
            raise HTTPException(404)
        try:
            parts = finder.of_student(owner)
        except InputError as unknown:
            parts, error = [], error or unknown
    else:  # Nothing says whose a box is, so it is no use without its picture.
        parts = [part for part in finder.all_of(_items(visit, queue)) if part.view.cuttings]
    items, taken = frozenset(part.id for part in parts), _taken(visit, queue)
    _readers(queue.state.assignment).note(visit.who.name, items)
    entered, refusal = _typed(visit), error if isinstance(error, NotSavedError) else None
    shown = {_key(queue, part.id) for part in parts if part.can_be_read}
    query = {own: visit.query.get(own, "") for own in ("boxes", "paper", "code", "then")}
    return visit.page(
        "staff/papers/read",
        200 if not error else 409 if refusal and refusal.is_stale else 400,
        **paper_context(visit, queue),
        problem=str(error or ""),
        here=_screen(queue, **query),
        code=query["code"],
        owner=owner,
        parts=parts,
        key_of=partial(_key, queue),
        address=partial(address, queue),
        entered=entered,
        gone={key: own for key, own in entered.items() if own.is_confirmed and key not in shown},
        problems=refusal.problems if refusal else {},
        undone=_undone(visit, queue),
        is_shared=not taken.isdisjoint(items),
        reading=ReadingQueue(queue),
        echo=echo,
    )


def understood(visit: Visit, name: str) -> Response:
    """For the page's script: how a text would be read."""
    queue = exam_queue(visit.marked(name))
    item = _item(queue, visit.query.get("box", ""))
    if not (part := item and PaperParts(queue, visit.query.get("code", "")).find(item)):
        raise HTTPException(404)
    heard = echo(part.part.answer, visit.query.get("text", ""))
    return JSONResponse({"words": heard.words, "is_readable": heard.is_readable})


def save(visit: Visit, name: str) -> Response:
    try:
        with visit.deciding(name) as (marked, staff):
            queue = exam_queue(marked)
            named = [(_item(queue, key), own) for key, own in _typed(visit).items()]
            if any(own.is_confirmed and not item for item, own in named):
                raise InputError("Nothing was saved: a student or a question here is gone.")
            typed = {item: own for item, own in named if item}
            code = visit.query.get("code", "")
            decided, notes = reading_screen.save(staff, queue, code, typed, visit.who.name)
    except InputError as error:
        return show(visit, name, error)
    saved = saves.name_of_save(decided.decisions) if decided else ""
    notes = notes if decided else ["Nothing new was confirmed, so nothing was saved."]
    then, items = visit.query.get("then"), _items(visit, queue)
    if then == "item" and items:
        return visit.done(address(queue, items[0]), *notes or ["The reading is saved."])
    following: Sequence[ItemId] = []
    if then == "more" and items:
        following = _give(visit, queue, partial(ReadingQueue(queue).following, *items[-1]))
    if following:
        return visit.done(_of_boxes(queue, following, then="more", saved=saved), *notes)
    _readers(queue.state.assignment).leave(visit.who.name)
    return visit.done(url("staff", name, "papers") + (f"?saved={saved}" if saved else ""), *notes)


def undo(visit: Visit, name: str) -> Response:
    """It leads to those parts, with what had been typed."""
    save = visit.typed.get("undo", "")
    try:
        with visit.deciding(name) as (marked, staff):
            queue = exam_queue(marked)
            done = saves.undo(staff, queue.state, save)
    except InputError as error:
        return overview(visit, name, error)
    students = queue.state.decisions.students
    made = of_type(saves.made_in(queue.state, save), Read)
    if not (readings := [own for own in made if students.get(own.id) in queue.pseudonyms]):
        return visit.done(url("staff", name, "papers"), done)
    items = [ItemId(PartId(own.question, own.letter), students[own.id]) for own in readings]
    if readings[0].pages:
        then = "more" if len({item.about for item in items}) == 1 else ""
        return visit.done(_of_boxes(queue, items, then=then, undone=save), done)
    paper = queue.pseudonyms[items[0].student]
    return visit.done(_screen(queue, paper=paper, code=readings[0].variant, undone=save), done)


PAGES = [
    Page("GET", "/staff/{name}/papers/part/{part}", start, STAFF),
    Page("GET", "/staff/{name}/papers/sample", sample, STAFF),
    Page("GET", "/staff/{name}/papers/open", open_paper, STAFF),
    Page("GET", "/staff/{name}/read", show, STAFF),
    Page("POST", "/staff/{name}/read", save, STAFF),
    Page("GET", "/staff/{name}/read/echo", understood, STAFF),
    Page("POST", "/staff/{name}/read/undo", undo, STAFF),
]
