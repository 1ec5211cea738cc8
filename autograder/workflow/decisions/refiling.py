"""Moving decisions to the log of their assignment.

A colleague who has not yet pulled a renaming logs their decisions under the old name, which may
since have gone to another assignment.
"""

from autograder.workflow.course.draws import drawn_as
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.decisions import log


def misfiled(course: CourseFolder) -> list[tuple[Assignment, Assignment, log.Decision]]:
    """Each with the assignment whose log has it, and the one that it is about."""
    assignments = course.assignments(with_removed=True)
    by_first_name = {drawn_as(assignment): assignment for assignment in assignments}
    return [
        (holder, by_first_name[decision.assignment], decision)
        for holder in assignments
        for decision in log.read_log(holder.log)
        if by_first_name.get(decision.assignment, holder) != holder
        and decision.assignment != drawn_as(holder)
    ]


def refile(course: CourseFolder) -> None:
    with course.lock():
        for holder, owner, decision in misfiled(course):
            if all(decision.id != known.id for known in log.read_log(owner.log)):
                log.append(owner.log, [decision])
            log.remove(holder.log, [decision.id])
