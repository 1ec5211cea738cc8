"""Checking the record against what the seed draws."""

import re
from functools import partial
from importlib.metadata import version

from msgspec import structs

from autograder.authoring.bank import Bank
from autograder.question import Question, Revision
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import load_record, load_variant, variant_path
from autograder.workflow.course.stored import encode
from autograder.workflow.generation.draw import draw_questions, substance
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.results.students import select


def verify(
    assignment: Assignment, *, student: str | None = None, workers: Workers = ONE_PROCESS
) -> list[str]:
    """Draw again from the seed, and name each difference from the record.

    Another version of the program may word a question differently, and that is no difference.
    """
    record, program = load_record(assignment), version("pgm-autograder")
    step = partial(_differences, assignment, assignment.course.seed(), record.revisions, program)
    found = workers.map(step, list(select(assignment, record, student).items()), "Verifying")
    return list(dict.fromkeys(line for differences in found for line in differences))


def _differences(
    assignment: Assignment,
    seed: str,
    revisions: list[Revision],
    program: str,
    entry: tuple[str, str],
) -> list[str]:
    student, code = entry
    variant, revision = load_variant(assignment, code), revisions[-1]
    if (variant.student, variant.code, len(variant.questions)) != (
        student,
        code,
        len(revision.slots),
    ):
        return [f"{student}: {variant_path(assignment, code)} is not this student's whole variant"]
    differences, made_by = [], revisions[variant.revision - 1].program
    redrawn = draw_questions(assignment, seed, revision, student)
    for stored, fresh in zip(variant.questions, redrawn, strict=True):
        aspects = _differing(stored, fresh, made_by == program)
        changed_in = Bank(assignment.course.root).changed_in(stored.kind) if aspects else ""
        if changed_in and _numbers(made_by) < _numbers(changed_in):
            differences.append(
                f"{stored.id} ({stored.kind}): this kind draws differently since version "
                f"{changed_in}. Version {made_by} made the record, so that is no sign of damage."
            )
        elif aspects:
            other = f" Version {made_by} made the record." if made_by != program else ""
            differences.append(
                f"{student}, {stored.id} ({stored.kind}): {', '.join(aspects)}.{other} Check "
                "seed.txt, and the course's own models and kinds."
            )
    return differences


def _differing(stored: Question, fresh: Question, with_wording: bool) -> list[str]:
    old, new = substance(stored), substance(fresh)
    aspects = [aspect for aspect in old if encode(old[aspect]) != encode(new[aspect])]
    if aspects or not with_wording:
        return aspects
    is_same = encode(structs.replace(stored, slot=fresh.slot)) == encode(fresh)
    return [] if is_same else ["wording or pictures"]


def _numbers(program: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", program)]
