"""Drawing variants from the seed, and freezing them."""

import shutil
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

from autograder import variant_code
from autograder.authoring.bank import Bank
from autograder.errors import InputError
from autograder.files import file_name, write_atomically
from autograder.question import FORMAT, Question, Release, Variant
from autograder.rng import Rng
from autograder.slots import Slot
from autograder.workflow.folder.cache import digest, program_digest
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.record import load_code, load_owner, variant_path
from autograder.workflow.folder.stored import encode, readable
from autograder.workflow.parallel.workers import Luggage, Workers


def draw_questions(
    assignment: Assignment, seed: str, slots: Sequence[Slot], is_version: bool, student: str
) -> list[Question]:
    questions, bank = [], Bank(assignment.course.root)
    for number, slot in enumerate(slots, start=1):
        rng = Rng(seed, assignment.name, student, slot.identity)
        # With a choice of kinds, none comes again before all have come. Versions all get the same.
        order = Rng(seed, assignment.name, "" if is_version else student, slot.kind).shuffled(
            slot.kinds
        )
        try:
            kind = bank.kind(order[slot.repeat % len(order)], slot.wording)
            questions.append(kind.question(rng, slot, number, typical=is_version))
        except InputError as error:
            raise InputError(f"{assignment.file}, question {number}: {error}") from None
    return questions


def substance(question: Question) -> dict[str, Any]:
    """All that marking rests on: the question less its points, wording and pictures."""
    return {
        "kind": question.slot.identity,
        "given data": question.given,
        "key": [(part.letter, part.answer, part.follows) for part in question.parts],
        "mistakes": [{name: m.values for name, m in p.mistakes.items()} for p in question.parts],
    }


def freeze_all(
    assignment: Assignment, seed: str, release: Release, students: Sequence[str], workers: Workers
) -> list[str]:
    """Draw and store each student's variant, and return the codes.

    They wait in a folder of their own until all are drawn, so an interrupted run loses none, and
    which of two students keeps a code that both drew does not depend on timing.
    """
    course, slots = assignment.course, release.slots
    waiting = assignment.cache("drawn") / digest(
        seed, slots, release.has_versions, program_digest()
    )
    freeze = partial(_freeze, assignment, seed, slots, release.has_versions, waiting)
    luggage = Luggage(course.root, lambda: Bank(course.root).files(slots))
    new = [student for student in students if not _waiting(waiting, student).exists()]
    drawn = dict(zip(new, workers.stream(freeze, new, "Drawing", luggage=luggage), strict=True))
    variant_path(assignment, "").parent.mkdir(parents=True, exist_ok=True)
    for student in students:
        code = drawn.get(student) or load_code(_waiting(waiting, student))
        for clashes in count(1):
            if (
                not variant_path(assignment, code).exists()
                or load_owner(assignment, code) == student
            ):
                break
            code = freeze(student, clashes)
        _waiting(waiting, student).replace(variant_path(assignment, code))
        drawn[student] = code
    shutil.rmtree(waiting.parent, ignore_errors=True)
    return [drawn[student] for student in students]


def _waiting(folder: Path, student: str) -> Path:
    return folder / f"{file_name(student)}.json"


def _freeze(
    assignment: Assignment,
    seed: str,
    slots: Sequence[Slot],
    is_version: bool,
    folder: Path,
    student: str,
    clashes: int = 0,
) -> str:
    """The code is a digest of the questions too. So if a lost record were drawn again by other
    generators, an old handout would match no variant, rather than the wrong key.
    """
    questions = draw_questions(assignment, seed, slots, is_version, student)
    identity = encode([seed, assignment.name, student, [substance(q) for q in questions]])
    code = variant_code.from_digest(sha256(b"%d:%b" % (clashes, identity)).digest())
    variant = Variant(FORMAT, code, assignment.name, student, questions, is_version)
    write_atomically(_waiting(folder, student), readable(variant, levels=5) + b"\n")
    return code
