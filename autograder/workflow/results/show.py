"""A student's questions and keys, with the marks once there are any."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from autograder.grading.marks import Result
from autograder.question import Variant
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.names import QuestionNames
from autograder.workflow.course.record import Record, VariantIndex, load_record
from autograder.workflow.course.schedule import Schedule
from autograder.workflow.course.settings import Settings, apply_settings
from autograder.workflow.course.term import check_term
from autograder.workflow.decisions.in_force import settled
from autograder.workflow.decisions.log import Amend, in_force, of_type, read_log
from autograder.workflow.results.saved import load_marked_with, load_result, rules_digests
from autograder.workflow.results.students import select, student_id
from autograder.workflow.results.variants import later_variants, variant_to_mark


class Shown(NamedTuple):
    variant: Variant
    result: Result | None
    names: QuestionNames


def show(
    assignment: Assignment, *, student: str | None = None, question: str | None = None
) -> Iterator[Shown]:
    """Each student's current variant or, if they handed in an earlier one, that.

    With versions it is each of those or, for one student, the one that they sat.
    """
    check_term(assignment.course)
    record, log = load_record(assignment), read_log(assignment.log)
    settings = apply_settings(assignment, record, keep=False)
    assignment, names = up_to_date(assignment, record, settings)
    scheme = settled(settings.scheme, of_type(in_force(log, {}), Amend))
    index, wanted = VariantIndex(assignment, record), question and names.read(question)
    is_found = False
    for owner, current in select(assignment, record, student).items():
        who = student_id(assignment, record, student) if student else owner
        has_result = student or not record.revision.has_versions
        result = load_result(assignment, who) if has_result else None
        code = result.variant if result and result.marks else current
        variant = variant_to_mark(assignment, scheme, code, later_variants(index, code))
        if result and variant.is_version:
            result.note = f"Version {variant.student}. {result.note}".strip()
            variant = replace(variant, student=who)
        if wanted:
            if not (found := wanted.find(variant)):
                continue
            variant, is_found = replace(variant, questions=[found[0]]), True
        yield Shown(variant, result, names)
    if wanted and not is_found:
        raise names.not_in_variant(wanted, student or "any student")


def up_to_date(
    assignment: Assignment, record: Record, settings: Settings
) -> tuple[Assignment, QuestionNames]:
    """Marks again if the saved results are from before an edit or a decision.

    Returns where the results are, which is a scratch copy if the course is read-only.
    """
    if not (marked_with := load_marked_with(assignment)):
        return assignment, QuestionNames.of(r.slots for r in reversed(record.revisions))
    schedule = Schedule.of(assignment.course, settings)
    _, rules = rules_digests(record, settings, schedule, read_log(assignment.log))
    if marked_with.rules == rules or not assignment.course.roster_file.exists():
        return assignment, marked_with.names
    from autograder.workflow.results.grade import mark_class
    from autograder.workflow.results.state import opened

    with opened(assignment.writable()) as state:
        mark_class(state)
        return state.assignment, state.names
