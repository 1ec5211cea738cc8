"""How fair, distinct and guessable the variants are, measured on simulated students."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autograder.authoring.bank import Bank
from autograder.files import write_atomically
from autograder.formats import html
from autograder.slots import Slot
from autograder.workflow.audit.measures import LEAST_DISTINCT, Report, measure
from autograder.workflow.course.folder import Assignment, CourseFolder, Location
from autograder.workflow.course.plan import plan
from autograder.workflow.generation.sample import bank_of, slot_alone
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers

VARIANTS = 400


def audit(
    assignment: Assignment,
    *,
    variants: int = VARIANTS,
    workers: Workers = ONE_PROCESS,
    table: int | None = None,
) -> list[Report]:
    """A report on each different question. It needs no seed, roster or release.

    `table` is the position of the only `[[question]]` to look at.
    """
    places: dict[str, list[str]] = {}
    slots, bank = {}, Bank(assignment.course.root)
    planned = plan(assignment)
    for number, asked in enumerate(planned.revision.slots, start=1):
        if table is not None and asked.table != planned.tables[table].id:
            continue
        for kind in map(bank.kind, asked.kinds):
            options = {name: value for name, value in asked.options.items() if name in kind.options}
            slot = replace(
                asked, kind=kind.name, options=options, stream=Slot.alone(kind.name, options).stream
            )
            name = " ".join([slot.stream, *slot.parts])
            slots[name] = slot
            places.setdefault(name, []).append(f"q{number}")
    reports = workers.map(partial(measure, bank, variants), [*slots.values()], "Auditing", share=1)
    for report, questions in zip(reports, places.values(), strict=True):
        report.questions = questions
    return reports


def audit_kind(
    kind: str,
    *,
    options: Mapping[str, Any] | None = None,
    variants: int = VARIANTS,
    course: CourseFolder | None = None,
) -> list[Report]:
    bank = bank_of(course)
    return [measure(bank, variants, slot_alone(bank.kind(kind), options or {}))]


def write_audit(path: Location, title: str, reports: list[Report]) -> None:

    page = html.page(
        "audit.html", None, title=title, reports=reports, least_distinct=LEAST_DISTINCT
    )
    write_atomically(Path(path), page)


__all__ = ["VARIANTS", "Report", "audit", "audit_kind", "write_audit"]
