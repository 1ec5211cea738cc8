"""Marking in the background, so that marks appear when they are due without anyone asking."""

import time
from concurrent.futures import wait
from contextlib import suppress
from datetime import UTC, datetime

from autograder.errors import InputError
from autograder.portal.site import Site

_SECONDS_BETWEEN_LOOKS = 2


def watch(site: Site) -> None:
    """It begins with all that have work, so that staff pages are quick from the start."""
    for assignment in site.assignments():
        if assignment.has_work:
            wait([site.keeper(assignment).update()])
    while True:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        for assignment in site.assignments():
            # The keeper logs what is broken, and staff pages show it.
            with suppress(InputError, OSError):
                keeper, now = site.keeper(assignment), datetime.now(UTC)
                has_changed = assignment.has_work and keeper.is_worth_updating
                if has_changed and site.state(assignment).decisions.keys_are_out(now):
                    wait([keeper.update()])
