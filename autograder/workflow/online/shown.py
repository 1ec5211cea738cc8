"""Making sure of the saved marks before a student is shown them."""

import logging
from datetime import UTC, datetime
from threading import Lock

from autograder.errors import InputError
from autograder.workflow.export.feedback import release_to
from autograder.workflow.results.grade import is_up_to_date, mark_class
from autograder.workflow.results.state import AssignmentState, opened

_SECONDS_FOR_THE_LOCK = 5
_marking = Lock()


def ready_to_show(state: AssignmentState, student: str) -> bool:
    """Record that keys are out, and mark again if points, dates or decisions have changed since.

    Only one caller waits for that. The others, and all while a file is broken or long work runs,
    are told no.
    """
    if state.decisions.release_to(student) and is_up_to_date(state):
        return True
    if not _marking.acquire(blocking=False):
        return False
    try:
        with opened(state.assignment, patience=_SECONDS_FOR_THE_LOCK) as current:
            if not current.decisions.keys_are_out(datetime.now(UTC), student):
                return False
            release_to(current, [student])
            mark_class(current)
    except InputError as error:
        logging.getLogger("autograder").error("%s", error)
        return False
    finally:
        _marking.release()
    return True
