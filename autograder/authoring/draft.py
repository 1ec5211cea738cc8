"""What a kind's `draw` function returns, and how it turns an instance down."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from autograder.answers import Answer, Count, Matrix, NodeSet, Number, YesNo
from autograder.answers.base import AnswerType
from autograder.answers.numbers import as_fraction
from autograder.errors import InputError

MOST_PARTS = 26


class RedrawError(Exception):
    """This instance would make a poor question."""


def require(condition: object, what: str) -> None:
    """Draw again unless the condition holds."""
    if not condition:
        raise RedrawError(what)


shortcomings: ContextVar[list[str] | None] = ContextVar("shortcomings", default=None)
"""While a question is drawn on an instructor's model: the preferences that it has missed."""


def prefer(condition: object, what: str) -> None:
    """Like `require`, but an instructor's model may rule it out. Then the best draws are used."""
    if condition:
        return
    if (missed := shortcomings.get()) is None:
        raise RedrawError(what)
    missed.append(what)


def check_options(condition: object, remedy: str) -> None:
    """Refuse options that no instance can meet."""
    if not condition:
        raise InputError(remedy)


class Ask:
    """One part of a question.

    `wording` names its `# Part:` section, which also sees `context`. `mistakes` gives what each
    wrong method would answer, as a list if it leaves a choice (a vector or matrix leaves none).
    One that would pass for right is a missed preference, and is left out.
    `cases` gives, for each hidden case of a function, what the `# Case` section sees. `minutes`
    is how long the part takes a prepared student by hand.
    """

    def __init__(
        self,
        wording: str,
        answer: Answer,
        mistakes: Mapping[str, Any] | None = None,
        *,
        follows: str = "",
        cases: Sequence[Mapping[str, Any]] = (),
        minutes: float = 2,
        **context: Any,
    ) -> None:
        self.wording, self.follows, self.context = wording, follows, context
        self.answer = answer = _storable(answer)
        self.cases, self.minutes = cases, minutes
        self.mistakes: dict[str, list[Any]] = {}
        for name, given in (mistakes or {}).items():
            is_matrix = isinstance(answer, Matrix)
            values = given if isinstance(given, list) and not is_matrix else [given]
            values = [
                as_fraction(value) if isinstance(answer, Number) else value for value in values
            ]
            exposed = bool(values) and all(map(answer.clearly_wrong, values))
            prefer(exposed, f"the mistake {name} gives a wrong answer")
            if exposed:
                self.mistakes[name] = values


def _storable(answer: Answer) -> Answer:
    """With its key in the type that the record holds, whatever a course's own kind worked in."""
    if not isinstance(answer, AnswerType):
        raise InputError(f"Ask needs an answer such as Count(3), not {answer!r:.40}.")
    match answer:
        case Number(key) if not isinstance(key, Fraction):
            return replace(answer, key=as_fraction(key))
        case Count(key) if type(key) is not int and key == int(key):
            return replace(answer, key=int(key))
        case YesNo(key) if type(key) is not bool:
            return YesNo(bool(key))
        case NodeSet(key, nodes) if not (isinstance(key, tuple) and isinstance(nodes, tuple)):
            return replace(answer, key=tuple(sorted(key)), nodes=tuple(sorted(nodes)))
    return answer


class Draft:
    """A drawn instance: its parts, its `given` data, and the `context` that its wording sees.

    `work` counts the steps of solving it by hand, such as nodes to check or numbers to multiply.
    `same_for_all` tells the audit that the instructor wrote this one question out.
    """

    def __init__(
        self,
        *parts: Ask,
        given: dict[str, Any],
        work: int,
        same_for_all: bool = False,
        **context: Any,
    ) -> None:
        if not all(isinstance(part, Ask) for part in parts):
            raise InputError("Give Draft each Ask as an argument: Draft(first, second, given=...).")
        if not 1 <= len(parts) <= MOST_PARTS:
            raise InputError(f"A question has 1 to {MOST_PARTS} parts, not {len(parts)}.")
        self.parts, self.given, self.work, self.context = parts, given, work, context
        self.same_for_all = same_for_all
