"""An assignment file, read into the revision that `generate` would make of it."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from autograder.authoring.bank import Bank
from autograder.authoring.conventions import CONVENTIONS
from autograder.authoring.markup import prose
from autograder.document import Document
from autograder.errors import InputError, unknown
from autograder.question import Cover, Revision, Scheme
from autograder.slots import Slot
from autograder.workflow.course.draws import Draws, check_name, content, load_draws
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import Record, load_record
from autograder.workflow.course.settings import recorded_settings, with_heading
from autograder.workflow.course.tables import Table, new_id, pair, read_tables, recognise
from autograder.workflow.course.toml_files import AssignmentSettings, Request, lower_keys, read_toml


class Plan(NamedTuple):
    revision: Revision
    """It has no number yet."""
    letters: list[str]
    """Of the versions, if it has any."""
    tables: list[Table]
    draws: Draws
    before: Record | None


def plan(assignment: Assignment) -> Plan:
    """It runs the kinds' checks and reads the models, and writes nothing."""
    before = load_record(assignment) if assignment.record_file.exists() else None
    return plan_after(assignment, before)


def plan_after(assignment: Assignment, before: Record | None) -> Plan:
    path = assignment.file
    if not path.is_file():
        raise InputError(f"{path} is missing. Restore it, or use `regenerate`, which needs none.")
    typed = read_toml(path, AssignmentSettings)
    cover, tables = _cover(assignment, typed), read_tables(typed, path)
    firsts = first_slots(assignment, tables)
    check_name(assignment, before.revisions if before else [])
    draws = load_draws(assignment, before.revisions if before else [])
    if before:
        recognise(tables, before, recorded_settings(assignment, before).scheme.points)
        # A table may spell the same question another way, as by leaving out a default.
        recorded = {slot.table: content(slot) for slot in before.revision.slots}
        pair(tables, recorded, lambda table: content(firsts[tables.index(table)]))
    else:
        _recognise_by_draws(tables, firsts, draws)
    slots = []
    for table, first in zip(tables, firsts, strict=True):
        table.id = table.id or new_id(first.kind, {*draws.streams, *[t.id for t in tables]})
        slots += [draws.freeze(replace(first, id=id_)) for id_ in table.question_ids]
    if before:  # Someone who joins late is asked the same parts as the others.
        whole = {label for label, slot in before.slots.items() if slot.has_optional_parts}
        slots = [replace(slot, has_optional_parts=slot.label in whole) for slot in slots]
    revision = Revision(0, assignment.name, draws.drawn_as, cover, slots, typed.versions > 0)
    return Plan(revision, list(ascii_uppercase[: typed.versions]), tables, draws, before)


def _recognise_by_draws(tables: Sequence[Table], firsts: Sequence[Slot], draws: Draws) -> None:
    """Without a record, a table with no id is the first free question that has asked the same."""
    for table, first in zip(tables, firsts, strict=True):
        taken = {other.id for other in tables}
        same = (id_ for id_, edits in draws.edits.items() if content(first) in edits)
        table.id = table.id or next(
            (id_ for id_ in same if id_ not in taken and "." not in id_), ""
        )


def _cover(assignment: Assignment, typed: AssignmentSettings) -> Cover:
    course, settings = assignment.course.settings(), with_heading(assignment, typed, Scheme())
    intro = _intro(typed.intro, f"{assignment.file}: intro")
    paper = _paper(course.paper, str(assignment.course.root / "course.toml"))
    return Cover(
        course.title,
        settings.title,
        settings.due,
        course.time_zone,
        intro,
        settings.exam,
        paper,
        typed.duration,
        typed.cover_page,
    )


def _conventions(table: dict[str, Any], where: str) -> dict[str, Any]:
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
    try:
        return prose(text)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def first_slots(assignment: Assignment, tables: Sequence[Table]) -> list[Slot]:
    """What each table asks, with no id or stream yet."""
    course, slots = assignment.course, []
    where = f"{course.root / 'course.toml'}, [conventions]"
    bank, chosen = Bank(course.root), _conventions(course.settings().conventions, where)
    for table in tables:
        try:
            slots.append(_slot(bank, table, chosen))
        except InputError as error:
            raise InputError(f"{table.where}: {error}") from None
    return slots


def _slot(bank: Bank, table: Table, chosen: dict[str, Any]) -> Slot:
    """With several kinds, an option goes to those that have it."""
    request, options = table.request, table.options
    names = [request.kind] if isinstance(request.kind, str) else request.kind
    kinds = {kind.name: kind for kind in [bank.kind(name, request.wording) for name in names]}
    if not kinds:
        raise InputError("kind: name at least one.")
    known = [name for kind in kinds.values() for name in kind.options]
    for name in {*known} & {*Request.__struct_fields__}:
        raise InputError(f"{name} is a setting of every question. Rename that option of the kind.")
    settled: dict[str, Any] = {}
    for kind in kinds.values():
        own = {name: chosen[name] for name in chosen if name in kind.options}
        own |= {n: value for n, value in options.items() if n in kind.options or n not in known}
        settled |= kind.settle(own, also_valid=[*Request.__struct_fields__, *known])
    mistakes = [name for kind in kinds.values() for name in kind.wording.named("Mistake")]
    mistakes += settled.get("mistakes", [])
    for name in table.marking.credit.keys() - mistakes:
        raise InputError(f"credit: {unknown('mistake', name, mistakes)}")
    slot = Slot(
        kind=" or ".join(sorted(kinds)),
        options=dict(sorted(settled.items())),
        stream="",
        points=request.exact_points,
        wording=request.wording,
        parts=request.part_names,
        marking=table.marking,
        title=" ".join(request.title.split()),
        minutes=request.minutes,
        working_cm=request.working_cm,
    )
    return replace(slot, material=bank.digest(slot))
