"""A function, marked by what it does on hidden cases."""

from collections import Counter
from fractions import Fraction
from typing import Any

from msgspec import Struct

from autograder.answers.base import RIGHT, WRONG, AnswerType, UnreadableError, Verdict
from autograder.answers.edges import EdgeSet
from autograder.answers.numbers import Probability
from autograder.answers.yes_no import YesNo


class Outcome(Struct, frozen=True, array_like=True, gc=False):
    """What one call returned, as text that a student could type, or else its error."""

    text: str
    error: str = ""


class Behaviour(Struct, frozen=True, gc=False):
    outcomes: tuple[Outcome, ...]
    source: str = ""
    """An expression that gives the function, if it is one of the kind's own."""


class Case(Struct, frozen=True, gc=False):
    arguments: str
    """A Python literal, from the names of the parameters to their values."""
    expected: YesNo | Probability | EdgeSet

    def result(self, outcome: Outcome) -> Any:
        """The value returned, or None if there was none."""
        if outcome.error or outcome.text == "None":
            return None
        if isinstance(self.expected, YesNo) and outcome.text in ("0", "1"):
            return outcome.text == "1"
        return self.expected.read(outcome.text)

    def passes(self, outcome: Outcome) -> bool:
        value = self.result(outcome)
        return value is not None and self.expected.mark(value).credit == 1

    def agree(self, one: Outcome, other: Outcome) -> bool:
        first = self.result(one)
        second = first if one == other else self.result(other)
        return first is not None and second is not None and self.expected.same(first, second)


class Function(AnswerType, frozen=True, tag="function"):
    """Earns the share of the cases that it passes beyond what the best constant would."""

    name: str
    stub: str
    cases: list[Case]
    """Smallest first."""
    methods: list[Behaviour]
    """A right function, and then the wrong methods."""
    ruled_out: list[str]
    """Modules that would do the work."""

    shape = "function"
    example = "the name of your function"
    wide = True

    def details(self) -> tuple[str, ...]:
        return (self.name,)

    def parse(self, text: str) -> Behaviour:
        raise UnreadableError("A function has to be run.")

    def read(self, typed: str) -> Any:
        return next((m for m in self.methods if m.source == typed), None) or self.parse(typed)

    def write(self, value: Behaviour) -> str:
        return value.source or self.display(value)

    def key_value(self) -> Behaviour:
        return self.methods[0]

    def display_key(self) -> str:
        return "in the solution"

    def display(self, value: Behaviour) -> str:
        try:
            passed = len(self.cases) - len(self._failed(value))
        except UnreadableError:
            return "returns something of the wrong shape"
        return f"passes {passed} of {len(self.cases)} cases"

    def same(self, value: Behaviour, target: Behaviour) -> bool:
        """Whether it goes wrong where the target does, and in the same way, but for one case."""
        pairs = zip(self.cases, value.outcomes, target.outcomes, strict=True)
        differing = {n for n, (case, *both) in enumerate(pairs) if not case.agree(*both)}
        return not differing or (len(differing) == 1 and len(self._failed(target)) > 3)

    def mark(self, value: Behaviour) -> Verdict:
        if all(outcome.text == "None" for outcome in value.outcomes):
            return WRONG._replace(remark="It never returns a value.", for_staff=True)
        try:
            failed = self._failed(value)
        except UnreadableError as error:
            return WRONG._replace(remark=f"What it returns cannot be read. {error}", for_staff=True)
        if not failed:
            return RIGHT
        constant = max(Counter(case.expected.key_text() for case in self.cases).values())
        credit = max(Fraction(0), 1 - Fraction(len(failed), len(self.cases) - constant))
        case, outcome = self.cases[failed[0]], value.outcomes[failed[0]]
        result = case.result(outcome)
        returned = "None" if result is None else case.expected.display(result)
        did = f"stops with {outcome.error}" if outcome.error else f"returns {returned}"
        right = case.expected.display_key()
        remark = f"On the smallest case that it fails, it {did}, where the answer is {right}."
        if result is not None:
            remark = f"{remark} {case.expected.mark(result).remark}".strip()
        elif not outcome.error:
            remark += " A function returns None when it reaches its end without a return."
        return Verdict(credit, remark, exhibit=failed[0])

    def _failed(self, value: Behaviour) -> list[int]:
        pairs = zip(self.cases, value.outcomes, strict=True)
        return [number for number, (case, outcome) in enumerate(pairs) if not case.passes(outcome)]
