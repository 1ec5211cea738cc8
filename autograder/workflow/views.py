"""The JSON that scripts rely on."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from msgspec import to_builtins

from autograder.grading.marks import Mark, Result
from autograder.question import Question
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.layouts import Printings, load_printings
from autograder.workflow.notices import Score
from autograder.workflow.results.saved import Unmatched
from autograder.workflow.results.show import Shown

if TYPE_CHECKING:
    from autograder.workflow.staff.decide import Decided

Json = dict[str, Any]


def _number(value: Fraction) -> int | float:
    return value.numerator if value.denominator == 1 else float(value)


def _boxes_json(name: str, printings: Printings | None) -> Json:
    """Those of large print stand in for the ordinary ones if only that has been written."""
    if not printings:
        return {}
    large = printings.current("large print")
    layouts = {"boxes": printings.current("ordinary") or large, "large_print_boxes": large}
    return {key: to_builtins(own.parts.get(name, [])) for key, own in layouts.items() if own}


def question_json(
    question: Question,
    marks: Mapping[str, Mark] | None = None,
    printings: Printings | None = None,
) -> Json:
    parts = []
    for part in question.parts:
        name = question.name(part)
        view = {
            "name": name,
            "points": _number(question.points(part)),
            "part": part.name,
            "type": part.answer.shape,
            "key": part.answer.key_text(),
            "mistakes": {mistake: wrong.values[0] for mistake, wrong in part.mistakes.items()},
            **_boxes_json(name, printings),
        }
        parts.append(view | _mark_json(marks[name]) if marks else view)
    ids = (
        {"id": question.id, "permanent_id": question.slot.id}
        if question.slot.id
        else {"id": question.id}
    )
    about = {"kind": question.kind, "title": question.title, "minutes": question.minutes}
    return {**ids, **about, "given": question.given, "parts": parts}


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
        "reason": mark.explanation,
        "decided": mark.decided or None,
    }


def _result_json(result: Result) -> Json:
    score, most = _number(result.score), _number(result.max)
    return {
        "status": result.status,
        "score": score,
        "max": most,
        "note": result.note,
        "late": result.late,
        "penalty": _number(result.penalty),
        "files": result.files,
        "handed_in": result.handed_in and result.handed_in.isoformat(),
    }


def shown_json(assignment: Assignment, shown: Shown) -> Json:
    variant, result = shown
    printings = load_printings(assignment, variant.code)
    marks = {mark.name: mark for mark in result.marks} if result else None
    return {
        "student": variant.student,
        "variant": variant.code,
        **(_result_json(result) if result else {}),
        "questions": [question_json(question, marks, printings) for question in variant.questions],
    }


def student_json(result: Result) -> Json:
    who = {"student": result.student, "variant": result.variant or None}
    ids = {f"q{number}": id_ for number, id_ in enumerate(result.questions, start=1)}
    parts = [_mark_json(mark) | {"permanent_id": ids[mark.question]} for mark in result.marks]
    return {**who, **_result_json(result), "parts": parts}


def unmatched_json(entry: Unmatched) -> Json:
    fields: Json = to_builtins(entry)
    return fields


def _score_json(score: Score) -> Json:
    return {"status": score.status, "score": _number(score.score), "max": _number(score.max)}


def decided_json(decided: "Decided") -> Json:
    changes = [
        {"student": after.student, "before": _score_json(before), "after": _score_json(after)}
        for before, after in decided.changes
    ]
    return {"decisions": [decision.id for decision in decided.decisions], "changes": changes}
