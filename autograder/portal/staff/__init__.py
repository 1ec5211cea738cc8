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
    review_item,
    roster,
)

_MODULES = (
    home,
    classes,
    amending,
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
