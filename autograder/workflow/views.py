"""The JSON that scripts rely on."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from autograder.grading.marks import Mark, Result
from autograder.question import Question
from autograder.workflow.results import Grades
from autograder.workflow.show import Shown

Json = dict[str, Any]


def _number(value: Fraction) -> int | float:
    return value.numerator if value.denominator == 1 else float(value)


def question_json(question: Question, marks: Mapping[str, Mark] | None = None) -> Json:
    parts = []
    for part in question.parts:
        name = question.name(part)
        view = {
            "name": name,
            "points": _number(question.points_per_part),
            "type": part.answer.shape,
            "key": part.answer.key_text(),
            "mistakes": {mistake: wrong.values[0] for mistake, wrong in part.mistakes.items()},
        }
        parts.append(view | _mark_json(marks[name]) if marks else view)
    return {"id": question.id, "kind": question.kind, "given": question.given, "parts": parts}


def _mark_json(mark: Mark) -> Json:
    return {
        "name": mark.name,
        "status": mark.status,
        "score": _number(mark.score),
        "points": _number(mark.points),
        "typed": mark.typed,
        "read": mark.read,
        "source": mark.source,
        "mistake": next(iter(mark.mistakes), None),
        "possible_mistakes": mark.mistakes,
        "carried_forward": mark.carried_forward,
        "reason": mark.remark,
    }


def _result_json(result: Result) -> Json:
    score, most = _number(result.score), _number(result.max)
    return {"status": result.status, "score": score, "max": most, "note": result.note}


def shown_json(shown: Shown) -> Json:
    variant, result = shown
    marks = {mark.name: mark for mark in result.marks} if result else None
    return {
        "student": variant.student,
        "variant": variant.code,
        **(_result_json(result) if result else {}),
        "questions": [question_json(question, marks) for question in variant.questions],
    }


def grades_json(grades: Grades) -> Json:
    students = [
        {
            "student": result.student,
            "variant": result.variant or None,
            **_result_json(result),
            "parts": [_mark_json(mark) for mark in result.marks],
        }
        for result in grades.students
    ]
    unmatched = [{"file": u.file, "reason": u.reason, "stored": u.stored} for u in grades.unmatched]
    return {"students": students, "unmatched": unmatched}
