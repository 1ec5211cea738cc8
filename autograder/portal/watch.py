"""Marking in the background, so that marks appear when they are due without anyone asking."""

import time
from concurrent.futures import wait
from contextlib import suppress
from datetime import UTC, datetime

from autograder.errors import InputError
from autograder.portal.site import Site
from autograder.workflow.course.folder import Assignment

_SECONDS_BETWEEN_LOOKS = 2


def watch(site: Site) -> None:
    """It begins with all that have work, so that staff pages are quick from the start."""
    for assignment in site.assignments():
        if assignment.has_work:
            wait([site.keeper(assignment).update()])
    while True:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        for assignment in site.assignments():
            with suppress(InputError, OSError):  # Staff pages show what is broken.
                _mark_if_due(site, assignment)


def _mark_if_due(site: Site, assignment: Assignment) -> None:
    keeper = site.keeper(assignment)
    has_changed = assignment.has_work and keeper.is_worth_updating
    if has_changed and site.state(assignment).decisions.keys_are_out(datetime.now(UTC)):
        wait([keeper.update()])
