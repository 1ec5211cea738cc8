"""The stored record. A question is drawn once and frozen here; all else reads this plain data."""

from collections.abc import Mapping
from datetime import datetime
from fractions import Fraction
from typing import Any, Final, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from autograder.answers import Answer
from autograder.document import Document
from autograder.errors import InputError, unknown
from autograder.exact import exact_sum
from autograder.slots import Slot, identities, repriced

T = TypeVar("T")

FORMAT: Final = 1
"""The version of the stored formats."""


class Mistake(Struct, frozen=True, gc=False):
    """What a named wrong method gives on one part."""

    values: list[str]
    """Text that a student could type. A method can leave a choice, hence several."""
    explanation: Document


class Part(Struct, frozen=True, gc=False, omit_defaults=True):
    letter: str
    """Empty if the question has one part."""
    prompt: Document
    answer: Answer
    mistakes: dict[str, Mistake]
    follows: str = ""
    """Arithmetic on the letters of earlier parts that gives this one, such as `a / b`.

    The entries of a vector or matrix in (a) are `a1`, `a2`, ..., row after row, and those of this
    part are parted by semicolons. The letter of a part that is no number means that its named
    mistakes carry forward.
    """
    exhibits: list[Document] = []
    """For a function, each hidden case as feedback would show it."""


class Question(Struct, frozen=True, gc=False):
    id: str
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

    @property
    def kind(self) -> str:
        return self.chosen or self.slot.kind

    @property
    def number(self) -> str:
        return self.id.removeprefix("q")

    @property
    def points_per_part(self) -> Fraction:
        return self.slot.points / len(self.parts)

    def name(self, part: Part) -> str:
        """What the student assigns to, such as `q3a`."""
        return self.id + part.letter


class Variant(Struct, frozen=True, gc=False):
    """One student's questions."""

    format: Literal[1]
    code: str
    assignment: str
    student: str
    """Or the letter of a version."""
    questions: list[Question]
    is_version: bool = False
    """Whether it is one of the few versions of an exam, which many students share."""

    @property
    def answers(self) -> dict[str, Answer]:
        return {q.name(part): part.answer for q in self.questions for part in q.parts}

    def find(self, name: str) -> tuple[Question, list[Part]]:
        """The question and the parts that `q3`, `3` or `q3a` stands for."""
        named = {q.name(part): (q, [part]) for q in self.questions for part in q.parts}
        named |= {q.id: (q, q.parts) for q in self.questions}
        if (wanted := "q" + name.strip().lower().removeprefix("q")) not in named:
            raise InputError(unknown("question or part", name, named))
        return named[wanted]

    def carried_over(self, other: "Variant", by_part: Mapping[str, T]) -> dict[str, T]:
        """What goes with the other's parts, by their names here, where both ask the same."""
        theirs = {question.slot.identity: question for question in other.questions}
        return {
            own.name(part): by_part[old.name(part)]
            for own in self.questions
            if (old := theirs.get(own.slot.identity)) and old.given == own.given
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


class Release(Struct, frozen=True):
    """An assignment as it was last generated."""

    format: Literal[1]
    assignment: str
    cover: Cover
    slots: list[Slot]
    source_digest: str
    """Of the assignment file, to tell cheaply that it has not been edited since."""
    formats: list[str]
    """Those that have been written."""
    variants: dict[str, str]
    """Each student's current variant code or, with versions, each letter's."""
    has_versions: bool = False
    names: dict[str, str] = {}
    """Those that are printed, if each student has an exam of their own."""
    dropped: list[str] = []
    """Whose exam is no longer wanted, so is not in the file for the print shop."""
    former: list[list[Slot]] = []
    """The questions of variants that were replaced, each at the points that it last had."""

    def common(self) -> "Release":
        """What is the same for every student, and stays so when one is added."""
        return replace(self, variants={}, names={}, dropped=[], formats=[])

    def priced(self, variant: Variant) -> Variant:
        """The variant at this release's points."""
        if (own := variant.slots) == self.slots:
            return variant
        for former in self.former:
            own = repriced(own, former) if identities(former) == identities(own) else own
        slots = repriced(own, self.slots)
        questions = [replace(q, slot=s) for q, s in zip(variant.questions, slots, strict=True)]
        return replace(variant, questions=questions)
