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
    releasing,
    review,
    review_item,
    roster,
    student,
)

_MODULES = (
    home,
    classes,
    student,
    amending,
    releasing,
    files,
    review,
    review_item,
    handouts,
    jobs,
    builder,
    people,
    roster,
)
PAGES = [page for module in _MODULES for page in module.PAGES]
