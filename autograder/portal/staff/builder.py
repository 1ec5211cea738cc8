"""Making an assignment, and its tab Edit: the settings, the list of questions, and the text."""

from starlette.responses import Response

from autograder.errors import InputError
from autograder.portal.ordering import natural_key
from autograder.portal.routes import INSTRUCTOR, Page
from autograder.portal.staff.editing import edit_url, fill, page, save
from autograder.portal.visit import Visit, url
from autograder.workflow.course.folder import REMOVED, Assignment
from autograder.workflow.course.unseen import read_unseen
from autograder.workflow.online.builder import assignments, trials
from autograder.workflow.online.builder.assignments import AssignmentFile
from autograder.workflow.online.builder.files import in_words
from autograder.workflow.online.builder.forms import assignment_form
from autograder.workflow.online.builder.worker import MINUTES
from autograder.workflow.online.marked import SECONDS_FOR_THE_LOCK
from autograder.workflow.term import renaming

_MOST_CHANGES_SHOWN = 200


def new(visit: Visit, error: InputError | None = None) -> Response:
    known = visit.site.course.assignments(with_removed=True)
    names = sorted((assignment.name for assignment in known), key=natural_key)
    removed = [name for name in names if name.endswith(REMOVED)]
    others = [name for name in names if name not in removed]
    return page(visit, "new", error, others=others, removed=removed)


def create(visit: Visit) -> Response:
    name, title, copied = (visit.typed.get(n, "").strip() for n in ("name", "title", "original"))
    original = visit.any_assignment(copied) if copied else None
    try:
        assignment = assignments.create(visit.site.course, name, title, original)
    except InputError as error:
        return new(visit, error)
    news = f"It is a copy of {copied}, without its dates." if original else "Add its questions."
    return visit.done(edit_url(assignment), f"{title} has been made. {news}")


def bring_back(visit: Visit) -> Response:
    course, removed = visit.site.course, visit.typed.get("removed", "")
    known = {assignment.name for assignment in course.assignments(with_removed=True)}
    if not (removed in known and removed.endswith(REMOVED)):
        return new(visit, InputError("That assignment is not among the removed ones any more."))
    try:
        name = removed.removesuffix(REMOVED)
        assignment = renaming.rename(Assignment(course, removed), name, SECONDS_FOR_THE_LOCK)
    except InputError as error:
        return new(visit, error)
    return visit.done(edit_url(assignment), f"{name} is back.")


def edit(visit: Visit, name: str, error: InputError | None = None) -> Response:
    file = AssignmentFile(assignment := visit.any_assignment(name))
    try:
        form = fill(visit, assignment_form(file.course, file.toml.data))
    except InputError as broken:
        return _text_page(visit, file, error or broken, is_broken=True)
    return page(
        visit,
        "edit",
        error,
        form,
        assignment=assignment,
        file=file,
        questions=file.questions(),
        since=visit.query.get("since"),
    )


def save_settings(visit: Visit, name: str) -> Response:
    file = AssignmentFile(visit.any_assignment(name))
    try:
        form = fill(visit, assignment_form(file.course, file.toml.data))
        return save(visit, file, file.toml.with_settings(form.table()), "The settings are saved.")
    except InputError as error:
        return edit(visit, name, error)


def rearrange(visit: Visit, name: str) -> Response:
    file = AssignmentFile(visit.any_assignment(name))
    action, _, key = visit.typed.get("do", "").partition(" ")
    try:
        file.check_version(visit.typed.get("version", ""))
        position, last = file.position(key), len(file.keys) - 1
        if position is None or action not in ("remove", "up", "down"):
            raise InputError("There is no such question.")
        if action == "remove":
            title = file.questions()[position].title
            return save(visit, file, file.toml.without_question(position), f"Removed: {title}")
        target = position + (1 if action == "down" else -1)
        if not 0 <= target <= last:
            raise InputError("It can be moved no further.")
        text = file.toml.with_swapped(min(position, target))
        return save(visit, file, text, "The question is moved.", f"?moved={action}-{target}")
    except InputError as error:
        return edit(visit, name, error)


def _text_page(
    visit: Visit, file: AssignmentFile, error: InputError | None, is_broken: bool = False
) -> Response:
    context = {"assignment": file.assignment, "file": file, "is_broken": is_broken}
    response = page(visit, "text", error, None, **context)
    response.status_code = response.status_code if visit.form else 200
    return response


def as_text(visit: Visit, name: str) -> Response:
    return _text_page(visit, AssignmentFile(visit.any_assignment(name)), None)


def save_text(visit: Visit, name: str) -> Response:
    file = AssignmentFile(visit.any_assignment(name))
    text = visit.typed.get("text", "").replace("\r\n", "\n").replace("\r", "\n")
    try:
        return save(visit, file, text, "The file is saved.")
    except InputError as error:
        return _text_page(visit, file, error)


def estimate(visit: Visit, name: str) -> Response:
    assignment = AssignmentFile(visit.any_assignment(name)).assignment
    try:
        found, fault = MINUTES.run(trials.estimate, assignment), ""
    except InputError as error:
        found, fault = None, in_words(assignment.course, error)
    return page(visit, "estimate", assignment=assignment, estimate=found, fault=fault)


def changes(visit: Visit, name: str) -> Response:
    """Whose scores have changed, from the line `since` of what the portal has to tell."""
    visit.marked(name)
    since, lines = visit.query.get("since", ""), read_unseen(visit.site.course)
    lines = lines[int(since) if since.isdecimal() and len(since) < 10 else 0 :]
    more = len(lines[_MOST_CHANGES_SHOWN:])
    context = {"assignment": visit.assignment(name), "lines": lines[:_MOST_CHANGES_SHOWN]}
    return page(visit, "changes", None, None, more=more, **context)


def _check_not_taking_work(visit: Visit, assignment: Assignment) -> None:
    if assignment.record_file.exists():
        assignments.check_not_taking_work(visit.site.state(assignment).schedule, visit.time)


def rename(visit: Visit, name: str) -> Response:
    assignment, wanted = visit.any_assignment(name), visit.typed.get("name", "").strip()
    try:
        assignments.check_new_name(assignment.course, wanted)
        _check_not_taking_work(visit, assignment)
        renamed = renaming.rename(assignment, wanted, SECONDS_FOR_THE_LOCK)
    except InputError as error:
        return edit(visit, name, error)
    return visit.done(edit_url(renamed), f"{name} is now called {wanted}.")


def remove(visit: Visit, name: str) -> Response:
    assignment = visit.any_assignment(name)
    try:
        _check_not_taking_work(visit, assignment)
        renaming.remove(assignment, SECONDS_FOR_THE_LOCK)
    except InputError as error:
        return edit(visit, name, error)
    news = f"{name} is removed. Nothing is deleted: bring it back under New assignment."
    return visit.done(url("staff"), news)


_EDIT = "/course/assignments/{name}"
PAGES = [
    Page("GET", "/course/new", new, INSTRUCTOR),
    Page("POST", "/course/new", create, INSTRUCTOR),
    Page("POST", "/course/bring-back", bring_back, INSTRUCTOR),
    Page("GET", _EDIT, edit, INSTRUCTOR),
    Page("POST", _EDIT, save_settings, INSTRUCTOR),
    Page("POST", f"{_EDIT}/order", rearrange, INSTRUCTOR),
    Page("GET", f"{_EDIT}/text", as_text, INSTRUCTOR),
    Page("POST", f"{_EDIT}/text", save_text, INSTRUCTOR),
    Page("GET", f"{_EDIT}/estimate", estimate, INSTRUCTOR),
    Page("GET", f"{_EDIT}/changes", changes, INSTRUCTOR),
    Page("POST", f"{_EDIT}/rename", rename, INSTRUCTOR),
    Page("POST", f"{_EDIT}/remove", remove, INSTRUCTOR),
]
