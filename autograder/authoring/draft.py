"""What a kind's `draw` function returns, and how it turns an instance down."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from autograder.answers import Answer, Probability
from autograder.errors import InputError


class RedrawError(Exception):
    """This instance would make a poor question."""


def require(condition: object, what: str) -> None:
    """Draw again unless the condition holds."""
    if not condition:
        raise RedrawError(what)


def check_options(condition: object, remedy: str) -> None:
    """Refuse options that no instance can meet."""
    if not condition:
        raise InputError(remedy)


class Ask:
    """One part of a question.

    `wording` names its `# Part:` section, which also sees `context`. `mistakes` gives what each
    wrong method would answer, as a list if it leaves a choice. None of these may pass for right.
    `cases` gives, for each hidden case of a function, what the `# Case` section sees.
    """

    def __init__(
        self,
        wording: str,
        answer: Answer,
        mistakes: Mapping[str, Any] | None = None,
        *,
        follows: str = "",
        cases: Sequence[Mapping[str, Any]] = (),
        **context: Any,
    ) -> None:
        self.wording, self.answer, self.follows, self.context = wording, answer, follows, context
        self.cases = cases
        self.mistakes = {
            name: values if isinstance(values, list) else [values]
            for name, values in (mistakes or {}).items()
        }
        for name, values in self.mistakes.items():
            require(all(_clearly_wrong(answer, value) for value in values), f"{name} is wrong")


def _clearly_wrong(answer: Answer, value: Any) -> bool:
    if isinstance(answer, Probability):
        # No rounding of the one may come within the tolerance of the other.
        return abs(Fraction(value) - answer.key) >= 2 * answer.tolerance
    return answer.mark(value).credit < 1


class Draft:
    """A drawn instance: its parts, its `given` data, and the `context` that its wording sees.

    `work` counts the steps of solving it by hand, such as nodes to check or numbers to multiply.
    """

    def __init__(self, *parts: Ask, given: dict[str, Any], work: int, **context: Any) -> None:
        self.parts, self.given, self.work, self.context = parts, given, work, context
