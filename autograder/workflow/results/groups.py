"""Which waiting answers are so alike that one mark must be right for all of them."""

from collections.abc import Sequence

from autograder.answers import Written, YesNo
from autograder.question import Part, Question, Variant
from autograder.workflow.course.cache import digest
from autograder.workflow.course.names import PartId
from autograder.workflow.decisions.work import Work
from autograder.workflow.marking.assess import Assessment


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
        is_alone = work.entered or about in overridden or not mark.typed
        alike = mark.answer_digest, mark.remark, mark.points, _key(question, part)
        groups.append("" if is_alone else digest(alike))
    return groups


def _key(question: Question, part: Part) -> object:
    """All of the question that bears on the mark. Each student has a graph of their own."""
    if isinstance(part.answer, Written) or part.follows:
        asked = question.given, [own.answer for own in question.parts]
    elif isinstance(part.answer, YesNo) and not question.slot.marking.credit:
        asked = {}, [part.answer]  # Whichever mistake gives the other answer, it earns nothing.
    else:
        asked = {name: mistake.values for name, mistake in part.mistakes.items()}, [part.answer]
    return question.slot.label, question.kind, asked, part.rival and part.rival.answer
