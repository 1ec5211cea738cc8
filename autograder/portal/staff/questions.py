"""The catalogue, and one question of an assignment: its form, its preview and its audit."""

from functools import partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.authoring.bank import Bank
from autograder.authoring.kind import Kind
from autograder.errors import InputError
from autograder.portal.routes import INSTRUCTOR, Page
from autograder.portal.staff.editing import edit_url, fill, mark_fields, page, save
from autograder.portal.visit import Visit
from autograder.workflow.audit import audit
from autograder.workflow.online.builder import trials
from autograder.workflow.online.builder.assignments import AssignmentFile
from autograder.workflow.online.builder.catalogue import catalogue, title_of
from autograder.workflow.online.builder.fields import Form
from autograder.workflow.online.builder.files import ChangedError, in_words
from autograder.workflow.online.builder.forms import question_form
from autograder.workflow.online.builder.worker import QUICK, SLOW

_GONE = "That question has been changed or removed meanwhile."


def choose(visit: Visit, name: str) -> Response:
    assignment, wanted = visit.any_assignment(name), visit.query.get("q", "")
    topics = catalogue(assignment.course, wanted)
    return page(visit, "catalogue", assignment=assignment, topics=topics, wanted=wanted)


def add(visit: Visit, name: str, kind: str, error: InputError | None = None) -> Response:
    file = AssignmentFile(visit.any_assignment(name))
    bank = Bank(file.course.root)
    if kind not in bank.names():
        raise HTTPException(404)
    return _question(visit, file, None, [bank.kind(kind)], error)


def change(visit: Visit, name: str, key: str) -> Response:
    file, kind = AssignmentFile(visit.any_assignment(name)), visit.typed.get("kind")
    try:
        position = file.position(key)
        kinds = [] if position is None else file.kinds(position)
    except InputError as error:
        if kind:
            return add(visit, name, kind, ChangedError(f"{error} Mend the file in another tab."))
        return visit.done(edit_url(file.assignment, "text"), in_words(file.course, error))
    if kinds and kind in (None, kinds[0].name):
        return _question(visit, file, position, kinds)
    if kind:
        words = f"{_GONE} Nothing was saved. What you typed is below, to add as a new question."
        return add(visit, name, kind, ChangedError(words))
    return visit.done(edit_url(file.assignment), _GONE)


def _question(
    visit: Visit,
    file: AssignmentFile,
    position: int | None,
    kinds: list[Kind],
    error: InputError | None = None,
) -> Response:
    """Shows the form, previews it or saves it. A new question has no position yet."""
    table = {"kind": kinds[0].name} if position is None else file.toml.questions[position]
    form = fill(visit, question_form(file.course, kinds, table), as_new=position is None)
    asked = visit.typed or visit.query
    action, draw = asked.get("do", ""), asked.get("draw", "")
    draw_number = (int(draw[:6]) if draw.isdecimal() else 0) + (action == "another")
    context: dict[str, Any] = {"version": file.version, "preview": None, "fault": ""}
    if error is None and action in ("preview", "another"):
        context |= _preview(file, position, form, draw_number)
        context["version"] = visit.typed.get("version", file.version)
    elif error is None and visit.form:
        try:
            news = "The question is added." if position is None else "The question is saved."
            return save(visit, file, file.with_question(position, form.table()), news)
        except InputError as refusal:
            error = refusal
    place = ("add", kinds[0].name) if position is None else ("questions", file.keys[position])
    return page(
        visit,
        "question",
        error,
        form,
        assignment=file.assignment,
        address=edit_url(file.assignment, *place),
        is_new=position is None,
        kinds=kinds,
        heading=", or ".join(map(title_of, kinds)),
        draw=draw_number,
        **context,
    )


def _preview(file: AssignmentFile, position: int | None, form: Form, draw: int) -> dict[str, Any]:
    try:
        text = file.with_question(position, form.table())
        index = len(file.keys) if position is None else position
        return {"preview": QUICK.run(trials.preview, file.assignment, text, index, draw)}
    except InputError as error:
        if mark_fields(file.course, form, error):
            return {"fault": "The preview appears when the fields are in order."}
        return {"fault": in_words(file.course, error)}


def audit_one(visit: Visit, name: str, key: str) -> Response:
    file = AssignmentFile(visit.any_assignment(name))
    try:
        if (position := file.position(key)) is None:
            raise InputError(_GONE)
        reports, fault = SLOW.run(partial(audit, table=position), file.assignment), ""
    except InputError as error:
        reports, fault = [], in_words(file.course, error)
    return page(visit, "audit", assignment=file.assignment, reports=reports, fault=fault)


_EDIT = "/course/assignments/{name}"
PAGES = [
    Page("GET", f"{_EDIT}/add", choose, INSTRUCTOR),
    Page("GET", _EDIT + "/add/{kind}", add, INSTRUCTOR),
    Page("POST", _EDIT + "/add/{kind}", add, INSTRUCTOR),
    Page("GET", _EDIT + "/questions/{key}", change, INSTRUCTOR),
    Page("POST", _EDIT + "/questions/{key}", change, INSTRUCTOR),
    Page("GET", _EDIT + "/questions/{key}/audit", audit_one, INSTRUCTOR),
]
