"""Which student an instructor means."""

from autograder.errors import InputError, unknown
from autograder.lms.directory import Directory
from autograder.lms.roster import normal_id
from autograder.question import Release
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.record import load_owner
from autograder.workflow.marking.results import load_result


def student_id(assignment: Assignment, release: Release, text: str) -> str:
    """By id, which needs no roster, or by an alias or an e-mail address.

    With versions, a letter that is no student's id stands for its version.
    """
    if normal_id(text) in release.variants:
        return normal_id(text)
    has_roster = (assignment.course.root / "roster.csv").exists()
    roster = assignment.course.roster() if has_roster else []
    student = Directory(roster).find(text)
    if release.has_versions:
        if student or (letter := text.strip().upper()) in release.variants:
            return student.id if student else letter
        known = [*release.variants, *[student.id for student in roster]]
        raise InputError(f"{assignment.name}: {unknown('student or version', text, known)}")
    if student and student.id not in release.variants:
        raise no_variant(assignment, student.id)
    if not student:
        raise InputError(f"{assignment.name}: {unknown('student', text, release.variants)}")
    return student.id


def select(assignment: Assignment, release: Release, student: str | None) -> dict[str, str]:
    """The variant codes of one student, or of all. With versions, they are under their letters."""
    if student is None:
        return release.variants
    if (who := student_id(assignment, release, student)) in release.variants:
        return {who: release.variants[who]}
    result = load_result(assignment, who)
    if not (result and result.variant):
        raise no_version(assignment, who, result.note if result else "")
    return {load_owner(assignment, result.variant): result.variant}


def no_variant(assignment: Assignment, student: str) -> InputError:
    return InputError(
        f"{student} has no variant yet. Run `autograder generate {assignment.name}` first."
    )


def no_version(assignment: Assignment, student: str, doubt: str) -> InputError:
    remedy = f"Enter its code in the answer sheet, and run `autograder grade {assignment.name}`."
    return InputError(f"It is not known which version {student} sat. {doubt or remedy}")
