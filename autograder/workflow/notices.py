"""What the user has to be told, whichever command finds it."""

from fractions import Fraction
from typing import Literal, NamedTuple


class Score(NamedTuple):
    student: str
    status: str
    score: Fraction
    max: Fraction


class Change(NamedTuple):
    before: Score
    after: Score


Cause = Literal["edit", "log", "files", "times", "upgrade"]


class DecisionsLost(NamedTuple):
    assignment: str
    ids: list[str]


class ResultsChanged(NamedTuple):
    """By something that the command at hand was not asked to do."""

    assignment: str
    cause: Cause
    changes: list[Change]


class Unplaced(NamedTuple):
    """A decision about a student whom the course does not know."""

    assignment: str
    decision: str
    author: str
    reason: str


class Unrecognised(NamedTuple):
    """Questions have left an assignment file, which has tables without an id in their place."""

    assignment: str
    missing: list[str]


class Converted(NamedTuple):
    """An assignment was brought to the present format."""

    assignment: str
    kept_marks: int
    """How many decisions were added so that marks stay as they were given."""


Notice = ResultsChanged | DecisionsLost | Unplaced | Unrecognised | Converted
