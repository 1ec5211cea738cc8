"""What amendments and overrides do to a student's marks."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction

from autograder.answers import UnreadableError
from autograder.exact import trimmed
from autograder.grading.marks import Mark
from autograder.question import Part, Question, Variant
from autograder.workflow.decisions.log import Amend, Override


def amend_variant(
    variant: Variant, marks: Sequence[Sequence[Mark]], amendments: Sequence[Amend]
) -> None:
    """`marks` has those of each question."""
    amendments = [amendment for amendment in amendments if amendment.concerns(variant.slots)]
    for question, own in zip(variant.questions, marks, strict=True):
        _amend_marks(question, own, amendments)


def _amend_marks(question: Question, marks: Sequence[Mark], amendments: Sequence[Amend]) -> None:
    for amendment in sorted(amendments, key=lambda amendment: amendment.action != "accept"):
        is_its_kind = amendment.kind in ("", question.kind)
        if amendment.question != question.slot.identity or not is_its_kind:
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
            elif mark.status != "correct" and _gave(amendment.answer, part, mark):
                mark.decided = "accepted"
                _give(mark, Fraction(1), "Staff accept this answer too.")


def _gave(accepted: str, part: Part, mark: Mark) -> bool:
    """`accepted` is an answer, or the name of a mistake, which has a value in each variant."""
    if mark.read is None:
        return [text.strip("\"'") for text in mark.typed] == [accepted.strip("\"'")]
    texts = part.mistakes[accepted].values if accepted in part.mistakes else [accepted]
    with suppress(UnreadableError):
        given = part.answer.read(mark.read)
        return any(part.answer.same(given, part.answer.read(text)) for text in texts)
    return accepted in mark.mistakes


def override_marks(
    marks: Sequence[Mark], overrides: Sequence[Override], held: Collection[str]
) -> list[str]:
    """Returns the reasons for staff to look again."""
    reasons = []
    for mark in marks:
        own = [override for override in overrides if override.part == mark.name]
        if not own or mark.decided in ("dropped", "credited"):
            continue
        if len({override.score / override.out_of for override in own}) > 1:
            scores = " and ".join(f"{trimmed(o.score)} ({o.author})" for o in own)
            reasons.append(f"{mark.name} was overridden with both {scores}: override it again.")
            mark.status, mark.score = "review", Fraction(0)
            mark.remark = "Staff have to agree on this mark."
            continue
        mark.decided = "overridden"
        _give(mark, own[-1].score / own[-1].out_of, f"Marked by staff. {own[-1].comment}".strip())
        if not any(set(held) <= set(override.files) for override in own):
            reasons.append(f"{mark.name} was overridden before the latest submission: confirm it.")
    return reasons


def _give(mark: Mark, share: Fraction, remark: str) -> None:
    mark.status = "correct" if share == 1 else "partial" if share else "wrong"
    mark.score, mark.remark, mark.carried_forward = share * mark.points, remark, False
    if share == 1:
        mark.mistakes, mark.exhibit = [], None
