"""Making sure of the saved marks before a student is shown them."""

import logging
from datetime import UTC, datetime
from threading import Lock

from autograder.errors import InputError
from autograder.workflow.export.feedback import record_release
from autograder.workflow.folder.cache import stamp
from autograder.workflow.folder.record import release_path
from autograder.workflow.marking.grade import mark_class, opened
from autograder.workflow.marking.standing import Standing
from autograder.workflow.parallel.workers import ONE_PROCESS

_marking = Lock()


def ready_to_show(standing: Standing) -> bool:
    """Record that keys are out, and mark again if points, dates or decisions have changed since.

    Only one caller waits for that. The others, and all while a file is broken, are told no.
    """
    assignment = standing.assignment
    course_file = assignment.course.root / "course.toml"
    inputs = (course_file, assignment.file, release_path(assignment), assignment.log)
    _, graded = stamp(assignment.folder("results") / "grades.csv")
    if standing.calendar.release and all(stamp(path)[1] <= graded for path in inputs):
        return True
    if not _marking.acquire(blocking=False):
        return False
    try:
        with opened(assignment, ONE_PROCESS) as current:
            if not current.calendar.keys_are_out(datetime.now(UTC)):
                return False
            record_release(current)
            mark_class(current, ONE_PROCESS)
    except InputError as error:
        logging.getLogger("autograder").error("%s", error)
        return False
    finally:
        _marking.release()
    return True
