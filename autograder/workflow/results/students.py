"""Which student an instructor means, for commands that need no roster if they are given an id."""

from autograder.errors import InputError, unknown
from autograder.lms.roster import normal_id
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.people import has_moved
from autograder.workflow.course.record import Record, load_header, variant_path
from autograder.workflow.course.roster import Roster
from autograder.workflow.results.saved import load_result


def student_id(assignment: Assignment, record: Record, text: str) -> str:
    """By id, alias or e-mail address. A letter that is no student's id stands for its version."""
    course, typed = assignment.course, normal_id(text)
    if typed in record.variants and not has_moved(course, typed):
        return typed
    roster = Roster(course) if course.roster_file.exists() else None
    student = roster.find(text) if roster else None
    if record.revision.has_versions:
        if student or (letter := text.strip().upper()) in record.variants:
            return student.id if student else letter
        known = [*record.variants, *[s.id for s in (roster.students if roster else ())]]
        raise InputError(f"{assignment.name}: {unknown('student or version', text, known)}")
    if student and student.id not in record.variants:
        raise no_variant(assignment, student.id)
    if not (student or typed in record.variants):
        raise InputError(f"{assignment.name}: {unknown('student', text, record.variants)}")
    return student.id if student else typed


def select(assignment: Assignment, record: Record, student: str | None) -> dict[str, str]:
    """The variant codes of one student, or of all. With versions, they are under their letters."""
    if student is None:
        return record.variants
    if (who := student_id(assignment, record, student)) in record.variants:
        return {who: record.variants[who]}
    result = load_result(assignment, who)
    if not (result and result.variant):
        raise no_version(assignment, who, result.note if result else "")
    return {load_header(variant_path(assignment, result.variant)).student: result.variant}


def no_variant(assignment: Assignment, student: str) -> InputError:
    return InputError(
        f"{student} has no variant yet. Run `autograder generate {assignment.name}` first."
    )


def no_version(assignment: Assignment, student: str, doubt: str) -> InputError:
    remedy = f"Enter its code in the answer sheet, and run `autograder grade {assignment.name}`."
    return InputError(f"It is not known which version {student} sat. {doubt or remedy}")
