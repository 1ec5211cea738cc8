"""The stored record. A question is drawn once and frozen here; all else reads this plain data."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from fractions import Fraction
from typing import Any, Final, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from autograder.answers import Answer
from autograder.document import Document
from autograder.exact import exact_sum
from autograder.slots import Marking, Slot

T = TypeVar("T")

FORMAT: Final = 2
"""The version of the stored formats. A type of file that has never changed keeps its own."""

PART_IN_FORMULA = re.compile(r"\b(?P<letter>[a-z])(?P<entry>\d*)\b")


class Mistake(Struct, frozen=True, gc=False):
    """What a named wrong method gives on one part."""

    values: list[str]
    """Text that a student could type. A method can leave a choice, hence several."""
    explanation: Document


class Correction(Struct, frozen=True):
    """What replaces the key of a question with one part."""

    answer: Answer
    mistakes: dict[str, Mistake]
    solution: Document
    unprinted: str = ""
    """The new key's words, if that printing of a choice has none like them. `answer` is then only
    the option that has gone, which staff have to look at.
    """


class Part(Struct, frozen=True, gc=False, omit_defaults=True):
    letter: str
    """Empty if the question has one part."""
    prompt: Document
    answer: Answer
    mistakes: dict[str, Mistake]
    follows: str = ""
    """Arithmetic on the letters of earlier parts that gives this one, such as `a / b`.

    The entries of a vector or matrix in (a) are `a1`, `a2`, ..., row after row, and those of this
    part are parted by semicolons. Parts that are no numbers are only listed. Then a count's `tally`
    gives the step, and without one their named mistakes carry forward.
    """
    exhibits: list[Document] = []
    """For a function, each hidden case as feedback would show it."""
    rival: Correction | None = None
    """A newer key that may be a correction of this one. Where the two disagree, staff decide."""
    name: str = ""
    """As `parts` in an assignment file has it."""
    minutes: float = 0
    """The kind's estimate of the time that it takes by hand."""

    @property
    def inputs(self) -> list[str]:
        """The letters of the parts that it follows from."""
        return sorted({letter for letter, _ in PART_IN_FORMULA.findall(self.follows)})


class Question(Struct, frozen=True, gc=False):
    id: str
    """As it is printed, such as `q3`. Its permanent id is that of its slot."""
    slot: Slot
    given: dict[str, Any]
    """All that is needed to solve the question without reading its wording."""
    python: str
    """`given` as a Python expression, with numbers as numbers."""
    prompt: Document
    parts: list[Part]
    solution: Document
    chosen: str = ""
    """The kind, if the slot offers several."""
    kind_title: str = ""
    revise: str = ""
    """What a student who loses marks here should study again."""

    @property
    def kind(self) -> str:
        return self.chosen or self.slot.kind

    @property
    def number(self) -> str:
        return self.id.removeprefix("q")

    @property
    def title(self) -> str:
        """It may be empty."""
        return self.slot.title or self.kind_title

    @property
    def minutes(self) -> float:
        return self.slot.minutes or sum(part.minutes for part in self.parts)

    def points(self, part: Part) -> Fraction:
        return self.slot.worth.of_part(part.letter, len(self.parts))

    def corrected(self, key: Correction) -> "Question":
        parts = [replace(part, answer=key.answer, mistakes=key.mistakes) for part in self.parts]
        return replace(self, parts=parts, solution=key.solution)

    def name(self, part: Part) -> str:
        """What the student assigns to, such as `q3a`."""
        return self.id + part.letter


class Variant(Struct, frozen=True, gc=False):
    """One student's questions."""

    format: Literal[2]
    code: str
    assignment: str
    revision: int
    """The number of the one in which it was drawn."""
    student: str
    """Or the letter of a version."""
    questions: list[Question]
    is_version: bool = False
    """Whether it is one of the few versions of an exam, which many students share."""

    @property
    def answers(self) -> dict[str, Answer]:
        return {q.name(part): part.answer for q in self.questions for part in q.parts}

    def resting_on(self, name: str) -> list[str]:
        """The names of the part and of those that it follows from, at any remove."""
        question, part = next((q, p) for q in self.questions for p in q.parts if q.name(p) == name)
        inputs = [question.name(other) for other in question.parts if other.letter in part.inputs]
        return list(dict.fromkeys([name, *(n for own in inputs for n in self.resting_on(own))]))

    def carried_over(self, other: "Variant", by_part: Mapping[str, T]) -> dict[str, T]:
        """What goes with the other's parts, by their names here, where both ask the same."""
        theirs = {question.slot.id: question for question in other.questions}
        return {
            own.name(part): by_part[old.name(part)]
            for own in self.questions
            if (old := theirs.get(own.slot.id)) and (old.kind, old.given) == (own.kind, own.given)
            for part in own.parts
            if old.name(part) in by_part
        }

    @property
    def slots(self) -> list[Slot]:
        return [question.slot for question in self.questions]

    @property
    def points(self) -> Fraction:
        return exact_sum([question.slot.points for question in self.questions])


class Cover(Struct, frozen=True, gc=False):
    """What heads every document of an assignment."""

    course: str
    title: str
    due: datetime | None
    time_zone: str
    intro: Document = []
    exam: bool = False
    paper: Literal["a4", "letter"] = "a4"
    duration: int | None = None
    """In minutes."""
    cover_page: bool = False
    """Whether no question may stand on it."""


class Revision(Struct, frozen=True):
    """An assignment as it was generated once. It never changes."""

    number: int
    assignment: str
    drawn_as: str
    """The name that its draws go by, which stays when the assignment is renamed."""
    cover: Cover
    slots: list[Slot]
    """In their order, with the points that were printed."""
    has_versions: bool = False
    program: str = ""
    """The version of autograder that made it."""

    def printed(self, variant: Variant) -> Variant:
        """A variant of these questions, with the points and the room that they have here."""
        if variant.slots == self.slots:
            return variant
        pairs = zip(variant.questions, self.slots, strict=True)
        return replace(variant, questions=[replace(q, slot=slot) for q, slot in pairs])


def labels(slots: Iterable[Slot]) -> list[str]:
    """Variants with the same labels ask the same questions in the same order."""
    return [slot.label for slot in slots]


class Scheme(Struct, frozen=True):
    """The points and keys that questions are marked with, whatever was printed."""

    points: dict[str, Fraction] = {}
    """By the id of each question's table."""
    keys: dict[str, Correction] = {}
    """By the labels of slots."""
    rivals: dict[str, Correction] = {}
    """The same for newer keys that may or may not be corrections."""
    markings: dict[str, Marking] = {}
    """By the labels of slots."""

    def priced(self, slot: Slot) -> Slot:
        """With the points and the marking that hold now."""
        points = self.points.get(slot.table, slot.points)
        return replace(slot, points=points, marking=self.markings.get(slot.label, slot.marking))

    def applied_to(self, variant: Variant) -> Variant:
        return replace(variant, questions=list(map(self._question, variant.questions)))

    def _question(self, question: Question) -> Question:
        slot = self.priced(question.slot)
        question = replace(question, slot=slot)
        if self.keys and (key := self.keys.get(slot.label)):
            question = question.corrected(key)
        if self.rivals and (rival := self.rivals.get(slot.label)):
            parts = [replace(part, rival=rival) for part in question.parts]
            question = replace(question, parts=parts)
        return question
