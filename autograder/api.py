"""The steps of the command line, for Python programs."""

from autograder.authoring.kind import Kind
from autograder.errors import InputError
from autograder.grading.marks import Mark, Result
from autograder.question import Question, Variant
from autograder.workflow.audit import Report, audit, audit_kind
from autograder.workflow.course.folder import Assignment
from autograder.workflow.erase import erase
from autograder.workflow.export import Exported, Request, export
from autograder.workflow.generation.generate import Written, generate, regenerate
from autograder.workflow.generation.reprint import Reprinted, reprint
from autograder.workflow.generation.sample import all_kinds, sample
from autograder.workflow.generation.verify import verify
from autograder.workflow.marking.check import Checked, check
from autograder.workflow.opening import Course
from autograder.workflow.parallel.workers import Workers
from autograder.workflow.report import ClassReport, report, report_json, report_page
from autograder.workflow.report.gradebook import Gradebook, gradebook
from autograder.workflow.results.grade import grade, update
from autograder.workflow.results.saved import Grades, Summary
from autograder.workflow.results.show import Shown, show
from autograder.workflow.solve import Separation, solve
from autograder.workflow.staff.decide import Decided, Staff
from autograder.workflow.staff.history import history
from autograder.workflow.staff.papers import StaffReading
from autograder.workflow.term.enrolment import Enrolment, settle_roster
from autograder.workflow.term.renaming import remove, rename
from autograder.workflow.term.status import Status, status

__all__ = [
    "Assignment",
    "Checked",
    "ClassReport",
    "Course",
    "Decided",
    "Enrolment",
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
    "StaffReading",
    "Status",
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
    "remove",
    "rename",
    "report",
    "report_json",
    "report_page",
    "reprint",
    "sample",
    "settle_roster",
    "show",
    "solve",
    "status",
    "update",
    "verify",
]
