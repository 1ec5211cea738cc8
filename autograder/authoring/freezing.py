"""From a draft and its wording to the stored record."""

import json
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from autograder.authoring.choosing import ChosenParts
from autograder.authoring.draft import Ask, Draft
from autograder.authoring.literals import python_literal
from autograder.document import Document
from autograder.errors import InputError
from autograder.exact import exact_text
from autograder.question import Mistake, Part, Question
from autograder.slots import Slot

Render = Callable[[str, dict[str, Any]], Document]
"""From the title of a section of wording, and what it sees."""


def freeze(draft: Draft, chosen: ChosenParts, slot: Slot, number: int, render: Render) -> Question:
    return Question(
        id=f"q{number}",
        slot=slot,
        given=json.loads(json.dumps(draft.given, default=_exact)),
        python=python_literal(draft.given),
        prompt=render("Question", {}),
        parts=[_part(ask, chosen, render) for ask in chosen.asked],
        solution=render("Solution", {}),
    )


def _exact(value: Any) -> str:
    if not isinstance(value, Fraction):
        raise InputError(
            f"given can hold text, numbers, lists and dicts, but no {type(value).__name__}."
        )
    return exact_text(value)


def _part(ask: Ask, chosen: ChosenParts, render: Render) -> Part:
    context = {**ask.context, "answer": ask.answer}
    mistakes = {
        name: Mistake(
            [ask.answer.write(value) for value in values],
            render(f"Mistake: {name}", {**context, "values": values, "mistake": name}),
        )
        for name, values in ask.mistakes.items()
    }
    prompt = render(f"Part: {ask.wording}", context)
    exhibits = [render("Case", {**context, **case}) for case in ask.cases]
    return Part(
        chosen.asked[ask],
        prompt,
        ask.answer,
        mistakes,
        chosen.follows(ask),
        exhibits,
        name=ask.wording,
        minutes=round(float(chosen.minutes(ask)), 1),
    )
