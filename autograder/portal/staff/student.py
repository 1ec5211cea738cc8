"""The staff's page about one student."""

from functools import partial

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.formats import html
from autograder.formats.notebook import notebook
from autograder.lms.roster import Student, normal_id
from autograder.portal.ordering import natural_key
from autograder.portal.routes import STAFF, Page
from autograder.portal.staff.classes import class_page
from autograder.portal.staff.listing import ON_A_PAGE, Selection, student_url
from autograder.portal.staff.steps import carry_out
from autograder.portal.visit import Visit, download
from autograder.workflow.decisions.log import Override
from autograder.workflow.decisions.pseudonyms import Pseudonyms
from autograder.workflow.online.choosing_files import waits_for_pages
from autograder.workflow.online.class_list import class_list
from autograder.workflow.online.decision_log import about, logged
from autograder.workflow.online.marked import MarkedClass
from autograder.workflow.online.one_student import MOST_DAYS, excusing, extending, marked_parts
from autograder.workflow.online.regrades import regrades
from autograder.workflow.online.steps import Step
from autograder.workflow.online.student_files import StudentFiles
from autograder.workflow.results.handwriting import feedback_to_give
from autograder.workflow.results.saved import load_result
from autograder.workflow.staff.files import was_read


def _student(marked: MarkedClass, id_: str) -> Student:
    wanted = normal_id(id_)
    for student in marked.state.students:
        if student.id == wanted:
            return student
    raise HTTPException(404, "Nobody on the roster has this id.")


def student_page(
    visit: Visit, name: str, id_: str, status: int = 200, problem: str = ""
) -> Response:
    marked, selection = visit.marked(name), Selection.of(visit.query)
    state, student = marked.state, _student(marked, id_)
    listed = selection.apply(class_list(marked), keep=student.id)
    place = next(n for n, entry in enumerate(listed) if entry.student is student)
    work, result = state.work(student), load_result(state.assignment, student.id)
    code = result.variant if result and result.marks else work.variant
    variant = state.variant(code) if code else None
    held = StudentFiles(marked, student)
    overrides = state.decisions.of(Override, student.id)
    others = sorted(visit.site.assignments(), key=lambda a: natural_key(visit.site.title_of(a)))
    return class_page(
        visit,
        marked,
        "student",
        status,
        problem=problem,
        entry=listed[place],
        previous=listed[place - 1].student if place else None,
        following=listed[place + 1].student if place + 1 < len(listed) else None,
        selection=selection,
        page_in_list=place // ON_A_PAGE + 1,
        pseudonym=Pseudonyms(visit.site.course).of(student.id),
        held=held,
        waits_for_pages=waits_for_pages,
        was_read=was_read,
        variant=variant,
        has_pdf=variant and state.assignment.handout(variant.student, ".pdf").is_file(),
        parts=marked_parts(state, variant, result) if variant else [],
        requests=[(r, r.is_answered(overrides)) for r in regrades(state.assignment, student.id)],
        lines=logged(state, about(state, student.id), held.labels),
        others=others,
        most_days=MOST_DAYS,
    )


def decide(visit: Visit, name: str, id_: str) -> Response:
    typed, student = visit.typed, _student(visit.marked(name), id_)

    def plan(marked: MarkedClass) -> Step:
        if typed.get("action") == "excuse":
            return excusing(marked.state, student, typed.get("reason", ""))
        return extending(marked.state, student, typed)

    page = student_url(name, student.id) + Selection.of(visit.query).query()
    return carry_out(visit, name, plan, page, partial(student_page, visit, name, id_))


def feedback(visit: Visit, name: str, id_: str) -> Response:
    """Looking at it releases nothing."""
    marked = visit.marked(name)
    student = _student(marked, id_)
    if not marked.state.assignment.feedback(student.id).is_file():
        raise HTTPException(404, "Nothing has been marked, so there is no feedback.")
    page = feedback_to_give(marked.state.assignment, student.id)
    return visit.within(page, student_url(name, student.id), student.name or student.id)


def handout(visit: Visit, name: str, id_: str) -> Response:
    marked = visit.marked(name)
    state, student, templates = marked.state, _student(marked, id_), visit.site.course.templates
    if not (code := marked.rows[student.id].variant):
        raise HTTPException(404, "This student has no variant.")
    variant = state.variant(code)
    match visit.query.get("as"):
        case "notebook":
            return download(notebook(state.cover, variant, templates), f"{name}.ipynb")
        case "pdf" if (path := state.assignment.handout(variant.student, ".pdf")).is_file():
            return download(path, f"{name}.pdf", "application/pdf")
    page = html.page("handout.html", templates, cover=state.cover, variant=variant)
    return visit.within(page, student_url(name, student.id), student.name or student.id)


PAGES = [
    Page("GET", "/staff/{name}/student/{id_:path}", student_page, STAFF),
    Page("POST", "/staff/{name}/student/{id_:path}", decide, STAFF),
    Page("GET", "/staff/{name}/feedback/{id_:path}", feedback, STAFF),
    Page("GET", "/staff/{name}/questions/{id_:path}", handout, STAFF),
]
