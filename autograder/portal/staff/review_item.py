"""Marking: the page of one item, and all that its forms do."""

from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from autograder.errors import InputError
from autograder.portal.routes import STAFF, Page
from autograder.portal.staff.listing import student_url
from autograder.portal.staff.review import address, give, markers, part_named, shared_context
from autograder.portal.staff.scan_pictures import picture_address
from autograder.portal.visit import Visit, redirect
from autograder.workflow.course.cache import digest
from autograder.workflow.decisions.log import Override, of_type
from autograder.workflow.marking.scores import as_typed, in_words
from autograder.workflow.online import review_decisions
from autograder.workflow.online.choosing_files import waits_for_pages
from autograder.workflow.online.reading_screen import PaperParts
from autograder.workflow.online.review import ItemId, Queue
from autograder.workflow.online.review_decisions import ChangedError, Entered, entered_before
from autograder.workflow.online.review_item import Item, answers_of
from autograder.workflow.staff import rubrics
from autograder.workflow.staff.decide import Staff


def _item_id(queue: Queue, part: str, pseudonym: str) -> ItemId:
    if not (student := queue.student(pseudonym)):
        raise HTTPException(404)
    return ItemId(part_named(queue, part), student)


def _item(queue: Queue, part: str, pseudonym: str) -> Item:
    if not (item := Item.find(queue, _item_id(queue, part, pseudonym))):
        raise HTTPException(404)
    return item


def _entered(visit: Visit) -> Entered:
    typed = visit.typed
    if whole := typed.get("share"):  # Full marks or zero, which no line has a part in.
        return Entered(whole, (), typed.get("comment", ""))
    lines = [line for line in visit.form.getlist("line") if isinstance(line, str)]
    return Entered(typed.get("score", ""), lines, typed.get("comment", ""))


def _logged(queue: Queue, item: ItemId, id_: str) -> Override | None:
    """A decision on this item, whether or not it is in force."""
    decisions = queue.state.decisions
    for override in of_type(decisions.log, Override):
        if override.id == id_ and decisions.students.get(id_) == item.student:
            return override if (override.question, override.letter) == item.about else None
    return None


def _filled_in(visit: Visit, item: Item) -> Entered:
    if "seen" in visit.form:
        return _entered(visit)
    undone = _logged(item.queue, item.id, visit.query.get("undone", ""))
    if undone and not undone.is_reply:
        return entered_before(item, item.state.decisions.rubrics.rescored(undone))
    entered = entered_before(item, item.override) if item.override else Entered()
    if item.has_open_request:  # The field is for the reply.
        return entered._replace(comment=undone.comment if undone else "")
    return entered


def _to_be_saved(item: Item, entered: Entered) -> dict[str, Any]:
    try:
        if review_decisions.keeps_the_mark(item, entered):
            return {"words": "The mark stays as it is.", "is_refused": False}
        share = review_decisions.scoring(item, entered).share
    except InputError as error:
        return {"words": str(error), "is_refused": bool(entered.score.strip() or entered.lines)}
    return {"words": f"To be saved: {in_words(share, item.points)}", "is_refused": False}


def _colleagues(visit: Visit, item: Item) -> str:
    names = markers(item.state.assignment).note(visit.who.name, item.queue.unit(item.id))
    if not names:
        return ""
    what = "this answer, or an equal one," if item.queue.group(item.id) else "this"
    return f"{' and '.join(names)} {'has' if len(names) == 1 else 'have'} {what} open too."


def show(
    visit: Visit, name: str, part: str, pseudonym: str, error: InputError | None = None
) -> Response:
    queue = Queue(visit.marked(name))
    id_, context = _item_id(queue, part, pseudonym), shared_context(visit, queue)
    if not (item := Item.find(queue, id_)):
        if not (left := [override for own, override in queue.overrides if own == id_]):
            raise HTTPException(404)
        problem = str(error or "")
        return visit.page("staff/item_gone", **context, id=id_, decisions=left, problem=problem)
    entered = _filled_in(visit, item)
    taken = markers(queue.state.assignment).taken(visit.who.name)
    return visit.page(
        "staff/item",
        200 if not error else 409 if isinstance(error, ChangedError) else 400,
        **context,
        problem=str(error or ""),
        item=item,
        waits_for_pages=waits_for_pages,
        on_paper=PaperParts(queue).find(id_) if item.work.paper else None,
        picture=partial(picture_address, queue.state.assignment),
        answers=answers_of(item),
        entered=entered,
        to_be_saved=_to_be_saved(item, entered),
        colleagues=_colleagues(visit, item),
        neighbours=queue.neighbours(id_, visit.who.name, taken),
        digest=digest,
        student_url=student_url,
        as_typed=as_typed,
    )


def preview(visit: Visit, name: str, part: str, pseudonym: str) -> Response:
    """For the page's script. It also tells that the marker still has the item open."""
    item = _item(Queue(visit.marked(name)), part, pseudonym)
    entered = Entered(visit.query.get("score", ""), visit.query.get("lines", "").split())
    return JSONResponse(_to_be_saved(item, entered) | {"colleagues": _colleagues(visit, item)})


def skip(visit: Visit, name: str, part: str, pseudonym: str) -> Response:
    queue = Queue(visit.marked(name))
    item = _item_id(queue, part, pseudonym)
    return redirect(give(visit, queue, queue.after(item, item in queue.requests)))


def _acting(act: Callable[[Visit, Staff, Queue, str, str], Response]) -> Callable[..., Response]:
    """The view of a form. If it is refused, the item comes back with all that was typed."""

    def view(visit: Visit, name: str, part: str, pseudonym: str) -> Response:
        try:
            with visit.deciding(name) as (marked, staff):
                return act(visit, staff, Queue(marked), part, pseudonym)
        except InputError as error:
            return show(visit, name, part, pseudonym, error)

    return view


@_acting
def decide(visit: Visit, staff: Staff, queue: Queue, part: str, pseudonym: str) -> Response:
    item, typed = _item(queue, part, pseudonym), visit.typed
    known = typed.get("known", "").split()
    review_decisions.check_unchanged(item, visit.who.name, typed.get("seen", ""), known)
    following = queue.after(item.id, item.has_open_request)
    if "keep" in typed:
        decided = review_decisions.keep(staff, item, typed.get("comment", ""))
    else:
        decided = review_decisions.save(staff, item, _entered(visit), "group" in typed)
    onward = give(visit, queue, following)
    return visit.done(f"{onward}?saved={decided.decisions[0].id}", *decided.notes)


@_acting
def undo(visit: Visit, staff: Staff, queue: Queue, part: str, pseudonym: str) -> Response:
    item = _item_id(queue, part, pseudonym)
    if not (override := _logged(queue, item, visit.typed.get("decision", ""))):
        raise InputError("There is no such decision on this item.")
    shown = Item.find(queue, item)
    # Where a colleague has decided anew, the form is filled in with theirs.
    was_in_force = shown and any(own.id == override.id for own in shown.decisions)
    if not (count := review_decisions.undo(staff, queue, override)):
        news = "Nothing was changed: that decision had been undone or replaced already."
    elif count > 1:
        news = f"Undone for {count:,} students."
    else:
        news = "Undone." if shown else "The mark has been taken back."
    if not shown:
        return visit.done(give(visit, queue, []), news)
    query = f"?undone={override.id}" if was_in_force else ""
    return visit.done(address(queue, item) + query, news)


@_acting
def write_line(visit: Visit, staff: Staff, queue: Queue, part: str, pseudonym: str) -> Response:
    item, typed = _item(queue, part, pseudonym), visit.typed
    id_, where = typed.get("id", ""), (staff, item.state, item.question, item.part)
    if id_ and typed.get("was") not in [digest(line) for line in item.lines if line.id == id_]:
        raise ChangedError(
            "Nothing was saved: that line has been changed or removed since you opened the page."
        )
    if "remove" in typed and id_:
        decided, done = rubrics.remove_line(*where, id_), "The line is removed."
    else:
        decided = rubrics.write_line(*where, id_, typed.get("text", ""), typed.get("worth", ""))
        done = "The line is changed." if id_ else "The line is added."
    count = len(decided.changes)
    rescored = f"That has rescored {count:,} {'student' if count == 1 else 'students'}."
    return visit.done(address(queue, item.id), f"{done} {rescored}" if id_ else done)


_ITEM = "/staff/{name}/review/{part}/{pseudonym}"
PAGES = [
    Page("GET", _ITEM, show, STAFF),
    Page("POST", _ITEM, decide, STAFF),
    Page("GET", f"{_ITEM}/preview", preview, STAFF),
    Page("GET", f"{_ITEM}/skip", skip, STAFF),
    Page("POST", f"{_ITEM}/undo", undo, STAFF),
    Page("POST", f"{_ITEM}/line", write_line, STAFF),
]
