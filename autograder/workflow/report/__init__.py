"""The class report: `gather` makes plain data of the results, and `render` shows it."""

from autograder.workflow.course.folder import Assignment
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers
from autograder.workflow.report.data import ClassReport
from autograder.workflow.report.gather import gather
from autograder.workflow.report.render import report_json, report_page
from autograder.workflow.results.grade import mark_class
from autograder.workflow.results.state import opened

__all__ = ["ClassReport", "report", "report_json", "report_page"]


def report(assignment: Assignment, *, workers: Workers = ONE_PROCESS) -> ClassReport:
    """Brings the results up to date first. The report itself changes no mark."""
    with opened(assignment.writable(), workers) as state:
        summary = mark_class(state)
        state.forget_files()
        return gather(state, summary, workers)
