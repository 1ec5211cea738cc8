"""The staff's pages."""

from autograder.portal.staff import (
    amending,
    builder,
    classes,
    course_settings,
    exports,
    files,
    handouts,
    home,
    jobs,
    people,
    questions,
    releasing,
    review,
    review_item,
    roster,
    steps,
    student,
    uploading,
)

_MODULES = (
    home,
    classes,
    student,
    amending,
    releasing,
    steps,
    files,
    review,
    review_item,
    handouts,
    uploading,
    exports,
    jobs,
    builder,
    questions,
    course_settings,
    people,
    roster,
)
PAGES = [page for module in _MODULES for page in module.PAGES]
