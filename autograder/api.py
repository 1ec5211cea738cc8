"""The steps of the command line, for Python programs."""

from autograder.authoring.kind import Kind
from autograder.errors import InputError
from autograder.grading.marks import Mark, Result
from autograder.question import Question, Variant
from autograder.workflow.audit import Report, audit, audit_kind
from autograder.workflow.check import Checked, check
from autograder.workflow.course import Assignment, Course
from autograder.workflow.generate import Written, generate, regenerate, verify
from autograder.workflow.grade import grade
from autograder.workflow.results import Grades
from autograder.workflow.sample import all_kinds, sample
from autograder.workflow.show import Shown, show
from autograder.workflow.solve import Separation, solve
from autograder.workflow.workers import Workers

__all__ = [
    "Assignment",
    "Checked",
    "Course",
    "Grades",
    "InputError",
    "Kind",
    "Mark",
    "Question",
    "Report",
    "Result",
    "Separation",
    "Shown",
    "Variant",
    "Workers",
    "Written",
    "all_kinds",
    "audit",
    "audit_kind",
    "check",
    "generate",
    "grade",
    "regenerate",
    "sample",
    "show",
    "solve",
    "verify",
]
