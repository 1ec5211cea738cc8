"""The steps of the command line, for Python programs."""

from autograder.authoring.kind import Kind
from autograder.errors import InputError
from autograder.grading.marks import Mark, Result
from autograder.question import Question, Variant
from autograder.workflow.audit import Report, audit, audit_kind
from autograder.workflow.check import Checked, check
from autograder.workflow.course import Assignment, Course
from autograder.workflow.decisions.history import history
from autograder.workflow.decisions.staff import Decided, Staff
from autograder.workflow.erase import erase
from autograder.workflow.export import Exported, Request, export
from autograder.workflow.generate import Written, generate, regenerate, verify
from autograder.workflow.grade import grade, update
from autograder.workflow.report import ClassReport, report, report_json, report_page
from autograder.workflow.report.gradebook import Gradebook, gradebook
from autograder.workflow.reprint import Reprinted, reprint
from autograder.workflow.results import Grades, Summary
from autograder.workflow.sample import all_kinds, sample
from autograder.workflow.show import Shown, show
from autograder.workflow.solve import Separation, solve
from autograder.workflow.workers import Workers

__all__ = [
    "Assignment",
    "Checked",
    "ClassReport",
    "Course",
    "Decided",
    "Exported",
    "Gradebook",
    "Grades",
    "InputError",
    "Kind",
    "Mark",
    "Question",
    "Report",
    "Reprinted",
    "Request",
    "Result",
    "Separation",
    "Shown",
    "Staff",
    "Summary",
    "Variant",
    "Workers",
    "Written",
    "all_kinds",
    "audit",
    "audit_kind",
    "check",
    "erase",
    "export",
    "generate",
    "grade",
    "gradebook",
    "history",
    "regenerate",
    "report",
    "report_json",
    "report_page",
    "reprint",
    "sample",
    "show",
    "solve",
    "update",
    "verify",
]
