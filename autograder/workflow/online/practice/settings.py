"""The instructor's choice about practice, in course.toml."""

import tomlkit

from autograder.files import write_atomically
from autograder.workflow.course.folder import CourseFolder

_SECONDS_FOR_THE_LOCK = 8


def allow_own_material(course: CourseFolder, is_allowed: bool) -> None:
    """The file keeps its comments and its layout."""
    with course.lock(_SECONDS_FOR_THE_LOCK):
        if course.settings().practice.own_material == is_allowed:
            return
        path = (course.root / "course.toml").resolve()
        document = tomlkit.parse(path.read_bytes().decode("utf-8-sig"))
        # Keys may be typed in any case, and with hyphens.
        heading = next((key for key in document if key.lower() == "practice"), "practice")
        table = document.setdefault(heading, tomlkit.table())
        table[next(iter(table), "own_material")] = is_allowed
        write_atomically(path, tomlkit.dumps(document))
