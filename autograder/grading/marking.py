"""Marking a variant. The record holds all that is needed, so no kind has code here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

from autograder.answers import Matrix, Number
from autograder.answers.base import HALF
from autograder.exact import trimmed
from autograder.grading.follow_through import Answered, follow_through
from autograder.grading.marks import Mark
from autograder.grading.reading import Reading
from autograder.question import Part, Question, Variant
from autograder.slots import Marking


def mark_variant(variant: Variant, readings: Mapping[str, Reading]) -> list[list[Mark]]:
    return mark_questions(variant.questions, readings)


def mark_questions(
    questions: Sequence[Question], readings: Mapping[str, Reading]
) -> list[list[Mark]]:
    """The marks of each question."""
    marks = _marks(questions, readings)
    for question, (mark, *_) in zip(questions, marks, strict=True):
        if rival := question.parts[0].rival:
            [[other]] = _marks([question.corrected(rival)], readings)
            if (other.status, other.score) != (mark.status, mark.score):
                mark.status, mark.score, mark.mistakes = "review", Fraction(0), []
                mark.remark = "Staff have to settle which key counts for this question."
    return marks


def _marks(questions: Sequence[Question], readings: Mapping[str, Reading]) -> list[list[Mark]]:
    marks = [
        mark_question(question, [_settled(p, readings[question.name(p)]) for p in question.parts])
        for question in questions
    ]
    if any(len(mark.mistakes) > 1 for own in marks for mark in own):
        _keep_best_mistakes(questions, marks)
    for question, own in zip(questions, marks, strict=True):
        marking = question.slot.marking
        for mark in own if marking.credit or marking.step or marking.all_or_nothing else ():
            if mark.status in ("wrong", "partial") and mark.points:
                _apply_marking(marking, mark)
    return marks


def _apply_marking(marking: Marking, mark: Mark) -> None:
    """Where several mistakes fit equally well, the one that earns most counts."""
    usual = mark.score / mark.points
    credit = max((marking.credit.get(name, usual) for name in mark.mistakes), default=usual)
    score = marking.score(mark.points, credit)
    if score == mark.score:
        return
    mark.set_score(score)
    if credit != usual:
        mark.remark = f"In this course, that mistake earns {trimmed(100 * credit)} % of the points."
    elif marking.all_or_nothing:
        mark.remark = f"{mark.remark} But this question gives no partial credit.".lstrip()
    if marking.step and score != mark.points * credit:
        rounding = f"The score is rounded to a multiple of {trimmed(marking.step)}."
        mark.remark = f"{mark.remark} {rounding}".lstrip()


def _settled(part: Part, reading: Reading) -> Reading:
    for source, value in reading.if_right:
        if part.answer.mark(value).credit == 1:
            return Reading(reading.typed, value, source=source)
    return reading


def mark_question(question: Question, readings: Sequence[Reading]) -> list[Mark]:
    answered = {
        part.letter: Answered(part, reading.value, _mark_part(question, part, reading))
        for part, reading in zip(question.parts, readings, strict=True)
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


def _mark_part(question: Question, part: Part, reading: Reading) -> Mark:
    name, points = question.name(part), question.points(part)
    answer, value, typed = part.answer, reading.value, list(reading.typed)
    if reading.doubt:
        return Mark(name, "review", points, typed=typed, remark=reading.doubt)
    if value is None:
        return Mark(name, "blank", points)
    credit, remark, for_staff, exhibit, clue = answer.mark(value)
    mark = Mark(name, "correct", points, points, typed, answer.write(value), answer.display(value))
    mark.source, mark.exhibit = reading.source, exhibit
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
        mark.clue = "" if mark.mistakes else clue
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
