"""A student's questions and keys, with the marks once there are any."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from autograder.grading.marks import Result
from autograder.question import Variant
from autograder.workflow.course import Assignment
from autograder.workflow.plan import with_current_points
from autograder.workflow.record import load_variant
from autograder.workflow.results import load_result
from autograder.workflow.students import select


class Shown(NamedTuple):
    variant: Variant
    result: Result | None


def show(
    assignment: Assignment, *, student: str | None = None, question: str | None = None
) -> Iterator[Shown]:
    """Each student's current variant or, if they handed in an earlier one, that."""
    release = with_current_points(assignment)
    for owner, current in select(assignment, release, student).items():
        result = load_result(assignment, owner)
        code = result.variant if result and result.marks else current
        variant = release.priced(load_variant(assignment, code))
        if question:
            variant = replace(variant, questions=[variant.find(question)[0]])
        yield Shown(variant, result)
