"""Which file counts: the class's list, with the unmatched files, and each student's page."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.grading.cells import UnusableError
from autograder.portal.routes import INSTRUCTOR, STAFF, Page
from autograder.portal.staff.steps import Preview, carry_out
from autograder.portal.visit import Visit, download, url
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.intake.submissions import content_of
from autograder.workflow.notices import Change
from autograder.workflow.online import choosing_files as choosing
from autograder.workflow.online import comparing, unmatched
from autograder.workflow.online.choosing_files import Step
from autograder.workflow.online.downloads import as_notebook
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.student_files import StudentFiles
from autograder.workflow.staff.files import was_read

ROWS_SHOWN = 100
_HARMLESS_SUFFIX = re.compile(r"\.(?:csv|tsv|xlsx|ods|pdf|png|jpe?g|txt|zip|docx)\Z", re.IGNORECASE)


def overview(
    visit: Visit, name: str, status: int = 200, problem: str = "", preview: Preview | None = None
) -> Response:
    marked = visit.marked(name)
    state, pseudonyms = marked.state, Pseudonyms(visit.site.course)
    latest = {state.decisions.students.get(d.id, ""): d for d in state.decisions.on_files}
    return visit.page(
        "staff/files/overview",
        status,
        problem=problem,
        preview=preview,
        assignment=state.assignment,
        state=state,
        most=None if "all" in visit.query else ROWS_SHOWN,
        queue=choosing.queue(marked),
        first_reason=partial(choosing.first_reason, marked),
        in_words=choosing.score_in_words,
        untimed=len(choosing.waiting_for(marked, choosing.NEEDS_TIME)),
        without_paper=len(choosing.waiting_for(marked, choosing.NEEDS_PAPER)),
        class_decisions=choosing.class_decisions(state),
        was_read=was_read,
        unmatched=list(unmatched.unmatched_files(marked).values()),
        set_aside=unmatched.set_aside(state),
        decided=[
            (pseudonyms.of(student), marked.rows[student], decision)
            for student, decision in reversed(latest.items())
            if student in marked.rows
        ],
    )


def _for_class(visit: Visit, name: str, plan: Callable[[MarkedClass], Step]) -> Response:
    def finish(step: Step, changes: list[Change]) -> Response:
        count = {0: "No result has", 1: "1 result has"}.get(len(changes))
        changed = f"{count or f'{len(changes):,} results have'} changed."
        return visit.done(url("staff", name, "files"), f"{step.done} {changed}")

    return carry_out(visit, name, plan, partial(overview, visit, name), finish)


def settle_files(visit: Visit, name: str) -> Response:
    typed = visit.typed

    def plan(marked: MarkedClass) -> Step:
        match typed.get("action"):
            case "give":
                student = typed.get("student", "").strip()
                return unmatched.giving(marked, typed.get("file", ""), student, visit.who.name)
            case "set aside":
                return unmatched.setting_aside(marked, typed.get("file", ""))
            case "set all aside":
                return unmatched.setting_all_aside(marked)
        offered = [*choosing.class_decisions(marked.state), *unmatched.set_aside(marked.state)]
        is_instructor = visit.who.role == "instructor"
        return choosing.taking_back(offered, typed.get("undo", ""), is_instructor)

    return _for_class(visit, name, plan)


def settle_for_all(visit: Visit, name: str) -> Response:
    def plan(marked: MarkedClass) -> Step:
        if "days" in visit.typed:
            return choosing.settling_lateness(marked, visit.typed["days"].strip())
        return choosing.settling_paper(marked, visit.typed.get("revision", ""))

    return _for_class(visit, name, plan)


def _files_of(marked: MarkedClass, pseudonym: str) -> StudentFiles:
    pseudonyms = Pseudonyms(marked.state.assignment.course)
    for student in marked.state.students:
        if pseudonyms.of(student.id) == pseudonym:
            return StudentFiles(marked, student)
    raise HTTPException(404)


def student_page(
    visit: Visit,
    name: str,
    pseudonym: str,
    status: int = 200,
    problem: str = "",
    preview: Preview | None = None,
) -> Response:
    marked = visit.marked(name)
    held = _files_of(marked, pseudonym)
    others = [other for other in choosing.queue(marked) if other != pseudonym]
    return visit.page(
        "staff/files/student",
        status,
        problem=problem,
        preview=preview,
        assignment=marked.state.assignment,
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
    typed = visit.typed

    def plan(marked: MarkedClass) -> Step:
        held = _files_of(marked, pseudonym)
        if "undo" in typed:
            is_instructor = visit.who.role == "instructor"
            return choosing.taking_back(held.decisions, typed["undo"], is_instructor)
        held.check_seen(typed.get("seen", ""), visit.who.name)
        return held.step(*[typed.get(field, "").strip() for field in ("choice", "time", "reason")])

    def finish(step: Step, changes: list[Change]) -> Response:
        news = [step.done]
        if len(changes) == 1:
            before, after = map(choosing.score_in_words, changes[0])
            news.append(f"The result was {before}, and is now {after}.")
        elif changes:
            news.append(f"{len(changes):,} results have changed.")
        return visit.done(url("staff", name, "files", pseudonym), " ".join(news))

    return carry_out(visit, name, plan, partial(student_page, visit, name, pseudonym), finish)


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
