"""The staff's pages."""

from autograder.portal.staff import (
    amending,
    builder,
    classes,
    exports,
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
    uploading,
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
    uploading,
    exports,
    jobs,
    builder,
    people,
    roster,
)
PAGES = [page for module in _MODULES for page in module.PAGES]
