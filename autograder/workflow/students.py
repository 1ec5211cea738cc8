"""Which student an instructor means."""

from autograder.errors import InputError, unknown
from autograder.lms.directory import Directory
from autograder.lms.roster import normal_id
from autograder.question import Release
from autograder.workflow.course import Assignment


def student_id(assignment: Assignment, release: Release, text: str) -> str:
    """By id, which needs no roster, or by an alias or an e-mail address."""
    if normal_id(text) in release.variants:
        return normal_id(text)
    has_roster = (assignment.course.root / "roster.csv").exists()
    student = has_roster and Directory(assignment.course.roster()).find(text)
    if not student or student.id not in release.variants:
        raise InputError(f"{assignment.name}: {unknown('student', text, release.variants)}")
    return student.id


def select(assignment: Assignment, release: Release, student: str | None) -> dict[str, str]:
    """The variant codes of one student, or of all."""
    if student is None:
        return release.variants
    return {(who := student_id(assignment, release, student)): release.variants[who]}
