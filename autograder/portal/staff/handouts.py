"""Generating an assignment, replacing its variants, and fetching what is to be printed."""

import shutil
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder import variant_code
from autograder.errors import InputError
from autograder.files import file_name
from autograder.portal.routes import INSTRUCTOR, STAFF, Page
from autograder.portal.staff.jobs import JobBoard, jobs_page, start
from autograder.portal.visit import Visit, download, redirect, url
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import Record, load_record
from autograder.workflow.course.toml_files import AssignmentSettings, read_toml
from autograder.workflow.generation.differences import Comparison, compare, consequences
from autograder.workflow.generation.printed import KINDS, answer_sheet, print_files
from autograder.workflow.generation.publish import check_formats
from autograder.workflow.generation.reprint import find_code
from autograder.workflow.jobs.tasks import Generate, Pack, Reprint
from autograder.workflow.results.students import select


def _record(assignment: Assignment) -> Record | None:
    return load_record(assignment) if assignment.record_file.is_file() else None


def _class_files(assignment: Assignment) -> dict[str, Path]:
    """The files for the whole class, by the names under which they are fetched."""
    files = {f"print-{n}": path for n, path in enumerate(print_files(assignment), start=1)}
    if assignment.extra_sheets.is_file():
        files["print-extra"] = assignment.extra_sheets
    sheets = {f"sheet-{end}": answer_sheet(assignment, f".{end}") for end in ("xlsx", "csv")}
    return files | {name: path for name, path in sheets.items() if path}


def _owners(assignment: Assignment, record: Record, sought: str) -> list[str]:
    """The students or versions whose files are shown."""
    if not sought:
        return list(record.variants) if record.revision.has_versions else []
    code = variant_code.as_meant(sought)
    holders = [owner for owner in record.variants if code in record.codes_of(owner)]
    return holders or list(select(assignment, record, sought))


def overview(visit: Visit, name: str, status: int = 200, problem: object = "") -> Response:
    assignment, sought = visit.any_assignment(name), visit.query.get("for", "").strip()
    comparison: Comparison | None = None
    owners, unreadable, not_found = list[str](), "", ""
    try:
        comparison = compare(assignment)
    except InputError as error:
        unreadable = str(error)
    record = comparison.planned.before if comparison else _record(assignment)
    try:
        owners = _owners(assignment, record, sought) if record else []
    except InputError as error:
        not_found = str(error)
    board = JobBoard(visit.site)
    return jobs_page(
        visit,
        "handouts",
        name,
        status,
        problem=problem,
        assignment=assignment,
        record=record,
        has_opening=comparison and read_toml(assignment.file, AssignmentSettings).opens,
        comparison=comparison,
        unreadable=unreadable,
        is_roster_usable=visit.site.roster_is_usable,
        generations=board.of(name, Generate),
        packs={job.task.title: job for job in board.ready(name, Pack)},
        class_files=_class_files(assignment),
        sought=sought,
        not_found=not_found,
        owners=owners,
        kinds=KINDS,
        has_tex=bool(shutil.which("pdflatex")),
        chosen=_formats(visit),
    )


def _formats(visit: Visit) -> list[str]:
    return [name for name in visit.form.getlist("format") if isinstance(name, str)]


def _checked_formats(visit: Visit) -> list[str]:
    if not (formats := check_formats(_formats(visit))):
        raise InputError("Choose at least one format.")
    return formats


def generate(visit: Visit, name: str) -> Response:
    visit.any_assignment(name)
    try:
        return start(visit, name, Generate(_checked_formats(visit), "keys" in visit.typed))
    except InputError as error:
        return overview(visit, name, 400, error)


def replacement(visit: Visit, name: str, status: int = 200, problem: object = "") -> Response:
    assignment = visit.assignment(name)
    try:
        comparison = compare(assignment)
    except InputError:
        return redirect(url("staff", name, "handouts"))  # That page says what is wrong.
    if not (comparison.replacing and comparison.planned.before):
        return visit.done(url("staff", name, "handouts"), "No question needs new variants.")
    return jobs_page(
        visit,
        "replace",
        name,
        status,
        problem=problem,
        assignment=assignment,
        comparison=comparison,
        record=comparison.planned.before,
        consequences=consequences(
            assignment, comparison.planned.before, comparison.planned.revision
        ),
        has_tex=bool(shutil.which("pdflatex")),
        chosen=_formats(visit),
    )


def replace(visit: Visit, name: str) -> Response:
    assignment = visit.assignment(name)
    try:
        changes = compare(assignment).replacing
        if not changes or changes != visit.form.getlist("change"):
            raise InputError("The assignment has been edited again. Check the changes below.")
        return start(visit, name, Generate(_checked_formats(visit), "keys" in visit.typed, changes))
    except InputError as error:
        return replacement(visit, name, 409, error)


def pack(visit: Visit, name: str) -> Response:
    visit.assignment(name)
    try:
        return start(visit, name, Pack("keys" if "keys" in visit.typed else "handouts"))
    except InputError as error:
        return overview(visit, name, 409, error)


def reprint(visit: Visit, name: str) -> Response:
    visit.assignment(name)
    try:
        holder, code = find_code(visit.site.course, visit.typed.get("code", ""))
        return start(visit, holder.name, Reprint(code, _checked_formats(visit)))
    except InputError as error:
        return overview(visit, name, 400, error)


def fetch(visit: Visit, name: str, file: str) -> Response:
    assignment, owner = visit.assignment(name), visit.query.get("of")
    if owner is None and (path := _class_files(assignment).get(file)):
        return download(path, path.name)
    if owner and file in KINDS and owner in load_record(assignment).variants:
        own = KINDS[file].path(assignment, owner)
        if own.is_file():
            return download(own, f"{own.stem}-{file_name(owner)}{own.suffix}")
    raise HTTPException(404)


PAGES = [
    Page("GET", "/staff/{name}/handouts", overview, STAFF),
    Page("GET", "/staff/{name}/handouts/file/{file}", fetch, STAFF),
    Page("POST", "/staff/{name}/handouts/pack", pack, STAFF),
    Page("POST", "/staff/{name}/handouts/reprint", reprint, STAFF),
    Page("POST", "/staff/{name}/handouts/generate", generate, INSTRUCTOR),
    Page("GET", "/staff/{name}/handouts/replace", replacement, INSTRUCTOR),
    Page("POST", "/staff/{name}/handouts/replace", replace, INSTRUCTOR),
]
