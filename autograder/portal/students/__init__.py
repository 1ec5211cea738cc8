"""A student's pages. No address names a student: it is always the one who has signed in."""

from autograder.portal.students import form, overview, receipts
from autograder.portal.students.overview import LARGEST_UPLOAD

__all__ = ["LARGEST_UPLOAD", "PAGES"]

PAGES = [*overview.PAGES, *form.PAGES, *receipts.PAGES]
