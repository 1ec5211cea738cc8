"""The steps of the command line, for Python programs."""

from autograder.authoring.kind import Kind
from autograder.errors import InputError
from autograder.grading.marks import Mark, Result
from autograder.question import Question, Variant
from autograder.workflow.audit import Report, audit, audit_kind
from autograder.workflow.decisions.history import history
from autograder.workflow.decisions.staff import Decided, Staff
from autograder.workflow.erase import erase
from autograder.workflow.export import Exported, Request, export
from autograder.workflow.folder.course import Assignment, Course
from autograder.workflow.marking.check import Checked, check
from autograder.workflow.marking.grade import grade, update
from autograder.workflow.marking.results import Grades, Summary
from autograder.workflow.marking.show import Shown, show
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.report import ClassReport, report, report_json, report_page
from autograder.workflow.report.gradebook import Gradebook, gradebook
from autograder.workflow.setting.generate import Written, generate, regenerate, verify
from autograder.workflow.setting.reprint import Reprinted, reprint
from autograder.workflow.setting.sample import all_kinds, sample
from autograder.workflow.solve import Separation, solve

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
