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
from autograder.formats.shells import moment
from autograder.lms.identity import folded
from autograder.lms.roster import Student
from autograder.workflow.export.addresses import named, refuse_unreachable
from autograder.workflow.export.feedback import record_release, withheld
from autograder.workflow.export.lockers import (
    ITERATIONS,
    OPENING,
    Item,
    Locker,
    holding,
    ids_of,
    lockers_of,
    pointing,
)
from autograder.workflow.export.request import Exported, Request, refuse_exam
from autograder.workflow.folder.cache import digest
from autograder.workflow.folder.course import Assignment
from autograder.workflow.marking.grade import mark_class, opened
from autograder.workflow.marking.standing import Standing
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.setting.publish import SUFFIXES

_LOCKER = re.compile(r"[0-9a-f]{32}\.js")


class _Delivery(NamedTuple):
    locker: Locker
    student: str
    first: Locker
    """The student's locker that holds the files."""
    graded: bool


def export(assignment: Assignment, request: Request, workers: Workers) -> Exported:
    refuse_exam(assignment)
    site = request.folder(assignment) / "pickup"
    with opened(assignment, workers) as standing:
        roster, cover = standing.roster, standing.release.cover
        refuse_unreachable(roster, standing.release.variants, assignment.name)
        _refuse_twins(roster)
        formats, mark = _formats(standing), _mark_of(site, assignment)
        salt = digest("pickup", cover.course, assignment.name)
        context = {"cover": cover, "due": standing.schedule.due, "zone": standing.schedule.zone.key}
        page = html.page(
            "pickup/index.html",
            assignment.course.templates,
            salt=salt,
            iterations=ITERATIONS,
            **context,
        )
        plain: tuple[set[str], str] = set(), "It holds no marks or solutions."
        graded, note = _graded(standing, workers) if request.with_feedback else plain
        lockers = workers.map(partial(lockers_of, salt), roster, "Deriving keys", 20)
        # In the roster's order, the files' times would tell whose each is.
        deliveries = sorted(
            _Delivery(locker, student.id, own[0], student.id in graded)
            for student, own in zip(roster, lockers, strict=True)
            for locker in own
        )
        write_atomically(site / "files" / "site.js", mark)
        workers.map(partial(_deliver, assignment, site, formats), deliveries, "Encrypting", 50)
        write_atomically(site / "index.html", page)
        _remove_stale(site, {f"{delivery.locker.name}.js" for delivery in deliveries})
    notes = [f"Put all of {site} on a web server with https, and no folder above it.", note]
    return Exported({"Pickup site": site / "index.html"}, notes + _warnings(standing))


def _refuse_twins(roster: Sequence[Student]) -> None:
    seen: dict[tuple[str, str], str] = {}
    for student in roster:
        for id_ in ids_of(student):
            if (other := seen.setdefault((id_, folded(student.email)), student.id)) != student.id:
                raise InputError(
                    f"roster.csv: {other} and {student.id} would both type {id_} and "
                    f"{student.email}. Give each an address of their own."
                )


def _formats(standing: Standing) -> list[str]:
    """Those that students can open. What one student has, all must have."""
    assignment, formats = standing.assignment, []
    for name in ("notebook", "pdf", "html"):
        paths = ((s.id, assignment.handout(s.id, SUFFIXES[name])) for s in standing.roster)
        lacking = [student for student, path in paths if not path.is_file()]
        if 0 < len(lacking) < len(standing.roster):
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


def _mark_of(site: Path, assignment: Assignment) -> bytes:
    """What files/site.js holds, by which we know our own site. Any other is refused."""
    mark, path = (
        f"// The pickup site of {assignment.name!a}.\n".encode(),
        site / "files" / "site.js",
    )
    if site.is_file() or (
        path.read_bytes() != mark if path.is_file() else (site / "index.html").exists()
    ):
        raise InputError(
            f"{site} holds something other than the pickup site of {assignment.name}. "
            "Move it away, or name another folder with --out."
        )
    return mark


def _graded(standing: Standing, workers: Workers) -> tuple[set[str], str]:
    """The students who get their feedback, and a word on that."""
    if reason := withheld(standing):
        return set(), f"{reason} Export again then."
    rows = mark_class(standing, workers).rows
    graded = {row.student for row in rows if row.status == "graded"}
    note = f"It has feedback for the {len(graded)} who are graded."
    if pending := [row.student for row in rows if row.status == "review"]:
        note += f" Export again once these are out of review: {named(pending)}."
    return graded, " ".join([note, *(record_release(standing) if graded else ())])


def _deliver(
    assignment: Assignment, site: Path, formats: Sequence[str], delivery: _Delivery
) -> None:
    locker, student, first, graded = delivery
    if locker == first:
        paths = {name: assignment.handout(student, SUFFIXES[name]) for name in formats}
        items = {name: Item(path.name, path.read_bytes()) for name, path in paths.items()}
        if graded:
            page = assignment.feedback(student).read_bytes()
            items = {"feedback": Item(f"{assignment.name}-feedback.html", page), **items}
        content = holding(locker, items)
    else:
        content = pointing(locker, first)
    write_atomically(site / "files" / f"{locker.name}.js", content)


def _remove_stale(site: Path, current: Collection[str]) -> None:
    remove_unfinished(site)
    for path in (site / "files").iterdir():
        if path.name not in current and _LOCKER.fullmatch(path.name) and path.is_file():
            with path.open("rb") as stream:
                is_ours = stream.read(len(OPENING)) == OPENING
            if is_ours:
                path.unlink()


def _warnings(standing: Standing) -> list[str]:
    schedule, warnings = standing.schedule, []
    if exposed := [s.id for s in standing.roster if any(i in folded(s.email) for i in ids_of(s))]:
        warnings.append(
            f"The address contains an id or alias of {named(exposed)}, "
            "so whoever knows it can fetch their files."
        )
    if schedule.opens and schedule.instant(schedule.opens) > datetime.now(UTC):
        warnings.append(f"The site has no clock: keep it offline until {moment(schedule.opens)}.")
    return warnings
