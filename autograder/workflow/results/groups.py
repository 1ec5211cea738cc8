"""Which waiting answers are so alike that one mark must be right for all of them."""

import re
from collections.abc import Sequence

from autograder.answers import Written, YesNo
from autograder.question import Part, Question, Variant
from autograder.workflow.course.cache import digest
from autograder.workflow.course.names import PartId
from autograder.workflow.course.stored import encode
from autograder.workflow.decisions.work import Work
from autograder.workflow.marking.assess import Assessment

_NAME = re.compile(r"[^\W\d_][^\W_]*")


def groups_of(assessment: Assessment, variant: Variant, work: Work) -> Sequence[str]:
    """For each part that waits, a name that equal answers share. It is empty if none can."""
    if not assessment.waiting:
        return ()
    marks = {mark.name: mark for mark in assessment.result.marks}
    overridden = {PartId(override.question, override.letter) for override in work.overrides}
    parts = {
        PartId(q.slot.id, part.letter): (q, part) for q in variant.questions for part in q.parts
    }
    groups = []
    for about in assessment.waiting:
        question, part = parts[about]
        mark = marks[question.name(part)]
        # What a sheet leaves open stands on the student's own paper.
        is_alone = work.is_on_paper or about in overridden or not mark.typed
        alike = mark.answer_digest, mark.remark, mark.points, _key(question, part, mark.typed)
        groups.append("" if is_alone else digest(alike))
    return groups


def _key(question: Question, part: Part, typed: Sequence[str]) -> object:
    """All of the question that bears on the mark. Each student has a graph of their own."""
    asked: object
    if isinstance(part.answer, Written) or part.follows or _names_a_variable(question, typed):
        asked = question.given, question.prompt, [(p.prompt, p.answer) for p in question.parts]
    elif isinstance(part.answer, YesNo) and not question.slot.marking.credit:
        asked = part.answer  # Whichever mistake gives the other answer, it earns nothing.
    else:
        asked = {name: mistake.values for name, mistake in part.mistakes.items()}, part.answer
    return question.slot.label, question.kind, asked, part.rival and part.rival.answer


def _names_a_variable(question: Question, typed: Sequence[str]) -> bool:
    """Two graphs can have one key, though "the parents of B" is right in only one of them."""
    names = set(_NAME.findall(encode(question.given).decode().lower()))
    return not names.isdisjoint(_NAME.findall(" ".join(typed).lower()))
