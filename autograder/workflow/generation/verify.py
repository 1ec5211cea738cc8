"""Checking the record against what the seed draws."""

from functools import partial

from msgspec import structs

from autograder.question import Revision
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import load_record, load_variant, variant_path
from autograder.workflow.course.stored import encode
from autograder.workflow.generation.draw import draw_questions, substance
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.results.students import select


def verify(
    assignment: Assignment, *, student: str | None = None, workers: Workers = ONE_PROCESS
) -> list[str]:
    """Draw again from the seed, and name each difference from the record."""
    record = load_record(assignment)
    step = partial(_differences, assignment, assignment.course.seed(), record.revision)
    found = workers.map(step, list(select(assignment, record, student).items()), "Verifying")
    return [difference for differences in found for difference in differences]


def _differences(
    assignment: Assignment, seed: str, revision: Revision, entry: tuple[str, str]
) -> list[str]:
    student, code = entry
    variant = load_variant(assignment, code)
    if (variant.student, variant.code, len(variant.questions)) != (
        student,
        code,
        len(revision.slots),
    ):
        return [f"{student}: {variant_path(assignment, code)} is not this student's whole variant"]
    differences = []
    redrawn = draw_questions(assignment, seed, revision, student)
    for stored, fresh in zip(variant.questions, redrawn, strict=True):
        old, new = substance(stored), substance(fresh)
        aspects = [aspect for aspect in old if encode(old[aspect]) != encode(new[aspect])]
        if not aspects and encode(structs.replace(stored, slot=fresh.slot)) != encode(fresh):
            aspects = ["wording or pictures"]
        if aspects:
            differences.append(f"{student}, {stored.id} ({stored.kind}): {', '.join(aspects)}")
    return differences
