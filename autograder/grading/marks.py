"""Marks, and a student's result."""

from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction
from string import ascii_lowercase
from typing import Literal

from msgspec import Struct

from autograder.exact import exact_sum

Status = Literal["graded", "missing", "excused", "review"]


class Mark(Struct, gc=False, omit_defaults=True):
    name: str
    status: Literal["correct", "partial", "wrong", "blank", "review"]
    points: Fraction
    score: Fraction = Fraction(0)
    typed: list[str] = []
    read: str | None = None
    """The answer as it was understood, in the form that a key has."""
    shown: str = ""
    """The same as a person would write it."""
    source: str | None = None
    """Where the value came from: typed, run or saved output."""
    remark: str = ""
    clue: str = ""
    """What can be told of a wrong answer that no named mistake explains."""
    exhibit: int | None = None
    mistakes: list[str] = []
    """The named mistakes that best explain the answer. More than one means a tie."""
    carried_forward: bool = False
    decided: Literal["", "overridden", "accepted", "credited", "dropped"] = ""
    """What staff did to it."""
    answer_digest: str = ""
    """Of all that the student gave for it, and for the parts that it follows from. Only a part that
    waits or is overridden has one.
    """

    def set_score(self, score: Fraction) -> None:
        self.score = score
        self.status = "correct" if score == self.points else "partial" if score else "wrong"

    @property
    def explanation(self) -> str:
        has_lost_marks = self.status in ("wrong", "partial")
        return f"{self.remark} {self.clue}".strip() if has_lost_marks else self.remark

    @property
    def question(self) -> str:
        return self.name.rstrip(ascii_lowercase)


class Result(Struct, gc=False):
    student: str
    status: Status
    variant: str
    score: Fraction
    max: Fraction
    marks: list[Mark]
    note: str = ""
    """For staff. It may name other students."""
    files: list[str] = []
    """All that is held for the student, as handed in; those that count come first."""
    handed_in: datetime | None = None
    """On the course's clocks, if the learning system says."""
    late: bool = False
    penalty: Fraction = Fraction(0)
    """For lateness. It has been taken off the score."""
    questions: list[str] = []
    """The permanent id of each question that was marked, in the order of the student's variant."""


def total(marks: Iterable[Mark]) -> Fraction:
    return exact_sum([mark.score for mark in marks])


def worth(marks: Iterable[Mark]) -> Fraction:
    return exact_sum([mark.points for mark in marks])
