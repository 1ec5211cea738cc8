"""How fair, distinct and guessable the variants are, measured on simulated students."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from autograder.authoring.kind import load_kind
from autograder.files import write_atomically
from autograder.formats import html
from autograder.question import Slot
from autograder.workflow.audit.measures import LEAST_CAUGHT, LEAST_DISTINCT, Report, measure
from autograder.workflow.course import Assignment, Location
from autograder.workflow.plan import plan
from autograder.workflow.workers import ONE_PROCESS, Workers

VARIANTS = 400


def audit(
    assignment: Assignment, *, variants: int = VARIANTS, workers: Workers = ONE_PROCESS
) -> list[Report]:
    """A report on each different question. It needs no seed, roster or release."""
    places: dict[str, list[str]] = {}
    slots = []
    for number, slot in enumerate(plan(assignment).slots, start=1):
        if not slot.repeat:
            slots.append(slot)
        places.setdefault(slot.identity.rpartition("#")[0], []).append(f"q{number}")
    reports = workers.map(partial(measure, variants), slots, "Auditing", share=1)
    for report, questions in zip(reports, places.values(), strict=True):
        report.questions = questions
    return reports


def audit_kind(
    kind: str, *, options: Mapping[str, Any] | None = None, variants: int = VARIANTS
) -> list[Report]:
    return [measure(variants, Slot(kind, load_kind(kind).settle(options or {}), 0, Fraction(1)))]


def write_audit(path: Location, title: str, reports: list[Report]) -> None:
    bounds = {"least_caught": LEAST_CAUGHT, "least_distinct": LEAST_DISTINCT}
    page = html.page("audit.html", None, title=title, reports=reports, **bounds)
    write_atomically(Path(path), page)


__all__ = ["VARIANTS", "Report", "audit", "audit_kind", "write_audit"]
