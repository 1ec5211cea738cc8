"""The workflow's messages name commands and options. A page shows what does the same there."""

import os
import re

from markupsafe import Markup, escape

from autograder.portal.visit import url
from autograder.workflow.course.folder import CourseFolder

FIELDS = {
    "--into": "Grade export",
    "--column": "Column",
    "--out-of": "Out of",
    "--missing-as-zero": "Give 0 for missing work",
    "--variants": "Variants in each pool",
}
"""The label of the field that stands for each option."""

_PAGES = {
    "generate": ("Generate", "handouts"),
    "regenerate": ("Generate", "handouts"),
    "--replace": ("Replace the variants", "handouts"),
    "--format html": ("Generate, with Web pages,", "handouts"),
    "--format latex": ("Generate, with LaTeX,", "handouts"),
    "grade": ("Upload", "upload"),
    "assign": ("Which file counts", "files"),
    "settle": ("Which file counts", "files"),
    "amend": ("Amend", "amend"),
    "release": ("Release", "release"),
    "withdraw": ("Release", "release"),
    "--to feedback": ("Feedback", "exports#feedback"),
    "--to pickup": ("Pickup site", "exports#pickup"),
}
_MENTION = re.compile(
    r"`(?:autograder )?(?P<command>[a-z]+)[^`]*`(?: or `(?:\.\.\. |--)[^`]*`)?"
    r"|(?<![\w-])(?P<option>--(?:to|format) \w+|--[a-z-]+)(?: FILE\b| N\b| --with-feedback)?"
)


def for_the_page(text: str, course: CourseFolder, assignment: str) -> Markup:
    """What no page can do stays as it is. Paths lose the part that leads to the course."""
    root = re.escape(f"{course.root}{os.sep}")
    text = re.sub(rf"{root}(?:portal.jobs.\w+.(?:outputs|uploads.\w+).)?", "", text)
    pieces, end = [], 0
    for mention in _MENTION.finditer(text):
        pieces += [escape(text[end : mention.start()]), _counterpart(mention, assignment)]
        end = mention.end()
    return Markup("").join([*pieces, escape(text[end:])])


def _counterpart(mention: re.Match[str], assignment: str) -> Markup:
    name = mention["command"] or mention["option"]
    if name in FIELDS:
        return escape(f"“{FIELDS[name]}”")
    if name in _PAGES and assignment:
        label, page = _PAGES[name]
        return Markup('<a href="{}/{}">{}</a>').format(url("staff", assignment), page, label)
    return escape(mention[0])
