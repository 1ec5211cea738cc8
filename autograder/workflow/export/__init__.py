"""Files for a learning system or a web server: grades, feedback and the assignment itself."""

from importlib import import_module

from autograder.errors import InputError, unknown
from autograder.workflow.course.folder import Assignment
from autograder.workflow.export.request import GRADE_SYSTEMS, QUIZZES, Exported, Request
from autograder.workflow.parallel.workers import ONE_PROCESS, Workers

_MODULES = {
    **dict.fromkeys(GRADE_SYSTEMS, "grades"),
    "feedback": "feedback",
    **dict.fromkeys(QUIZZES, "quizzes"),
    "gradescope": "gradescope",
    "pickup": "pickup",
}


def export(assignment: Assignment, request: Request, *, workers: Workers = ONE_PROCESS) -> Exported:
    target = request.to.strip().lower().replace("_", "-")
    if target not in _MODULES:
        raise InputError(unknown("target", request.to, _MODULES))
    module = import_module(f"{__name__}.{_MODULES[target]}")
    request = request._replace(
        to=target, out=request.out or assignment.course.output(assignment.folder("exports"))
    )
    exported: Exported = module.export(assignment.writable(), request, workers)
    return exported


__all__ = ["Exported", "Request", "export"]
