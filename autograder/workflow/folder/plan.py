"""An assignment file, read into a release that has no variants yet, but its versions' letters."""

from collections import Counter
from hashlib import sha256
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace

from autograder.document import Document
from autograder.errors import InputError, unknown
from autograder.files import read_text
from autograder.question import FORMAT, Cover, Release
from autograder.slots import Slot, repriced
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.record import load_release
from autograder.workflow.folder.schedule import schedule
from autograder.workflow.folder.settings import (
    MOST_QUESTIONS,
    AssignmentSettings,
    Request,
    convert,
    lower_keys,
    read_toml,
)

if TYPE_CHECKING:
    from autograder.authoring.bank import Bank


def plan(assignment: Assignment) -> Release:
    path, course = assignment.file, assignment.course.settings()
    if not path.is_file():
        raise InputError(f"{path} is missing. Restore it, or use `regenerate`, which needs none.")
    settings = read_toml(path, AssignmentSettings)
    course_file = str(assignment.course.root / "course.toml")
    title, intro = settings.title or assignment.name, _intro(settings.intro, f"{path}: intro")
    times, paper = schedule(assignment), _paper(course.paper, course_file)
    cover = Cover(course.title, title, times.due, course.time_zone, intro, times.exam, paper)
    chosen = _conventions(course.conventions, f"{course_file}, [conventions]")
    slots = _slots(settings.question, chosen, assignment)
    return Release(
        FORMAT,
        assignment.name,
        cover,
        slots,
        _digest(assignment),
        [],
        dict.fromkeys(ascii_uppercase[: settings.versions], ""),
        settings.versions > 0,
    )


def with_current_points(assignment: Assignment) -> Release:
    """The release, at the points that the assignment file now gives its questions."""
    release = load_release(assignment)
    if not assignment.file.is_file() or _digest(assignment) == release.source_digest:
        return release
    return replace(release, slots=repriced(release.slots, plan(assignment).slots))


def _conventions(table: dict[str, Any], where: str) -> dict[str, Any]:
    from autograder.authoring.conventions import CONVENTIONS

    chosen = lower_keys(table, where)
    for name, value in chosen.items():
        if name not in CONVENTIONS:
            raise InputError(f"{where}: {unknown('convention', name, CONVENTIONS)}")
        CONVENTIONS[name].convert(value, f"{where}: {name}")
    return chosen


def _paper(name: str, where: str) -> Literal["a4", "letter"]:
    if (paper := name.strip().lower().removeprefix("us ")) not in ("a4", "letter"):
        raise InputError(f'{where}: paper must be "a4" or "letter", not {name!r}.')
    return "a4" if paper == "a4" else "letter"


def _intro(text: str, where: str) -> Document:
    from autograder.authoring.markup import prose

    try:
        return prose(text)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _digest(assignment: Assignment) -> str:
    return sha256(read_text(assignment.file).encode()).hexdigest()


def _slots(
    tables: list[dict[str, Any]], chosen: dict[str, Any], assignment: Assignment
) -> list[Slot]:
    # The bank takes longer to import than a class takes to grade.
    from autograder.authoring.bank import Bank

    bank, file = Bank(assignment.course.root), assignment.file
    slots: list[Slot] = []
    repeats: Counter[str] = Counter()
    for number, table in enumerate(tables, start=1):
        where = f"{file}, [[question]] {number}"
        table = lower_keys(table, where)
        request = convert(table, Request, where)
        options = {key: table[key] for key in table if key not in Request.__struct_fields__}
        if misplaced := [key for key in options if key in AssignmentSettings.__struct_fields__]:
            raise InputError(f"{where}: move {misplaced[0]} above the first [[question]].")
        try:
            first = _slot(bank, request, chosen, options)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        for _ in range(request.count):
            slots.append(replace(first, repeat=repeats[first.identity]))
            repeats[first.identity] += 1
        if len(slots) > MOST_QUESTIONS:
            raise InputError(f"{where}: an assignment has at most {MOST_QUESTIONS} questions.")
    if not slots:
        raise InputError(f'{file} has no question. Add [[question]] and kind = "independence".')
    return slots


def _slot(bank: "Bank", request: Request, chosen: dict[str, Any], options: dict[str, Any]) -> Slot:
    """With several kinds, an option goes to those that have it."""
    names = [request.kind] if isinstance(request.kind, str) else request.kind
    kinds = {kind.name: kind for kind in [bank.kind(name, request.wording) for name in names]}
    if not kinds:
        raise InputError("kind: name at least one.")
    known = [name for kind in kinds.values() for name in kind.options]
    settled: dict[str, Any] = {}
    for kind in kinds.values():
        own = {name: chosen[name] for name in chosen if name in kind.options}
        own |= {n: value for n, value in options.items() if n in kind.options or n not in known}
        settled |= kind.settle(own, also_valid=[*Request.__struct_fields__, *known])
    kind_names, settled = " or ".join(sorted(kinds)), dict(sorted(settled.items()))
    slot = Slot(kind_names, settled, 0, request.exact_points, request.wording)
    return replace(slot, material=bank.digest(slot))
