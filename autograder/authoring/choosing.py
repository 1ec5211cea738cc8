"""Which of a draft's parts are asked, and how they follow from each other then."""

import re
from collections.abc import Collection, Sequence
from string import ascii_lowercase
from typing import Any

from autograder.answers import Count, Matrix
from autograder.answers.numbers import Numeric
from autograder.authoring.draft import Ask
from autograder.errors import InputError
from autograder.question import PART_IN_FORMULA


class ChosenParts:
    """`names` are those that the instructor lists. Without any, all but `left_out` are asked."""

    def __init__(
        self, drawn: Sequence[Ask], names: Sequence[str], left_out: Collection[str]
    ) -> None:
        self._drawn = drawn
        available = list(dict.fromkeys(ask.wording.lower() for ask in drawn))
        if list(names) == ["all"]:
            names, left_out = (), ()
        if len(set(names)) < len(names):
            raise InputError("parts: list each name once. It stands for all parts of that name.")
        if lacking := [name for name in names if name not in available]:
            raise InputError(
                f"parts: with these options there is no part {lacking[0]!r}, "
                f"only {', '.join(available)}."
            )
        if names:
            chosen = [ask for name in names for ask in drawn if ask.wording.lower() == name]
        else:
            chosen = [ask for ask in drawn if ask.wording not in left_out]
        letters = ascii_lowercase if len(chosen) > 1 else [""]
        self.asked = dict(zip(chosen, letters, strict=False))
        """Each with its letter, which is empty if it is the only one."""

    @property
    def letters(self) -> list[str]:
        """Of each part that was drawn. It is empty for one that is not asked."""
        return [self.asked.get(ask, "") for ask in self._drawn]

    def asks(self, *names: str) -> bool:
        """Whether any of these parts is asked."""
        return any(ask.wording in names for ask in self.asked)

    def label(self, name: str, repeat: int = 0) -> str:
        """Such as `(b)`, for a part that has a letter. `repeat` counts parts of the same name."""
        letters = [letter for ask, letter in self.asked.items() if ask.wording == name and letter]
        return f"({letters[repeat]})" if letters[repeat:] else ""

    def minutes(self, ask: Ask) -> float:
        """With those of the parts that are not asked, where this is the first to need them."""
        if len(self.asked) == len(self._drawn):
            return ask.minutes
        earlier = [other for other in self.asked if self.asked[other] < self.asked[ask]]
        done = {step for other in earlier for step in self._steps(other)}
        return sum(step.minutes for step in self._steps(ask) if step not in done)

    def _steps(self, ask: Ask) -> list[Ask]:
        """The part, and all that it follows from."""
        steps = [ask]
        for step in steps:
            steps += [used for used in dict.fromkeys(self._inputs(step)) if used not in steps]
        return steps

    def _inputs(self, ask: Ask) -> list[Ask]:
        return [self._input(found) for found in PART_IN_FORMULA.finditer(ask.follows)]

    def follows(self, ask: Ask) -> str:
        """The part's formula in the printed letters, with the key for a part that is not asked."""
        if not ask.follows:
            return ""
        inputs = self._inputs(ask)
        asked = [used for used in inputs if used in self.asked]
        if later := [used for used in asked if self.asked[used] > self.asked[ask]]:
            raise InputError(
                f"parts: {ask.wording} follows from {later[0].wording}, so list it after that."
            )
        if not asked:
            return ""
        if len(asked) == len(inputs) or _is_arithmetic(ask, inputs):
            return PART_IN_FORMULA.sub(self._renamed, ask.follows)
        if isinstance(ask.answer, Count) and ask.answer.tally:
            return ""
        return " ".join(self.asked[used] for used in asked)

    def _input(self, found: re.Match[str]) -> Ask:
        position = ascii_lowercase.index(found["letter"])
        if position >= len(self._drawn):
            raise InputError(f"follows names the part ({found['letter']}), which is not there.")
        return self._drawn[position]

    def _renamed(self, found: re.Match[str]) -> str:
        used = self._input(found)
        if used in self.asked:
            return self.asked[used] + found["entry"]
        key: Any = used.answer.key_value()
        return f"({key[int(found['entry']) - 1] if found['entry'] else key})"


def _is_arithmetic(ask: Ask, inputs: Sequence[Ask]) -> bool:
    return all(isinstance(part.answer, Numeric | Matrix) for part in (ask, *inputs))
