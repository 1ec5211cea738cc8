"""What amendments and overrides do to a student's marks."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction

from autograder.answers import UnreadableError
from autograder.exact import trimmed
from autograder.grading.marks import Mark
from autograder.question import Part, Question, Variant
from autograder.workflow.decisions.log import Amend, Override
from autograder.workflow.intake.scans.stored import is_page_id
from autograder.workflow.marking.digests import AnswerDigests
from autograder.workflow.reasons import (
    AboutParts,
    OverrideOutdated,
    OverridesDiffer,
    PageIsGone,
    WorkIsGone,
)


def amend_variant(
    variant: Variant, marks: Sequence[Sequence[Mark]], amendments: Sequence[Amend]
) -> None:
    """`marks` has those of each question."""
    for question, own in zip(variant.questions, marks, strict=True):
        _amend_marks(question, own, amendments)


def _amend_marks(question: Question, marks: Sequence[Mark], amendments: Sequence[Amend]) -> None:
    for amendment in sorted(amendments, key=lambda amendment: amendment.action != "accept"):
        if not (
            amendment.changes_marks_of(question.slot) and amendment.kind in ("", question.kind)
        ):
            continue
        for part, mark in zip(question.parts, marks, strict=True):
            if amendment.letter not in ("", part.letter):
                continue
            if amendment.action == "drop":
                mark.points, mark.decided = Fraction(0), "dropped"
                _give(mark, Fraction(1), "This part was dropped, and counts for nobody.")
            elif amendment.action == "credit" and mark.decided != "dropped":
                mark.decided = "credited"
                _give(mark, Fraction(1), "Everyone gets full marks for this part.")
            elif mark.status != "correct" and _gave(amendment, part, mark):
                mark.decided = "accepted"
                _give(mark, Fraction(1), "Staff accept this answer too.")


def _gave(amendment: Amend, part: Part, mark: Mark) -> bool:
    """It accepts an answer, or the name of a mistake, which has a value in each variant."""
    accepted = amendment.answer
    if mark.read is None:
        return [text.strip("\"'") for text in mark.typed] == [accepted.strip("\"'")]
    texts = (
        part.mistakes[accepted].values
        if accepted in part.mistakes
        else [amendment.value or accepted]
    )
    with suppress(UnreadableError):
        given = part.answer.read(mark.read)
        return any(part.answer.same(given, part.answer.read(text)) for text in texts)
    return accepted in mark.mistakes


def override_mark(
    mark: Mark, overrides: Sequence[Override], has_work: bool, digests: AnswerDigests
) -> list[AboutParts]:
    """`overrides` are those of this part. Returns the reasons for staff to look again."""
    if mark.decided in ("dropped", "credited"):
        return []
    last = overrides[-1]
    parts = [(last.question, last.letter)]
    if len({override.score / override.out_of for override in overrides}) > 1:
        mark.status, mark.score = "review", Fraction(0)
        mark.remark = "Staff have to agree on this mark."
        return [OverridesDiffer(parts, [f"{trimmed(o.score)} ({o.author})" for o in overrides])]
    if not has_work and all(any(map(is_page_id, override.files)) for override in overrides):
        return [PageIsGone(parts)]
    mark.decided = "overridden"
    _give(mark, last.score / last.out_of, f"Marked by staff. {last.comment}".strip())
    if not has_work and all(override.files for override in overrides):
        return [WorkIsGone(parts)]
    is_current = any(digests.is_as_judged(mark.name, override) for override in overrides)
    return [] if is_current else [OverrideOutdated(parts)]


def apply_all_or_nothing(
    variant: Variant, marks: Sequence[Sequence[Mark]], scored_whole: Collection[str] = ()
) -> None:
    """It comes last, since staff settle which parts are right.

    `scored_whole` has the ids of the questions that staff have given a score as a whole.
    """
    for question, own in zip(variant.questions, marks, strict=True):
        if question.slot.marking.all_or_nothing != "question" or question.slot.id in scored_whole:
            continue
        counted = [mark for mark in own if mark.points and mark.decided != "credited"]
        if len(counted) > 1 and any(m.status not in ("correct", "review") for m in counted):
            for mark in [mark for mark in counted if mark.score]:
                mark.score = Fraction(0)
                mark.remark = "This question earns its points only if every part is right."


def _give(mark: Mark, share: Fraction, remark: str) -> None:
    mark.status = "correct" if share == 1 else "partial" if share else "wrong"
    mark.score, mark.remark, mark.carried_forward = share * mark.points, remark, False
    if share == 1:
        mark.mistakes, mark.exhibit = [], None
