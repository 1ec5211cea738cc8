"""To be written."""

from autograder.portal.routes import Page

PAGES: list[Page] = []
