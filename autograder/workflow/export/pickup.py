"""A static site where each student fetches their own files."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from autograder.errors import InputError
from autograder.files import remove_unfinished, write_atomically
from autograder.formats import html
from autograder.formats.templates import moment
from autograder.lms.identity import folded
from autograder.lms.roster import Student
from autograder.workflow.course.cache import digest
from autograder.workflow.course.folder import Assignment
from autograder.workflow.export.addresses import refuse_unreachable
from autograder.workflow.export.encrypted_files import (
    ITERATIONS,
    OPENING,
    FileKey,
    Item,
    file_keys_of,
    holding,
    ids_of,
    pointing,
)
from autograder.workflow.export.feedback import release_to, withheld
from autograder.workflow.export.request import Exported, Request, refuse_exam
from autograder.workflow.generation.publish import SUFFIXES
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.results.grade import mark_class
from autograder.workflow.results.sentences import named
from autograder.workflow.results.state import AssignmentState, opened

_ENCRYPTED_FILE = re.compile(r"[0-9a-f]{32}\.js")


class _Delivery(NamedTuple):
    file_key: FileKey
    student: str
    first: FileKey
    """That of the student's encrypted file that holds their handouts."""
    graded: bool


def export(assignment: Assignment, request: Request, workers: Workers) -> Exported:
    refuse_exam(assignment)
    site = request.folder(assignment) / "pickup"
    with opened(assignment, workers) as state:
        roster, cover = state.students, state.cover
        refuse_unreachable(roster, state.record.variants, assignment.name)
        _refuse_twins(roster)
        formats, mark = _formats(state), _mark_of(site, state)
        salt = digest("pickup", cover.course, state.record.revision.drawn_as)
        context = {"cover": cover, "due": state.schedule.due, "zone": state.schedule.zone.key}
        page = html.page(
            "pickup/index.html",
            assignment.course.templates,
            salt=salt,
            iterations=ITERATIONS,
            **context,
        )
        plain: tuple[set[str], str] = set(), "It holds no marks or solutions."
        graded, note = _graded(state) if request.with_feedback else plain
        file_keys = workers.map(partial(file_keys_of, salt), roster, "Deriving keys", 20)
        # In the roster's order, the files' times would tell whose each is.
        deliveries = sorted(
            _Delivery(file_key, student.id, own[0], student.id in graded)
            for student, own in zip(roster, file_keys, strict=True)
            for file_key in own
        )
        write_atomically(site / "files" / "site.js", mark)
        workers.map(partial(_deliver, assignment, site, formats), deliveries, "Encrypting", 50)
        write_atomically(site / "index.html", page)
        _remove_stale(site, {f"{delivery.file_key.name}.js" for delivery in deliveries})
    notes = [f"Put the whole folder {site} on a web server with https, and none above it.", note]
    return Exported({"Pickup site": site / "index.html"}, notes + _warnings(state))


def _refuse_twins(roster: Sequence[Student]) -> None:
    seen: dict[tuple[str, str], str] = {}
    for student in roster:
        for id_ in ids_of(student):
            if (other := seen.setdefault((id_, folded(student.email)), student.id)) != student.id:
                raise InputError(
                    f"roster.csv: {other} and {student.id} would both type {id_} and "
                    f"{student.email}. Give each an address of their own."
                )


def _formats(state: AssignmentState) -> list[str]:
    """Those that students can open. What one student has, all must have."""
    assignment, formats = state.assignment, []
    for name in ("notebook", "pdf", "html"):
        paths = ((s.id, assignment.handout(s.id, SUFFIXES[name])) for s in state.students)
        lacking = [student for student, path in paths if not path.is_file()]
        if 0 < len(lacking) < len(state.students):
            raise InputError(
                f"There is no {assignment.name}{SUFFIXES[name]} for {named(lacking)}. "
                f"Run `autograder regenerate {assignment.name}`."
            )
        formats += [] if lacking else [name]
    if not formats:
        raise InputError(
            f"{assignment.folder('handouts')} has no notebook, PDF or page. "
            f"Run `autograder generate {assignment.name} --format notebook`."
        )
    return formats


def _mark_of(site: Path, state: AssignmentState) -> bytes:
    """What files/site.js holds, by which we know our own site. Any other is refused."""
    mark, path = (
        f"// The pickup site of {state.record.revision.drawn_as!a}.\n".encode(),
        site / "files" / "site.js",
    )
    if site.is_file() or (
        path.read_bytes() != mark if path.is_file() else (site / "index.html").exists()
    ):
        raise InputError(
            f"{site} holds something other than the pickup site of {state.assignment.name}. "
            "Move it away, or name another folder with --out."
        )
    return mark


def _graded(state: AssignmentState) -> tuple[set[str], str]:
    """The students who get their feedback, and a word on that."""
    if reason := withheld(state):
        return set(), f"{reason} Export again then."
    rows = mark_class(state).rows
    graded = {row.student for row in rows if row.status == "graded"}
    graded, notes = release_to(state, sorted(graded)) if graded else (graded, [])
    note = f"It has feedback for the {len(graded)} who are graded."
    if pending := [row.student for row in rows if row.status == "review"]:
        note += f" Export again once these are out of review: {named(pending)}."
    return graded, " ".join([note, *notes])


def _deliver(
    assignment: Assignment, site: Path, formats: Sequence[str], delivery: _Delivery
) -> None:
    file_key, student, first, graded = delivery
    if file_key == first:
        paths = {name: assignment.handout(student, SUFFIXES[name]) for name in formats}
        items = {name: Item(path.name, path.read_bytes()) for name, path in paths.items()}
        if graded:
            page = assignment.feedback(student).read_bytes()
            items = {"feedback": Item(f"{assignment.name}-feedback.html", page), **items}
        content = holding(file_key, items)
    else:
        content = pointing(file_key, first)
    write_atomically(site / "files" / f"{file_key.name}.js", content)


def _remove_stale(site: Path, current: Collection[str]) -> None:
    remove_unfinished(site)
    for path in (site / "files").iterdir():
        if path.name not in current and _ENCRYPTED_FILE.fullmatch(path.name) and path.is_file():
            with path.open("rb") as stream:
                is_ours = stream.read(len(OPENING)) == OPENING
            if is_ours:
                path.unlink()


def _warnings(state: AssignmentState) -> list[str]:
    schedule, warnings = state.schedule, []
    if exposed := [s.id for s in state.students if any(i in folded(s.email) for i in ids_of(s))]:
        warnings.append(
            f"The address contains an id or alias of {named(exposed)}, "
            "so whoever knows it can fetch their files."
        )
    if schedule.opens and schedule.instant(schedule.opens) > datetime.now(UTC):
        warnings.append(f"The site has no clock: keep it offline until {moment(schedule.opens)}.")
    return warnings
