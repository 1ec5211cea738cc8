"""What the pages that edit a course's files share."""

from contextlib import suppress
from typing import Any

import msgspec
from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.visit import Visit, url
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.course.unseen import read_unseen
from autograder.workflow.online.builder.assignments import AssignmentFile
from autograder.workflow.online.builder.fields import FieldError, Form, Texts
from autograder.workflow.online.builder.files import ChangedError, in_words


def edit_url(assignment: Assignment, *more: object) -> str:
    return url("course", "assignments", assignment.name, *more)


def fill(visit: Visit, form: Form, as_new: bool = False) -> Form:
    """With what was sent. `as_new` takes all of that for typed, also what the page showed."""
    shown: Texts = {}
    with suppress(msgspec.DecodeError):
        shown = msgspec.json.decode(visit.typed.get("shown", ""), type=Texts)
    sent = {
        name: [t for t in visit.form.getlist(name) if isinstance(t, str)] for name in visit.typed
    }
    form.take(sent, {} if as_new else shown)
    return form


def mark_fields(course: CourseFolder, form: Form, error: InputError) -> bool:
    """Whether the error is about fields of this form, and now stands beside them."""
    if not (isinstance(error, FieldError) and error.problems.keys() <= form.shown.keys()):
        return False
    form.problems |= {name: in_words(course, own) for name, own in error.problems.items()}
    return True


def page(
    visit: Visit,
    template: str,
    error: InputError | None = None,
    form: Form | None = None,
    **context: Any,
) -> Response:
    problem, status = "", 200
    if error:
        status = 409 if isinstance(error, ChangedError) else 400
        problem = in_words(visit.site.course, error)
        if form and mark_fields(visit.site.course, form, error):
            problem = "Nothing was saved. Correct the fields that are marked."
    context = {"problem": problem, "form": form, "edit_url": edit_url} | context
    return visit.page(f"builder/{template}", status, **context)


def save(visit: Visit, file: AssignmentFile, text: str, news: str, place: str = "") -> Response:
    """Unless the file has changed since the page was loaded. `place` is an anchor."""
    file.check_version(visit.typed.get("version", ""))
    address, lines = edit_url(file.assignment), [news]
    if text == file.text and file.path.exists():
        return visit.done(address, "Nothing had been changed.")
    listed = len(read_unseen(file.course))
    effects = file.try_and_save(text)
    if effects.at_once:
        lines.append(f"This applies at once, for everyone: {'; '.join(effects.at_once)}.")
    if effects.replacing:
        lines.append("Students keep the questions that they have until you replace the handouts.")
    if effects.changes_scores and file.assignment.has_work:
        visit.site.keeper(file.assignment).update()
        return visit.done(f"{address}?since={listed}", *lines)
    return visit.done(address + place, *lines)
