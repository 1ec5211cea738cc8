"""What the markers' key says of each part. All points come from the code that grades."""

import ast
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from msgspec.structs import replace

from autograder.answers import (
    Answer,
    Count,
    EdgeSet,
    Function,
    Matrix,
    NodeCycle,
    NodeOrder,
    NodePath,
    NodeSet,
    Number,
)
from autograder.answers.base import HALF
from autograder.answers.numbers import Numeric
from autograder.document import Paragraph
from autograder.exact import leading_zeros, rounded, trimmed
from autograder.grading.marking import mark_questions
from autograder.grading.reading import Reading
from autograder.question import Part, Question, Variant
from autograder.workflow.generation.partial_credit import partial_credit

_MOST_LISTED = 8
_MOST_VALUES = 3
_LONGEST_FORMULA = 44
_UNBROKEN = 26
_MEMBER = re.compile(r"\w [–→=] \w|\([^()]{,20}\)|\{[^{}]{,20}\}")
_FRACTION = re.compile(r"\((-?\d+(?:/\d+)?)\)")


class Slip(NamedTuple):
    value: str
    names: str
    earns: str


class Row(NamedTuple):
    part: Part
    right: list[str]
    rule: str
    by_prompt: bool
    """Whether there are too many right answers to list, so that the part's own words decide."""
    slips: list[Slip]
    meanings: dict[str, list[Paragraph]]
    """For each mistake that no earlier part has, how feedback begins to explain it."""


def marking_guide(variant: Variant) -> list[tuple[Question, list[Row]]]:
    return [(q, [_row(q, part) for part in q.parts]) for q in variant.questions]


def _row(question: Question, part: Part) -> Row:
    answer = part.answer
    if isinstance(answer, Function):
        return Row(part, ["See the solution"], "", False, [], {})
    right = _right(answer)
    partly = partial_credit(answer, right, question.points(part), question.slot.marking)
    rules = [_rule(answer), _rounded_too_far(question, part), partly, _follows(question, part)]
    if by_prompt := len(right) > _MOST_LISTED:
        rules.append(f"{len(right)} answers are right, and the answer sheet knows them")
    listed = [_shown(answer, value) for value in right[: 2 if by_prompt else None]]
    rule = "; ".join(filter(None, rules))
    return Row(part, listed, rule, by_prompt, _slips(question, part), _meanings(question, part))


def _meanings(question: Question, part: Part) -> dict[str, list[Paragraph]]:
    earlier = {
        name for other in question.parts if other.letter < part.letter for name in other.mistakes
    }
    return {
        name: [block for block in mistake.explanation if isinstance(block, Paragraph)][:1]
        for name, mistake in part.mistakes.items()
        if name not in earlier
    }


def _right(answer: Answer) -> list[Any]:
    others: tuple[Any, ...] = ()
    if isinstance(answer, NodeSet | EdgeSet):
        others = tuple(replace(answer, key=other).key_value() for other in answer.alternatives)
    elif isinstance(answer, NodePath | NodeOrder):
        others = tuple(other for other in answer.accepted if answer.mark(other).credit == 1)
    return list(dict.fromkeys([answer.key_value(), *others]))


def _rule(answer: Answer) -> str:
    match answer:
        case Number():
            return f"±{trimmed(answer.tolerance, answer.decimals)}"
        case Matrix():
            return f"{_rule(Number(Fraction(0), answer.decimals))} in every entry"
        case NodePath() if answer.key_value():
            return "from either end"
        case NodeCycle():
            return "or any other cycle along the arrows, from any node"
        case NodeOrder(accepted=()):
            pairs = ", ".join(f"{first}\xa0before\xa0{second}" for first, second in answer.before)
            return f"or any order with {pairs}" if pairs else "in any order"
    return ""


def _rounded_too_far(question: Question, part: Part) -> str:
    """The legend says half, which holds unless the instructor's marking makes it another score."""
    points = question.points(part)
    score = question.slot.marking.score(points, HALF)
    is_rounded = isinstance(part.answer, Number | Matrix)
    return f"too few decimals\xa0[{trimmed(score)}]" if is_rounded and score != points / 2 else ""


def _inputs(question: Question, part: Part) -> list[Part]:
    return [earlier for earlier in question.parts if earlier.letter in part.inputs]


def _follows(question: Question, part: Part) -> str:
    inputs = _inputs(question, part)
    if not inputs:
        return ""
    if isinstance(part.answer, Count) and part.answer.tally:
        return f"follows from {_letters(inputs)}"
    if not all(isinstance(p.answer, Numeric | Matrix) for p in (part, *inputs)):
        return f"only named mistakes carry over from {_letters(inputs)}"
    formula = _FRACTION.sub(lambda number: _constant(Fraction(number[1])), part.follows)
    with suppress(SyntaxError):  # Python knows which brackets are needed.
        formula = ast.unparse(ast.parse(formula)).replace("\n", "; ")
    formula = formula.replace("**", "^").replace("*", "×").replace("-", "−")
    if len(formula) <= _LONGEST_FORMULA:
        return f"follows as {formula}"
    return f"follows from {_letters(inputs)}"


def _letters(parts: Sequence[Part]) -> str:
    return ", ".join(f"({part.letter})" for part in parts)


def _shown(answer: Answer, value: Any) -> str:
    text = answer.display(value)
    text = text.replace("-", "−") if isinstance(answer, Numeric | Matrix) else text
    if len(text) <= _UNBROKEN:
        return text.replace(" ", "\xa0")
    return _MEMBER.sub(lambda member: member[0].replace(" ", "\xa0"), text)


def _constant(value: Fraction) -> str:
    text = trimmed(value, 8)
    return f"({text})" if value < 0 else text


def _brief(answer: Answer, value: Any) -> Any:
    """Numbers to one decimal more than is asked for."""
    if isinstance(answer, Matrix):
        return tuple(_brief(Number(Fraction(0), answer.decimals), entry) for entry in value)
    if isinstance(answer, Number):
        return Fraction(rounded(value, max(answer.decimals + 1, leading_zeros(value) + 2)))
    return value


def _slips(question: Question, part: Part) -> list[Slip]:
    named: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, mistake in part.mistakes.items():
        misled = [
            p for p in _inputs(question, part) if name in p.mistakes and p.mistakes[name].values
        ]
        before = {earlier.letter: earlier.mistakes[name].values[0] for earlier in misled}
        outcomes: dict[str, list[str]] = defaultdict(list)
        for text in mistake.values:
            alone = _score(question, part, {part.letter: text})
            carried = _score(question, part, before | {part.letter: text}) if before else alone
            earns = trimmed(alone)
            if carried != alone:
                earns += f",\xa0{trimmed(carried)}*"
            outcomes[earns].append(_shown(part.answer, _brief(part.answer, part.answer.read(text))))
        for earns, values in outcomes.items():
            more = " or the like" * (len(values) > _MOST_VALUES)
            named[" or ".join(values[:_MOST_VALUES]) + more, earns].append(name)
    return [Slip(values, ", ".join(names), earns) for (values, earns), names in named.items()]


def _score(question: Question, part: Part, typed: Mapping[str, str]) -> Fraction:
    """What the part earns for a student who is right wherever they do not write these."""
    readings = []
    for other in question.parts:
        if other.letter in typed:
            readings.append(Reading(value=other.answer.read(typed[other.letter])))
        else:
            readings.append(Reading(value=other.answer.key_value() if part.follows else None))
    by_name = dict(zip(map(question.name, question.parts), readings, strict=True))
    return mark_questions([question], by_name)[0][question.parts.index(part)].score
