"""The line under each answer, such as `show_answer("q3a", q3a, "probability")`.

It names the part's type for `check`, and what it printed is the part's saved output.
"""

import re
from collections.abc import Iterator

from autograder.grading.cells import Cell

PART = r"q\d{1,4}[a-z]?"
MENTION = re.compile(r"[qQ]\d")
ECHO = re.compile(
    rf"""^show_answer\(\s*["']({PART})["'],\s*\1,\s*["']([\w /]+)["']"""
    r"(?:,\s*(\[[^\]]{0,5000}\]))?,?\s*\)(?: *#.*)?$",
    re.MULTILINE,
)

_ECHOED = re.compile(rf"^({PART}): (?!not answered yet$)(.+)$", re.MULTILINE)
_SHOWN_LAST = re.compile(rf"(?:({PART})|print\(({PART})\))(?: *# autograder:\S+)?")


def is_own_cell(source: str, part: str) -> bool:
    return f'show_answer("{part}"' in source


def saved_values(cell: Cell) -> Iterator[tuple[str, str]]:
    """Each part that the cell's saved output shows, with the text of its value."""
    printed, value = cell.saved_output()
    if not (printed or value):
        return
    yield from _ECHOED.findall(printed)
    if shown := _SHOWN_LAST.fullmatch(cell.source.rstrip().rpartition("\n")[2]):
        yield shown[1] or shown[2], value if shown[1] else printed.rstrip().rpartition("\n")[2]
