"""A student's questions and keys, with the marks once there are any."""

from collections.abc import Iterator
from typing import NamedTuple

from autograder.grading.marks import Result
from autograder.question import Variant
from autograder.workflow.course import Assignment
from autograder.workflow.plan import with_current_points
from autograder.workflow.record import load_variant, select
from autograder.workflow.results import load_grades


class Shown(NamedTuple):
    variant: Variant
    result: Result | None


def show(assignment: Assignment, *, student: str | None = None) -> Iterator[Shown]:
    """Each student's current variant or, if they handed in an earlier one, that."""
    release, grades = with_current_points(assignment), load_grades(assignment)
    results = {result.student: result for result in grades.students} if grades else {}
    for owner, current in select(release, student).items():
        result = results.get(owner)
        code = result.variant if result and result.marks else current
        yield Shown(release.priced(load_variant(assignment, code)), result)
