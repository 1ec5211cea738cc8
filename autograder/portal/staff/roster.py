"""Uploading a roster, and settling what it contradicts."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.lms.roster import RosterFile
from autograder.lms.tables import LARGEST_TABLE
from autograder.portal.routes import INSTRUCTOR, Page, Upload
from autograder.portal.visit import Visit, download, redirect
from autograder.workflow.course.cache import digest
from autograder.workflow.course.roster import RosterDoubtError, Settlement
from autograder.workflow.online.marked import SECONDS_FOR_THE_LOCK
from autograder.workflow.term.enrolment import preview_roster, take_roster

_HERE = "/course/roster"
_ROW = "row "
_PERSON = "person "

_uploads: dict[str, tuple[str, RosterFile]] = {}
"""Each instructor's latest, with its digest, until they take it. It is never on the disk."""


def upload(visit: Visit) -> Response:
    for file in visit.files("roster"):
        uploaded = RosterFile(file.filename or "", file.file.read())
        _uploads[visit.who.id] = (id_ := digest(uploaded)), uploaded
        return redirect(f"{_HERE}?upload={id_}")
    return visit.done("/course/people", "No file was chosen, so nothing has changed.")


def _uploaded(visit: Visit) -> RosterFile | None:
    """None stands for the course's own roster.csv."""
    if "upload" not in visit.query:
        return None
    id_, file = _uploads.get(visit.who.id, ("", None))
    if id_ != visit.query["upload"]:
        words = "This upload has been taken already, or is no longer held. See People."
        raise HTTPException(404, words)
    return file


def _settlement(visit: Visit) -> Settlement:
    rows = {
        name.removeprefix(_ROW): text.removeprefix(_PERSON) if text.startswith(_PERSON) else None
        for name, text in visit.typed.items()
        if name.startswith(_ROW)
    }
    trust = visit.typed.get("trust")
    return Settlement(rows, "id" if trust == "id" else "name" if trust == "name" else "")


def check(visit: Visit) -> Response:
    """It asks about what is in doubt, then shows what would change, and then takes the roster."""
    course, file, settlement = visit.site.course, _uploaded(visit), _settlement(visit)
    context: dict[str, object] = {
        "file": file,
        "doubt": None,
        "change": None,
        "settlement": settlement,
    }
    try:
        change = preview_roster(course, settlement, file)
        context |= {"change": change, "seen": digest(change)}
        if visit.typed.get("seen") != digest(change):
            problem = (
                "The course has changed meanwhile. Look again." if "seen" in visit.typed else ""
            )
            return visit.page("staff/roster", 409 if problem else 200, **context, problem=problem)
        enrolment = take_roster(course, settlement, file, SECONDS_FOR_THE_LOCK)
    except RosterDoubtError as doubt:
        return visit.page("staff/roster", **context | {"doubt": doubt})
    except InputError as error:
        return visit.page("staff/roster", 400, **context, problem=str(error))
    _uploads.pop(visit.who.id, None)
    news = [f"The roster now has {enrolment.students:,} students."]
    if enrolment.joined and course.generated():
        news.append("New students get their questions when you generate an assignment again.")
    return visit.done("/course/people", *news)


def current(visit: Visit) -> Response:
    if not (path := visit.site.course.roster_file).is_file():
        raise HTTPException(404)
    return download(path, "roster.csv", "text/csv")


PAGES = [
    Page("POST", f"{_HERE}/upload", upload, INSTRUCTOR, Upload(LARGEST_TABLE)),
    Page("GET", _HERE, check, INSTRUCTOR),
    Page("POST", _HERE, check, INSTRUCTOR),
    Page("GET", f"{_HERE}.csv", current, INSTRUCTOR),
]
