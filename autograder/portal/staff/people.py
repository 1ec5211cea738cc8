"""Staff, students and their links."""

from collections.abc import Callable
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.errors import InputError
from autograder.lms.identity import folded
from autograder.portal.messages import for_the_page
from autograder.portal.ordering import natural_key
from autograder.portal.routes import INSTRUCTOR, Page
from autograder.portal.visit import Visit, download, redirect
from autograder.workflow.course.roster import RosterDoubtError
from autograder.workflow.online import links
from autograder.workflow.online.links import Keys, Person

_HERE = "/course/people"
_MOST_STUDENTS_SHOWN = 30


def people(visit: Visit, problem: str = "") -> Response:
    students, roster_problem, is_in_doubt = list[Person](), "", False
    try:
        students = visit.site.students()
    except InputError as error:
        roster_problem = for_the_page(str(error), visit.site.course)
        is_in_doubt = isinstance(error, RosterDoubtError)
    search = visit.query.get("find", "").strip()
    wanted = folded(search)
    found = [s for s in students if not wanted or wanted in folded(f"{s.id} {s.name} {s.email}")]
    return visit.page(
        "staff/people",
        400 if problem else 200,
        problem=problem,
        staff=sorted(links.staff_members(visit.site.course), key=lambda p: natural_key(p.name)),
        students=len(students),
        roster_problem=roster_problem,
        is_in_doubt=is_in_doubt,
        search=search,
        found=found[:_MOST_STUDENTS_SHOWN],
        matches=len(found),
        address=_address(visit),
        link=links.link,
    )


def _address(visit: Visit) -> str:
    """Until one is set, it is the one by which the instructor came."""
    address = links.load_keys(visit.site.course).address
    return visit.origin if address == links.LOCAL_ADDRESS else address


def _changed(visit: Visit, change: Callable[[Keys], None], news: str, to: str = _HERE) -> Response:
    try:
        with links.changing_keys(visit.site.course) as keys:
            change(keys)
    except InputError as error:
        return people(visit, str(error))
    return visit.done(to, news)


def add_staff(visit: Visit) -> Response:
    name = visit.typed.get("name", "").strip()
    role: links.Role = "instructor" if visit.typed.get("role") == "instructor" else "assistant"

    def add(keys: Keys) -> None:
        if any(folded(name) == folded(other) for other in keys.staff):
            raise InputError(f"{name} is on the staff already. Give a name that tells them apart.")
        keys.appoint(name, role)

    return _changed(visit, add, f"{name} is now an {role}. Send them their link.")


def change_staff(visit: Visit) -> Response:
    name, action = visit.typed.get("member", ""), visit.typed.get("action", "")
    news = {
        "renew": f"{name} has a new link. The old one no longer works.",
        "remove": f"{name} is no longer on the staff. Their decisions stay.",
        "assistant": f"{name} is now an assistant.",
        "instructor": f"{name} is now an instructor.",
    }
    if action not in news:
        raise HTTPException(400)

    def change(keys: Keys) -> None:
        if name not in keys.staff:
            raise InputError(f"{name} is no longer on the staff.")
        if action == "renew":
            keys.renew_staff(name)
        elif name == visit.who.name:  # So the course always keeps an instructor.
            raise InputError("Only another instructor can remove you, or make you an assistant.")
        elif action == "remove":
            keys.dismiss(name)
        else:
            keys.appoint(name, "instructor" if action == "instructor" else "assistant")

    response = _changed(visit, change, news[action])
    (own,) = [p for p in links.staff_members(visit.site.course) if p.name == visit.who.name]
    if own.token == visit.who.token:
        return response
    visit.site.news[own.token] = ["You have a new link. Copy it from People, and keep it safe."]
    return redirect(links.link("", own))


def renew_student(visit: Visit) -> Response:
    id_ = visit.typed.get("student", "")
    if not (student := next((s for s in visit.site.students() if s.id == id_), None)):
        return people(visit, "That student is no longer on the roster.")
    news = f"{student.name or id_} has a new link. The old one no longer works."
    to = f"{_HERE}?{urlencode({'find': student.email or id_})}"
    return _changed(visit, lambda keys: keys.renew_student(id_), news, to)


def set_address(visit: Visit) -> Response:
    address = visit.typed.get("address", "").strip()
    return _changed(visit, lambda keys: keys.move(address), f"Links now begin with {address}.")


def mail_merge(visit: Visit) -> Response:
    content = links.links_csv(_address(visit), visit.site.students())
    return download(content, "links.csv", "text/csv")


PAGES = [
    Page("GET", _HERE, people, INSTRUCTOR),
    Page("POST", f"{_HERE}/staff", add_staff, INSTRUCTOR),
    Page("POST", f"{_HERE}/member", change_staff, INSTRUCTOR),
    Page("POST", f"{_HERE}/student", renew_student, INSTRUCTOR),
    Page("POST", f"{_HERE}/address", set_address, INSTRUCTOR),
    Page("GET", f"{_HERE}/links.csv", mail_merge, INSTRUCTOR),
]
