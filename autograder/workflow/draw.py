"""Drawing variants from the seed, and freezing them."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import count
from typing import Any

from autograder import variant_code
from autograder.authoring.bank import Bank
from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.question import FORMAT, Question, Slot, Variant
from autograder.rng import Rng
from autograder.workflow.course import Assignment
from autograder.workflow.record import load_owner, variant_path
from autograder.workflow.stored import encode, readable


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


def freeze(
    assignment: Assignment, seed: str, slots: Sequence[Slot], is_version: bool, student: str
) -> str:
    """Draw and store a student's variant, and return its code.

    The code is a digest of the questions too. So if a lost record were drawn again by other
    generators, an old handout would match no variant, rather than the wrong key.
    """
    questions = draw_questions(assignment, seed, slots, is_version, student)
    identity = encode([seed, assignment.name, student, [substance(q) for q in questions]])
    for clashes in count():
        code = variant_code.from_digest(sha256(b"%d:%b" % (clashes, identity)).digest())
        if not variant_path(assignment, code).exists() or load_owner(assignment, code) == student:
            break
    variant = Variant(FORMAT, code, assignment.name, student, questions, is_version)
    write_atomically(variant_path(assignment, code), readable(variant, levels=5) + b"\n")
    return code
