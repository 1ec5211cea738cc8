"""A slip costs once: full marks for the right step from a student's own earlier answers."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from autograder.answers import Count, Matrix, UnreadableError
from autograder.answers.numbers import Numeric
from autograder.grading.marks import Mark
from autograder.question import Part


class Answered(NamedTuple):
    part: Part
    value: Any
    mark: Mark

    @property
    def is_known(self) -> bool:
        """Whether it is right, carried forward or a named mistake."""
        return self.mark.status == "correct" or bool(self.mark.mistakes)


Inputs = Mapping[str, Answered]
"""By their letters."""


def follow_through(own: Answered, inputs: Inputs) -> None:
    letters, mark = ", ".join(f"({letter})" for letter in sorted(inputs)), own.mark
    statuses = {used.mark.status for used in inputs.values()}
    if "blank" in statuses or not own.value or not own.part.answer.is_possible(own.value):
        return
    if "review" in statuses:
        mark.status, mark.score = "review", Fraction(0)
        mark.remark = f"It may follow from {letters}, once those are read."
    elif _can_carry(inputs) and _follows(own, inputs):
        mark.status, mark.score, mark.mistakes = "correct", mark.points, []
        mark.carried_forward = True
        mark.remark = f"It follows from what you gave in {letters}, so it earns full marks."
    elif statuses == {"correct"} and not mark.mistakes:
        step = f"You had what you needed in {letters}, so the error is in this last step."
        mark.clue = f"{step} {mark.clue}".rstrip()


def _can_carry(inputs: Inputs) -> bool:
    """Not if the inputs are impossible, are all invented, or make the step trivial."""
    given = list(inputs.values())
    unexplained = [u for u in given if not (u.is_known or u.part.answer.is_slip(u.value))]
    are_equal = len({used.value for used in given}) == 1 < len(given)
    return (
        len(unexplained) < len(given)
        and all(used.part.answer.is_possible(used.value) for used in given)
        and not any(_has_zero(used.value) for used in unexplained)
        and not (are_equal and not all(used.is_known for used in given))
    )


def _has_zero(value: Any) -> bool:
    return not value or (isinstance(value, tuple) and not all(value))


def _follows(own: Answered, inputs: Inputs) -> bool:
    answer = own.part.answer
    if isinstance(answer, Count) and answer.tally:
        return bool(own.value == answer.tally.of([used.value for used in inputs.values()]))
    if not (
        isinstance(answer, Numeric | Matrix)
        and all(isinstance(used.part.answer, Numeric | Matrix) for used in inputs.values())
    ):
        # There is no arithmetic on a graph, but the record knows where each named mistake leads.
        return any(name in own.mark.mistakes for u in inputs.values() for name in u.mark.mistakes)
    # A student may go on with more digits than they handed in.
    for digits in (lambda used: used.value, _unrounded):
        values: dict[str, Fraction] = {}
        for letter, value in zip(inputs, map(digits, inputs.values()), strict=True):
            entries = enumerate(value, start=1) if isinstance(value, tuple) else ()
            values |= {f"{letter}{n}": entry for n, entry in entries} or {letter: value}
        with suppress(UnreadableError):
            expected: Any = answer.evaluate(own.part.follows, values)
            if answer.same(own.value, expected):
                return True
    return False


def _unrounded(used: Answered) -> Any:
    """The key or the named mistake that the answer stands for."""
    answer = used.part.answer
    texts = [text for name in used.mark.mistakes for text in used.part.mistakes[name].values]
    meant: tuple[Any, ...] = (answer.key_value(), *map(answer.read, texts))
    return next((exact for exact in meant if answer.same(used.value, exact)), used.value)
