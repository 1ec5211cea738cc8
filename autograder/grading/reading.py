"""From what a notebook says about a part to one value, a blank, or a reason for review."""

import ast
from collections.abc import Sequence
from typing import Any, NamedTuple

from autograder.answers import Answer, UnreadableError
from autograder.grading.effects import parse
from autograder.grading.responses import Response, Sheet
from autograder.question import Part, Question

_SHOWN = 5
_NEEDS_RUN = "It takes code to work this answer out, and no code is run."


class Reading(NamedTuple):
    typed: Sequence[str] = ()
    value: Any = None
    doubt: str = ""
    """Why staff have to look. With neither a doubt nor a value, the part is blank."""


def read_part(question: Question, part: Part, sheets: Sequence[Sheet]) -> Reading:
    """Several sheets are attempts of which nothing says that one counts, so they must agree."""
    readings = [_read_sheet(question, part, sheet) for sheet in sheets]
    if all(other[1:] == readings[0][1:] for other in readings[1:]):
        return readings[0]
    typed = [text for reading in readings for text in reading.typed or ["..."]]
    return Reading(_distinct(typed), doubt="The files that were handed in differ on this part.")


def _read_sheet(question: Question, part: Part, sheet: Sheet) -> Reading:
    response = sheet.responses.get(question.name(part)) or Response()
    reading = _read_response(part.answer, response)
    if reading.typed:
        return reading
    if sheet.dynamic:
        return Reading(_distinct(sheet.dynamic), doubt=_NEEDS_RUN)
    whole = sheet.responses.get(question.id) if part.letter else None
    if whole and whole.typed:
        doubt = f"The answer is given to {question.id}, not to {question.name(part)}."
        return Reading(_distinct(whole.typed), doubt=doubt)
    return reading


def _read_response(answer: Answer, response: Response) -> Reading:
    if response.computed:
        unlisted = [t for t in response.typed if not any(t in line for line in response.computed)]
        return Reading(_distinct([*unlisted, *response.computed]), doubt=_NEEDS_RUN)
    # Beside an answer in code, prose that cannot be read is the student's working.
    prose = [text for text in response.written if not response.typed or _reads(answer, text)]
    if not (typed := response.typed + prose):
        if stray := [text for text in response.stray if text and _reads(answer, text)]:
            return Reading(
                _distinct(stray), doubt="This stands beside the answer's line, not on it."
            )
        return Reading()
    shown = _distinct(typed)
    values = set()
    for text in dict.fromkeys(typed):
        try:
            values.add(answer.read(text))
        except UnreadableError as error:
            return Reading(shown, doubt=_NEEDS_RUN if _is_code(text) else f"Not readable. {error}")
    if len(values) > 1:
        return Reading(shown, doubt="The notebook gives different answers to this part.")
    return Reading(shown, values.pop())


def _reads(answer: Answer, text: str) -> bool:
    try:
        answer.read(text)
    except UnreadableError:
        return False
    return True


def _is_code(text: str) -> bool:
    tree = parse(text)
    code = (
        ast.Call,
        ast.Subscript,
        ast.Attribute,
        ast.comprehension,
        ast.IfExp,
        ast.BoolOp,
        ast.Not,
    )
    return tree is not None and any(isinstance(node, code) for node in ast.walk(tree))


def _distinct(texts: Sequence[str]) -> list[str]:
    return [t if len(t) <= 300 else t[:300] + "…" for t in list(dict.fromkeys(texts))[:_SHOWN]]
