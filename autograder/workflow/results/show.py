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
from autograder.workflow.decisions.log import Amend, Decision, in_force, of_type, read_log
from autograder.workflow.results.marked_with import MarkedWith, load_marked_with
from autograder.workflow.results.saved import load_result
from autograder.workflow.results.students import select, student_id
from autograder.workflow.results.variants import later_variants, variant_to_mark


class Shown(NamedTuple):
    variant: Variant
    result: Result | None


def show(
    assignment: Assignment, *, student: str | None = None, question: str | None = None
) -> Iterator[Shown]:
    """Each student's current variant or, if they handed in an earlier one, that.

    With versions it is each of those or, for one student, the one that they sat.
    """
    yield from view(assignment).shown(student, question)


class View(NamedTuple):
    """An assignment whose saved results are up to date, for commands that only read."""

    assignment: Assignment
    """In a scratch copy, if the course is read-only and had to be marked again."""
    record: Record
    settings: Settings
    log: list[Decision]
    names: QuestionNames

    def shown(self, student: str | None, question: str | None) -> Iterator[Shown]:
        assignment, record, settings, log, names = self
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
            yield Shown(variant, result)
        if wanted and not is_found:
            raise names.not_in_variant(wanted, student or "any student")


def view(assignment: Assignment) -> View:
    """It marks again only if the saved results are from before an edit or a decision."""
    check_term(assignment.course)
    record, log = load_record(assignment), read_log(assignment.log)
    settings = apply_settings(assignment, record, for_marking=False)
    if not (marked_with := load_marked_with(assignment)):
        names = QuestionNames.of(revision.slots for revision in reversed(record.revisions))
        return View(assignment, record, settings, log, names)
    now = MarkedWith.of(record, settings, Schedule.of(assignment.course, settings), log)
    if marked_with.has_rules_of(now) or not assignment.course.roster_file.exists():
        return View(assignment, record, settings, log, marked_with.names)
    from autograder.workflow.results.grade import mark_class
    from autograder.workflow.results.state import opened

    with opened(assignment.writable()) as state:
        mark_class(state)
        return View(state.assignment, record, settings, log, state.names)
