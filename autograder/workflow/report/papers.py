"""The little that a report needs of one student's variant and marks."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from autograder.grading.marks import Mark, Result
from autograder.question import Question, Scheme, Variant
from autograder.workflow.course.folder import Assignment
from autograder.workflow.report.key_index import Place, Value, Wrong, keys_of, wrong_answers
from autograder.workflow.results.saved import Row, load_result
from autograder.workflow.results.variants import variant_to_mark


class Answered(NamedTuple):
    place: Place
    state: str
    """The mark's status, or `dropped` or `credited`."""
    points: float
    score: float
    mistakes: list[str]
    possible: list[str]
    """The named mistakes that would show on this part."""
    is_yes_no: bool

    @property
    def counts(self) -> bool:
        return self.state not in ("dropped", "credited", "review")


class Paper(NamedTuple):
    drawn_for: str
    keys: dict[Place, Value]
    questions: dict[str, list[Answered]]
    """By permanent id. Empty if nothing was marked."""
    wrong: list[Wrong]
    handed_in: datetime | None


def marked_questions(
    variant: Variant, result: Result | None
) -> Iterator[tuple[Question, list[Mark]]]:
    marks = {mark.name: mark for mark in result.marks} if result else {}
    for question in variant.questions if marks else ():
        yield question, [marks[question.name(part)] for part in question.parts]


def variant_keys(variant: Variant) -> dict[Place, Value]:
    return dict(key for question in variant.questions for key in keys_of(question))


def read_paper(assignment: Assignment, scheme: Scheme, row: Row) -> Paper:
    variant = variant_to_mark(assignment, scheme, row.variant, row.later_variants)
    result = load_result(assignment, row.student) if row.questions else None
    paper = Paper(
        variant.student, variant_keys(variant), {}, [], result.handed_in if result else None
    )
    for question, marks in marked_questions(variant, result):
        paper.wrong.extend(wrong_answers(question, marks))
        paper.questions[question.slot.id] = [
            Answered(
                Place(question.slot.id, question.kind, part.letter),
                mark.decided if mark.decided in ("dropped", "credited") else mark.status,
                float(mark.points),
                float(mark.score),
                mark.mistakes,
                list(part.mistakes),
                part.answer.shape == "yes/no",
            )
            for part, mark in zip(question.parts, marks, strict=True)
        ]
    return paper
