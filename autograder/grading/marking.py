"""Marking a variant. The record holds all that is needed, so no kind has code here."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from autograder.answers import Matrix, Probability, UnreadableError
from autograder.answers.numbers import Numeric
from autograder.grading.marks import Mark
from autograder.grading.reading import Reading
from autograder.question import Part, Question, Variant


class _Answered(NamedTuple):
    part: Part
    reading: Reading
    mark: Mark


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
    earlier: dict[str, _Answered] = {}
    for part, reading in zip(question.parts, readings, strict=True):
        mark = _mark_part(question.name(part), points, part, reading)
        if part.follows and mark.status == "wrong":
            _follow_through(part, reading, mark, earlier)
        earlier[part.letter] = _Answered(part, reading, mark)
    return [answered.mark for answered in earlier.values()]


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
        mark.status, mark.score, mark.remark = (
            "partial" if credit else "wrong",
            points * credit,
            remark,
        )
        mark.mistakes = [
            mistake
            for mistake, wrong in part.mistakes.items()
            if any(answer.same(value, answer.read(text)) for text in wrong.values)
        ]
    return mark


def _follow_through(
    part: Part, reading: Reading, mark: Mark, earlier: Mapping[str, _Answered]
) -> None:
    """Give full marks for the right step from the student's own earlier answers.

    One of those must be right or a named mistake: invented inputs earn nothing.
    """
    inputs = {letter: earlier[letter] for letter in re.findall(r"\b([a-z])\d*\b", part.follows)}
    letters = ", ".join(f"({letter})" for letter in sorted(inputs))
    statuses = {used.mark.status for used in inputs.values()}
    if "blank" in statuses or not reading.value:
        return
    if "review" in statuses:
        mark.status, mark.remark = "review", f"It may follow from {letters}, once those are read."
        return
    if _follows(part, reading, mark, inputs):
        mark.status, mark.score, mark.mistakes = "correct", mark.points, []
        mark.carried_forward = True
        follows = f"It follows from what you gave in {letters}, so it earns full marks."
        impossible = isinstance(part.answer, Probability) and reading.value > 1
        mark.remark = f"{follows} {mark.remark}" if impossible else follows


def _follows(part: Part, reading: Reading, mark: Mark, inputs: Mapping[str, _Answered]) -> bool:
    answer, slips = part.answer, {name for used in inputs.values() for name in used.mark.mistakes}
    numeric = Numeric | Matrix
    if not (
        isinstance(answer, numeric)
        and all(isinstance(u.part.answer, numeric) for u in inputs.values())
    ):
        # There is no arithmetic on a graph, but the record knows where each named mistake leads.
        return not slips.isdisjoint(mark.mistakes)
    if not (slips or any(used.mark.status == "correct" for used in inputs.values())):
        return False
    # A student may go on with more digits than they handed in.
    for digits in (lambda used: used.reading.value, _unrounded):
        values: dict[str, Fraction] = {}
        for letter, value in zip(inputs, map(digits, inputs.values()), strict=True):
            entries = enumerate(value, start=1) if isinstance(value, tuple) else ()
            values |= {f"{letter}{n}": entry for n, entry in entries} or {letter: value}
        with suppress(UnreadableError):
            expected: Any = answer.evaluate(part.follows, values)
            if answer.same(reading.value, expected):
                return True
    return False


def _unrounded(used: _Answered) -> Any:
    """The key or the named mistake that the answer stands for."""
    answer, value = used.part.answer, used.reading.value
    texts = [text for name in used.mark.mistakes for text in used.part.mistakes[name].values]
    meant: tuple[Any, ...] = (answer.key_value(), *map(answer.read, texts))
    return next((exact for exact in meant if answer.same(value, exact)), value)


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
