"""Drawing variants from the seed, and freezing them."""

import shutil
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autograder import variant_code
from autograder.authoring.bank import Bank
from autograder.errors import InputError
from autograder.files import file_name, write_atomically
from autograder.question import FORMAT, Question, Revision, Variant, labels
from autograder.rng import Rng
from autograder.workflow.course.cache import digest, program_digest
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import load_header, load_variant, variant_json, variant_path
from autograder.workflow.course.stored import encode, load
from autograder.workflow.parallel.workers import BatchFiles, Workers


def draw_questions(
    assignment: Assignment, seed: str, revision: Revision, student: str
) -> list[Question]:
    """With versions, `student` is a version's letter."""
    questions, bank, is_version = [], Bank(assignment.course.root), revision.has_versions
    for number, slot in enumerate(revision.slots, start=1):
        rng = Rng(seed, revision.drawn_as, student, slot.stream)
        # With a choice of kinds, none comes again before all have come. Versions all get the same.
        choosing = Rng(seed, revision.drawn_as, "" if is_version else student, slot.kind)
        order = choosing.shuffled(slot.kinds)
        try:
            kind = bank.kind(order[slot.repeat % len(order)], slot.wording)
            questions.append(kind.question(rng, slot, number, typical=is_version))
        except InputError as error:
            raise InputError(f"{assignment.file}, question {number}: {error}") from None
    return questions


def substance(question: Question) -> dict[str, Any]:
    """What is asked and what is right: without points, wording, pictures or partial credit."""
    slot = question.slot
    return {
        "kind": f"{slot.stream}@{slot.edit}" if slot.edit else slot.stream,
        "given data": question.given,
        "key": [(part.letter, part.answer.key_alone(), part.follows) for part in question.parts],
        "mistakes": [{name: m.values for name, m in p.mistakes.items()} for p in question.parts],
    }


def code_of(seed: str, name: str, student: str, questions: Sequence[Question], clashes: int) -> str:
    """The code is a digest of the questions too. So if a lost record were drawn again by other
    generators, an old handout would match no variant, rather than the wrong key.
    """
    identity = encode([seed, name, student, [substance(question) for question in questions]])
    return variant_code.from_digest(sha256(b"%d:%b" % (clashes, identity)).digest())


def freeze_all(
    assignment: Assignment, seed: str, revision: Revision, students: Sequence[str], workers: Workers
) -> list[str]:
    """Draw and store each student's variant, and return the codes. None is ever overwritten.

    They wait in a folder of their own until all are drawn, so an interrupted run loses none, and
    which of two students keeps a code that both drew does not depend on timing.
    """
    course = assignment.course
    waiting = assignment.cache("drawn") / digest(seed, revision, program_digest())
    freeze = partial(_freeze, assignment, seed, revision, waiting)
    files = BatchFiles(course.root, lambda: Bank(course.root).files(revision.slots))
    new = [student for student in students if not _waiting(waiting, student).exists()]
    drawn = dict(zip(new, workers.stream(freeze, new, "Drawing", batch_files=files), strict=True))
    variant_path(assignment, "").parent.mkdir(parents=True, exist_ok=True)
    for student in students:
        draft = _waiting(waiting, student)
        code, clashes = drawn.get(student) or load_header(draft).code, 0
        while variant_path(assignment, code).exists() and not _is_stored(assignment, code, draft):
            clashes += 1
            code = freeze(student, clashes)
        if not variant_path(assignment, code).exists():
            draft.replace(variant_path(assignment, code))
        drawn[student] = code
    shutil.rmtree(waiting.parent, ignore_errors=True)
    return [drawn[student] for student in students]


def _waiting(folder: Path, student: str) -> Path:
    return folder / f"{file_name(student)}.json"


def _is_stored(assignment: Assignment, code: str, draft: Path) -> bool:
    """Whether the record has the very same questions under this code, for the same student."""
    old, new = load_variant(assignment, code), load(draft, Variant, "Delete it.")
    if (old.student, labels(old.slots)) != (new.student, labels(new.slots)):
        return False
    pairs = zip(old.questions, new.questions, strict=True)
    return all(replace(before, slot=after.slot) == after for before, after in pairs)


def _freeze(
    assignment: Assignment,
    seed: str,
    revision: Revision,
    folder: Path,
    student: str,
    clashes: int = 0,
) -> str:
    questions = draw_questions(assignment, seed, revision, student)
    code, name = code_of(seed, revision.drawn_as, student, questions, clashes), assignment.name
    variant = Variant(
        FORMAT, code, name, revision.number, student, questions, revision.has_versions
    )
    write_atomically(_waiting(folder, student), variant_json(variant))
    return code
