"""The workflow's messages name commands and options. A page shows what does the same there."""

import os
import re
from urllib.parse import quote

from markupsafe import Markup, escape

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
    "generate": ("Generate", "/staff{}/handouts"),
    "regenerate": ("Generate", "/staff{}/handouts"),
    "--replace": ("Replace the variants", "/staff{}/handouts"),
    "--format html": ("Generate, with Web pages,", "/staff{}/handouts"),
    "--format latex": ("Generate, with LaTeX,", "/staff{}/handouts"),
    "grade": ("Upload", "/staff{}/upload"),
    "assign": ("Which file counts", "/staff{}/files"),
    "settle": ("Which file counts", "/staff{}/files"),
    "place": ("Scanned pages", "/staff{}/pages"),
    "enter": ("Papers", "/staff{}/papers"),
    "amend": ("Amend", "/staff{}/amend"),
    "release": ("Release", "/staff{}/release"),
    "withdraw": ("Withdraw, in the log of decisions", "/staff{}/log"),
    "rename": ("Rename, on the assignment's page Edit", "/course/assignments{}"),
    "remove": ("Remove, on the assignment's page Edit", "/course/assignments{}"),
    "roster": ("Check the roster", "/course/roster"),
    "--to feedback": ("Feedback", "/staff{}/exports#feedback"),
    "--to pickup": ("Pickup site", "/staff{}/exports#pickup"),
}
_MENTION = re.compile(
    r"`(?:autograder )?(?P<command>[a-z]+) ?(?P<subject>[^` ]*)[^`]*`(?: or `(?:\.\.\. |--)[^`]*`)?"
    r"|(?<=\n)(?:  autograder (?P<listed>[a-z]+) .*\n?)+"
    r"|(?<![\w-])(?P<option>--(?:to|format) \w+|--[a-z-]+)(?: FILE\b| N\b| --with-feedback)?"
)


def for_the_page(text: str, course: CourseFolder, assignment: str = "") -> Markup:
    """What no page can do stays as it is. Paths lose the part that leads to the course."""
    root = re.escape(f"{course.root}{os.sep}")
    text = re.sub(rf"{root}(?:portal.jobs.\w+.(?:outputs|uploads.\w+).)?", "", text)
    text = text.replace(str(course.root), "the course")
    pieces, end = [], 0
    for mention in _MENTION.finditer(text):
        pieces += [escape(text[end : mention.start()]), _counterpart(mention, course, assignment)]
        end = mention.end()
    return Markup("").join([*pieces, escape(text[end:])])


def _counterpart(mention: re.Match[str], course: CourseFolder, assignment: str) -> Markup:
    name = mention["command"] or mention["listed"] or mention["option"]
    if name in FIELDS:
        return escape(f"“{FIELDS[name]}”")
    if name not in _PAGES:
        return escape(mention[0])
    label, address = _PAGES[name]
    if not assignment and mention["subject"] in [own.name for own in course.assignments()]:
        assignment = mention["subject"]
    if not assignment and "{}" in address:
        address = "/staff"
    return Markup('<a href="{}">{}</a>').format(address.format(f"/{quote(assignment)}"), label)
