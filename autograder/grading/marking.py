"""Marking a variant. The record holds all that is needed, so no kind has code here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

from autograder.answers import Matrix, Number
from autograder.answers.base import HALF
from autograder.grading.follow_through import Answered, follow_through
from autograder.grading.marks import Mark
from autograder.grading.reading import Reading
from autograder.question import Part, Question, Variant


def mark_variant(variant: Variant, readings: Mapping[str, Reading]) -> list[list[Mark]]:
    return mark_questions(variant.questions, readings)


def mark_questions(
    questions: Sequence[Question], readings: Mapping[str, Reading]
) -> list[list[Mark]]:
    """The marks of each question."""
    marks = [
        mark_question(question, [_settled(p, readings[question.name(p)]) for p in question.parts])
        for question in questions
    ]
    _keep_best_mistakes(questions, marks)
    return marks


def _settled(part: Part, reading: Reading) -> Reading:
    for source, value in reading.if_right:
        if part.answer.mark(value).credit == 1:
            return Reading(reading.typed, value, source=source)
    return reading


def mark_question(question: Question, readings: Sequence[Reading]) -> list[Mark]:
    points = question.points_per_part
    answered = {
        part.letter: Answered(part, r.value, _mark_part(question.name(part), points, part, r))
        for part, r in zip(question.parts, readings, strict=True)
    }
    for own in answered.values():
        if own.mark.status in ("wrong", "partial"):
            if not isinstance(own.part.answer, Number | Matrix):  # These do not fit by chance.
                own.mark.mistakes = [m for m in own.mark.mistakes if _is_allowed(m, own, answered)]
            if own.part.follows:
                follow_through(own, {letter: answered[letter] for letter in own.part.inputs})
    return [own.mark for own in answered.values()]


def _is_allowed(mistake: str, own: Answered, answered: Mapping[str, Answered]) -> bool:
    """Not if the student avoids it in another part, or in one that this follows from."""
    return not any(
        mistake in other.part.mistakes
        and mistake not in other.mark.mistakes
        and other.mark.read is not None
        and not other.mark.carried_forward
        and (other.mark.status == "correct" or letter in own.part.inputs)
        for letter, other in answered.items()
    )


def _mark_part(name: str, points: Fraction, part: Part, reading: Reading) -> Mark:
    answer, value, typed = part.answer, reading.value, list(reading.typed)
    if reading.doubt:
        return Mark(name, "review", points, typed=typed, remark=reading.doubt)
    if value is None:
        return Mark(name, "blank", points)
    credit, remark, for_staff, exhibit = answer.mark(value)
    mark = Mark(name, "correct", points, points, typed, answer.write(value), answer.display(value))
    mark.source, mark.exhibit = reading.source, exhibit
    if part.rival and part.rival.mark(value).credit != credit:
        for_staff, remark = True, "Staff have to settle which key counts for this question."
    if for_staff:
        mark.status, mark.score, mark.remark = "review", Fraction(0), remark
    elif credit != 1:
        mark.mistakes = [
            mistake
            for mistake, wrong in part.mistakes.items()
            if any(answer.same(value, answer.read(text)) for text in wrong.values)
        ]
        mark.status, mark.remark = "partial" if credit else "wrong", remark
        mark.score = points * (min(credit, HALF) if mark.mistakes else credit)
    return mark


def _keep_best_mistakes(questions: Sequence[Question], marks: Sequence[Sequence[Mark]]) -> None:
    """Where several mistakes fit, the question's other parts decide, and then other questions."""
    support = [_support(question, own) for question, own in zip(questions, marks, strict=True)]
    for within, own in zip(support, marks, strict=True):
        for mark in own:
            if len(mark.mistakes) > 1:
                rank = {m: (within[m], sum(other[m] for other in support)) for m in mark.mistakes}
                mark.mistakes = [m for m in mark.mistakes if rank[m] == max(rank.values())]


def _support(question: Question, marks: Sequence[Mark]) -> Counter[str]:
    """For each wrong method, the answers that it predicts less those that it does not."""
    support: Counter[str] = Counter()
    for part, mark in zip(question.parts, marks, strict=True):
        if mark.read is not None:
            for mistake in part.mistakes:
                support[mistake] += 1 if mistake in mark.mistakes else -1
    return support
