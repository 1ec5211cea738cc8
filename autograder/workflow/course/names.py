"""The one name by which staff know each question.

It is `q3` while that can mean only this question, and otherwise the question's permanent id. A part
is `q3a`, or `alarm:a`.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from autograder.errors import InputError, unknown
from autograder.question import Part, Question, Variant
from autograder.slots import Slot

_BY_NUMBER = re.compile(r"q?0*(\d{1,9})([a-z]?)")


class PartId(NamedTuple):
    question: str
    """Its permanent id."""
    letter: str = ""
    """Empty for the whole question."""

    def find(self, variant: Variant) -> tuple[Question, list[Part]] | None:
        for question in variant.questions:
            parts = [part for part in question.parts if self.letter in ("", part.letter)]
            if question.slot.id == self.question and parts:
                return question, parts
        return None


class QuestionNames(Struct, frozen=True):
    names: dict[str, str]
    """By permanent id: the current questions in their order, then the others."""
    numbered: dict[str, list[str]]
    """The ids of the questions that have been printed as `q1`, and so on."""

    @classmethod
    def of(cls, printings: Iterable[Sequence[Slot]]) -> "QuestionNames":
        """The first of the printings is the current one."""
        numbers: dict[str, set[str]] = {}
        numbered: dict[str, list[str]] = {}
        for ids in dict.fromkeys(tuple(slot.id for slot in slots) for slots in printings):
            for number, id_ in enumerate(ids, start=1):
                numbers.setdefault(id_, set()).add(f"q{number}")
                if id_ not in numbered.setdefault(f"q{number}", []):
                    numbered[f"q{number}"].append(id_)
        names = {
            id_: min(own) if len(own) == 1 and numbered[min(own)] == [id_] else id_
            for id_, own in numbers.items()
        }
        return cls(names, numbered)

    def name(self, question: str, letter: str = "") -> str:
        name = self.names.get(question, question)
        return f"{name}:{letter}" if letter and name == question else name + letter

    def read(self, typed: str) -> PartId:
        """From `q3`, `3`, `q3a`, `alarm` or `alarm:a`."""
        text = typed.strip().lower()
        if (found := _BY_NUMBER.fullmatch(text)) and (number := f"q{found[1]}") in self.numbered:
            ids, letter = self.numbered[number], found[2]
            if len(ids) > 1:
                choices = " or ".join(self.name(id_, letter) for id_ in ids)
                raise InputError(
                    f"{number} has been printed on different questions. Name it by its id: "
                    f"{choices}."
                )
            return PartId(ids[0], letter)
        id_, _, letter = text.partition(":")
        if id_ not in self.names:
            raise self.unknown(typed)
        return PartId(id_, letter)

    def not_in_variant(self, part: PartId, student: str) -> InputError:
        name = self.name(*part)
        return InputError(f"There is no question or part {name!r} in the variant of {student}.")

    def unknown(self, typed: str) -> InputError:
        return InputError(unknown("question or part", typed, [*self.names.values(), *self.names]))
