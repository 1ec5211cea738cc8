"""The class report: `gather` makes plain data of the results, and `render` shows it."""

from autograder.workflow.folder.course import Assignment
from autograder.workflow.marking.grade import mark_class, opened
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.report.data import ClassReport
from autograder.workflow.report.gather import gather
from autograder.workflow.report.render import report_json, report_page

__all__ = ["ClassReport", "report", "report_json", "report_page"]


def report(assignment: Assignment, *, workers: Workers = ONE_PROCESS) -> ClassReport:
    """Brings the results up to date first. The report itself changes no mark."""
    with opened(assignment, workers) as standing:
        return gather(standing, mark_class(standing, workers), workers)
