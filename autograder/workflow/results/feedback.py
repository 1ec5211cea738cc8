"""A student's page of feedback."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from autograder.formats import html
from autograder.grading.marks import Mark, Result, total, worth
from autograder.question import Cover, Part, Question, Variant

Marked = tuple[Question, Fraction, Fraction, list[tuple[Part, Mark]]]
"""A question with its score, its points, and the mark of each part."""


class Topic(Struct):
    advice: str
    lost: Fraction = Fraction(0)
    questions: list[Question] = []
    mistakes: list[str] = []


def feedback_page(
    cover: Cover, variant: Variant, result: Result, name: str, templates: Path
) -> str:
    remaining, questions = iter(result.marks), list[Marked]()
    for question in variant.questions:
        marks = [next(remaining) for _ in question.parts]
        pairs = list(zip(question.parts, marks, strict=True))
        questions.append((question, total(marks), worth(marks), pairs))
    if variant.is_version:  # The page's heading has only the letter.
        name = f"{name} ({result.student})" if name else result.student
    else:  # Staff may have let another's variant count, whose id must not show.
        variant = replace(variant, student=result.student)
    context = {"cover": cover, "variant": variant, "result": result, "questions": questions}
    return html.page("feedback.html", templates, name=name, revise=_to_revise(questions), **context)


def _to_revise(questions: Sequence[Marked]) -> list[Topic]:
    """Where the most points were lost comes first. Questions of one kind are one topic."""
    topics: dict[str, Topic] = {}
    for question, score, most, pairs in questions:
        if score == most:
            continue
        settled = [mark for _, mark in pairs if mark.status != "review"]
        if points := worth(settled) - total(settled):
            topic = topics.setdefault(question.revise or question.id, Topic(question.revise))
            topic.lost += points
            topic.questions.append(question)
            named = [m.mistakes[0] for m in settled if len(m.mistakes) == 1]
            topic.mistakes = list(dict.fromkeys([*topic.mistakes, *named]))
    return sorted(topics.values(), key=lambda topic: -topic.lost)
