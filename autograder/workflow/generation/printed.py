"""The files that `generate` has written, and which of them hold keys."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from autograder.workflow.course.folder import Assignment


class FileKind(NamedTuple):
    label: str
    place: Callable[[Assignment, str, str], Path]
    suffix: str
    holds_keys: bool = False

    def path(self, assignment: Assignment, owner: str) -> Path:
        return self.place(assignment, owner, self.suffix)


KINDS = {
    "notebook": FileKind("Notebook", Assignment.handout, ".ipynb"),
    "pdf": FileKind("PDF", Assignment.handout, ".pdf"),
    "html": FileKind("Web page", Assignment.handout, ".html"),
    "latex": FileKind("LaTeX", Assignment.handout, ".tex"),
    "large-pdf": FileKind("Large print", Assignment.large_print, ".pdf"),
    "large-latex": FileKind("Large print in LaTeX", Assignment.large_print, ".tex"),
    "marking-pdf": FileKind("Markers' key", Assignment.markers_key, ".pdf", True),
    "marking-latex": FileKind("Markers' key in LaTeX", Assignment.markers_key, ".tex", True),
    "key-pdf": FileKind("Solutions", Assignment.key, ".pdf", True),
    "key-html": FileKind("Solutions as a web page", Assignment.key, ".html", True),
    "key-latex": FileKind("Solutions in LaTeX", Assignment.key, ".tex", True),
}


def files_of(assignment: Assignment, owner: str) -> list[tuple[FileKind, Path]]:
    """Those that a student or a version has."""
    paths = [(kind, kind.path(assignment, owner)) for kind in KINDS.values()]
    return [(kind, path) for kind, path in paths if path.is_file()]


def kind_of(assignment: Assignment, name: str) -> FileKind:
    return next(kind for kind in KINDS.values() if kind.path(assignment, "x").name == name)


def print_files(assignment: Assignment) -> list[Path]:
    """What goes to the print shop."""
    found = assignment.folder("handouts").glob("*.pdf")
    ours = [p for p in found if p.name.startswith(f"{assignment.name}-print") and p.is_file()]
    return sorted(ours, key=_number)


def answer_sheet(assignment: Assignment, suffix: str) -> Path | None:
    """The newest. Those from before a renaming still bear the old name."""
    sheets = assignment.folder("sheets").glob(f"*-answers*{suffix}")
    ours = [path for path in sheets if re.search(r"-answers(-\d+)?$", path.stem)]
    own_name = f"{assignment.name}-answers"
    return max(ours, key=lambda path: (path.stem.startswith(own_name), _number(path)), default=None)


def _number(path: Path) -> int:
    last = path.stem.rpartition("-")[2]
    return int(last) if last.isdecimal() else 1
