"""A student's questions and keys, with the marks once there are any."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from autograder.grading.marks import Result
from autograder.question import Variant
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.plan import with_current_points
from autograder.workflow.folder.record import load_variant
from autograder.workflow.folder.students import select, student_id
from autograder.workflow.marking.results import load_result


class Shown(NamedTuple):
    variant: Variant
    result: Result | None


def show(
    assignment: Assignment, *, student: str | None = None, question: str | None = None
) -> Iterator[Shown]:
    """Each student's current variant or, if they handed in an earlier one, that.

    With versions it is each of those or, for one student, the one that they sat.
    """
    release = with_current_points(assignment)
    for owner, current in select(assignment, release, student).items():
        who = student_id(assignment, release, student) if student else owner
        result = load_result(assignment, who) if student or not release.has_versions else None
        code = result.variant if result and result.marks else current
        variant = release.priced(load_variant(assignment, code))
        if result and variant.is_version:
            result.note = f"Version {variant.student}. {result.note}".strip()
            variant = replace(variant, student=who)
        if question:
            variant = replace(variant, questions=[variant.find(question)[0]])
        yield Shown(variant, result)
