"""Turning a part into something that a quiz marks as we would."""

from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple

from autograder.answers import Choice, Count, Function, NodeSet, Number, Written, YesNo
from autograder.document import Document
from autograder.errors import InputError
from autograder.formats.quiz.options import options, shown
from autograder.question import Part, Question
from autograder.rng import Rng

_FURTHER_DECIMALS = 4
_MOST_DIGITS = 13
"""Quizzes compare floats, and Moodle allows for noise in the fourteenth digit."""


class Abilities(NamedTuple):
    """What a system can mark, besides a choice."""

    numbers: bool = True
    decimals: int = _MOST_DIGITS
    """How many it keeps of what a student types."""
    ticks: bool = False
    """Tick boxes, each with a weight of its own."""


class Window(NamedTuple):
    """Both ends are inside."""

    centre: Fraction
    margin: Fraction


class Option(NamedTuple):
    text: str
    credit: Fraction
    feedback: Document


class Typed(NamedTuple):
    right: Window
    mistakes: list[tuple[Window, Document]]


class Pick(NamedTuple):
    options: list[Option]
    converted: bool = False
    """Whether the student would otherwise have had to come up with the answer."""


class Ticks(NamedTuple):
    """Earns the sum of the ticked options' credits, or else nothing."""

    options: list[Option]


class Essay(NamedTuple):
    rubric: Document


Gap = Typed | Pick | Ticks | Essay


def refusal(question: Question, reason: str) -> InputError:
    return InputError(
        f"question {question.number} ({question.kind}) cannot go into a quiz: {reason}. "
        "Export a copy of the assignment without it."
    )


def gap(question: Question, part: Part, abilities: Abilities, rng: Rng) -> Gap:
    answer, marking = part.answer, question.slot.marking
    if marking.credit:
        raise refusal(question, "a quiz gives no credit for a mistake")
    if marking.all_or_nothing == "question" and len(question.parts) > 1:
        raise refusal(question, "a quiz marks each part by itself, and not all or nothing")
    if isinstance(answer, Function):
        raise refusal(question, "a quiz cannot run code")
    if isinstance(answer, Written):
        if len(question.parts) > 1:
            raise refusal(question, "a written answer has to be its question's only part")
        return Essay(answer.rubric)
    explained = mistakes(part)
    if isinstance(answer, Number | Count) and is_typed(part, abilities):
        wrong = [(_window(answer, value), why) for value, why in explained.items()]
        return Typed(_window(answer, answer.key_value()), wrong)
    can_tick = abilities.ticks and not (marking.all_or_nothing or marking.step)
    if isinstance(answer, NodeSet) and can_tick and _adds_up(answer):
        return _ticks(answer)
    values: list[Any]
    if isinstance(answer, YesNo | Choice):
        values = [True, False] if isinstance(answer, YesNo) else list(answer.options)
    else:
        values = options(answer, list(explained), question.given, rng)
    if len(values) < 2:
        raise refusal(question, f"{question.name(part)} has no wrong answer to offer in a choice")
    offered = [
        Option(shown(answer, v), Fraction(answer.mark(v).credit == 1), explained.get(v, []))
        for v in values
    ]
    return Pick(offered, converted=not isinstance(answer, YesNo | Choice))


def mistakes(part: Part) -> dict[Any, Document]:
    """Each wrong value that has a name, with the explanation of every method that gives it."""
    explained: dict[Any, Document] = {}
    for mistake in part.mistakes.values():
        for value in dict.fromkeys(map(part.answer.read, mistake.values)):
            if part.answer.mark(value).credit < 1:
                explained.setdefault(value, []).extend(mistake.explanation)
    return explained


def is_typed(part: Part, abilities: Abilities) -> bool:
    """Whether the part is a number that the system can hold."""
    answer = part.answer
    if not abilities.numbers or not isinstance(answer, Number | Count):
        return False
    if isinstance(answer, Count):
        return len(str(abs(answer.key))) <= _MOST_DIGITS
    places = answer.decimals + _FURTHER_DECIMALS
    vanishes: bool = 0 < abs(answer.key) * 10 ** min(abilities.decimals, places) < 1
    fits: bool = (abs(answer.key) + answer.tolerance) * 10**places < 10**_MOST_DIGITS
    return fits and not vanishes and answer.decimals <= abilities.decimals


def _window(answer: Number | Count, target: Fraction) -> Window:
    """The decimals that pass for the target.

    Our tolerance leaves out its ends, and a quiz's does not, so each end moves in by one unit of a
    much later decimal. Zero never passes for a small number.
    """
    if isinstance(answer, Count):
        return Window(target, Fraction(0))
    low, high = target - answer.tolerance, target + answer.tolerance
    if target:
        low, high = (max(low, Fraction(0)), high) if target > 0 else (low, min(high, Fraction(0)))
    unit = answer.tolerance / 10**_FURTHER_DECIMALS
    first, last = floor(low / unit) + 1, ceil(high / unit) - 1
    return Window((first + last) * unit / 2, (last - first) * unit / 2)


def _adds_up(answer: NodeSet) -> bool:
    """Whether its credit is a sum over the nodes that are ticked."""
    is_all_sought = {*answer.key} <= {*(answer.candidates or answer.nodes)}
    return answer.is_unique() and is_all_sought and not answer.has_to


def _ticks(answer: NodeSet) -> Ticks:
    """Each wrong node costs what it costs beside the whole key, so ticking all earns nothing."""
    key = answer.key_value()
    credits = {
        node: Fraction(1, len(key)) if node in key else answer.mark((*key, node)).credit - 1
        for node in answer.details()
    }
    boxes = [*credits.items(), ("None of these", Fraction(-1 if key else 1))]
    return Ticks([Option(text, credit, []) for text, credit in boxes])
