"""Which file counts: the class's list, with the unmatched files, and each student's page."""

import re
from contextlib import suppress
from functools import partial

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.grading.cells import UnusableError
from autograder.portal.routes import INSTRUCTOR, STAFF, Page
from autograder.portal.staff.classes import class_page
from autograder.portal.staff.steps import carry_out
from autograder.portal.visit import Visit, download, url
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.intake.submissions import content_of
from autograder.workflow.online import choosing_files as choosing
from autograder.workflow.online import comparing, unmatched
from autograder.workflow.online.decision_log import logged
from autograder.workflow.online.downloads import as_notebook
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.steps import Plan, Step
from autograder.workflow.online.student_files import StudentFiles
from autograder.workflow.staff.files import was_read

ROWS_SHOWN = 100
_HARMLESS_SUFFIX = re.compile(r"\.(?:csv|tsv|xlsx|ods|pdf|png|jpe?g|txt|zip|docx)\Z", re.IGNORECASE)


def overview(visit: Visit, name: str, status: int = 200, problem: str = "") -> Response:
    marked = visit.marked(name)
    state, pseudonyms = marked.state, Pseudonyms(visit.site.course)
    latest = {state.decisions.students.get(d.id, ""): d for d in state.decisions.on_files}
    return class_page(
        visit,
        marked,
        "files/overview",
        status,
        problem=problem,
        most=None if "all" in visit.query else ROWS_SHOWN,
        queue=choosing.queue(marked),
        first_reason=partial(choosing.first_reason, marked),
        in_words=choosing.score_in_words,
        untimed=len(choosing.waiting_for(marked, choosing.NEEDS_TIME)),
        without_paper=len(choosing.waiting_for(marked, choosing.settled_by_paper(state))),
        class_decisions=logged(state, choosing.class_decisions(state)),
        was_read=was_read,
        unmatched=list(unmatched.unmatched_files(marked).values()),
        set_aside=logged(state, unmatched.set_aside(state)),
        decided=[
            (pseudonyms.of(student), marked.rows[student], decision)
            for student, decision in reversed(latest.items())
            if student in marked.rows
        ],
    )


def _for_class(visit: Visit, name: str, plan: Plan) -> Response:
    return carry_out(visit, name, plan, url("staff", name, "files"), partial(overview, visit, name))


def settle_files(visit: Visit, name: str) -> Response:
    typed = visit.typed

    def plan(marked: MarkedClass) -> Step:
        match typed.get("action"):
            case "give":
                student = typed.get("student", "").strip()
                return unmatched.giving(marked, typed.get("file", ""), student)
            case "set all aside":
                return unmatched.setting_all_aside(marked)
        return unmatched.setting_aside(marked, typed.get("file", ""))

    return _for_class(visit, name, plan)


def settle_for_all(visit: Visit, name: str) -> Response:
    typed = visit.typed

    def plan(marked: MarkedClass) -> Step:
        if "days" in typed:
            return choosing.settling_lateness(typed["days"].strip())
        return choosing.settling_paper(marked.state, typed.get("revision", ""))

    return _for_class(visit, name, plan)


def _files_of(marked: MarkedClass, pseudonym: str) -> StudentFiles:
    pseudonyms = Pseudonyms(marked.state.assignment.course)
    for student in marked.state.students:
        if pseudonyms.of(student.id) == pseudonym:
            return StudentFiles(marked, student)
    raise HTTPException(404)


def student_page(
    visit: Visit, name: str, pseudonym: str, status: int = 200, problem: str = ""
) -> Response:
    marked = visit.marked(name)
    held = _files_of(marked, pseudonym)
    others = [other for other in choosing.queue(marked) if other != pseudonym]
    return class_page(
        visit,
        marked,
        "files/student",
        status,
        problem=problem,
        held=held,
        was_read=was_read,
        pseudonym=pseudonym,
        pseudonym_of=Pseudonyms(visit.site.course).of,
        enrolled=marked.rows,
        seen=held.seen_by(visit.who.name),
        in_words=choosing.score_in_words,
        comparable=comparing.comparable(held),
        comparison=comparing.compare(held, visit.query.get("a", ""), visit.query.get("b", "")),
        following=min(others, key=lambda other: (other < pseudonym, other), default=""),
        others_waiting=len(others),
    )


def decide(visit: Visit, name: str, pseudonym: str) -> Response:
    typed, author = visit.typed, visit.who.name

    def plan(marked: MarkedClass) -> Step:
        held = _files_of(marked, pseudonym)
        held.check_seen(typed.get("seen", ""), author)
        return held.step(*[typed.get(field, "").strip() for field in ("choice", "time", "reason")])

    page = url("staff", name, "files", pseudonym)
    return carry_out(visit, name, plan, page, partial(student_page, visit, name, pseudonym))


def file(visit: Visit, name: str, id_: str) -> Response:
    """As a download under a neutral name: nothing that a student wrote is shown as a page."""
    state = visit.marked(name).state
    if not (found := next((file for file in state.files if file.id == id_), None)):
        raise HTTPException(404)
    if not was_read(found):
        raise HTTPException(404, f"This file has nothing to download. {found.refusal}")
    content = content_of(visit.site.course, found)
    if not (found.refusal or found.is_sheet or found.record):
        with suppress(UnusableError):
            return download(as_notebook(state, content, found.stored), f"{found.id}.ipynb")
    suffix = _HARMLESS_SUFFIX.search(found.name)
    return download(content, found.id + (suffix[0].lower() if suffix else ".txt"))


PAGES = [
    Page("GET", "/staff/{name}/files", overview, STAFF),
    Page("POST", "/staff/{name}/files", settle_files, STAFF),
    Page("POST", "/staff/{name}/settle", settle_for_all, INSTRUCTOR),
    Page("GET", "/staff/{name}/files/{pseudonym}", student_page, STAFF),
    Page("POST", "/staff/{name}/files/{pseudonym}", decide, STAFF),
    Page("GET", "/staff/{name}/file/{id_}", file, STAFF),
]
