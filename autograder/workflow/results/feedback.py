"""A student's page of feedback."""

from pathlib import Path

from msgspec.structs import replace

from autograder.formats import html
from autograder.grading.marks import Result, total, worth
from autograder.question import Cover, Variant


def feedback_page(
    cover: Cover, variant: Variant, result: Result, name: str, templates: Path
) -> str:
    remaining, questions = iter(result.marks), []
    for question in variant.questions:
        marks = [next(remaining) for _ in question.parts]
        pairs = list(zip(question.parts, marks, strict=True))
        questions.append((question, total(marks), worth(marks), pairs))
    if variant.is_version:  # The page's heading has only the letter.
        name = f"{name} ({result.student})" if name else result.student
    else:  # Staff may have let another's variant count, whose id must not show.
        variant = replace(variant, student=result.student)
    context = {"cover": cover, "variant": variant, "result": result, "questions": questions}
    return html.page("feedback.html", templates, name=name, **context)
