"""The staff's pages."""

from autograder.portal.staff import (
    amending,
    builder,
    classes,
    files,
    handouts,
    home,
    jobs,
    people,
    review,
    roster,
)

_MODULES = (home, classes, amending, files, review, handouts, jobs, builder, people, roster)
PAGES = [page for module in _MODULES for page in module.PAGES]
