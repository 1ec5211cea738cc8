"""What the portal had to tell, kept for the next command, as nobody may read the portal's log."""

import os
from pathlib import Path

from autograder.workflow.course.folder import CourseFolder


def unseen_file(course: CourseFolder) -> Path:
    return course.root / "portal" / "unseen.txt"


def keep_unseen(course: CourseFolder, lines: list[str]) -> None:
    unseen_file(course).parent.mkdir(exist_ok=True)
    with unseen_file(course).open("a", encoding="utf-8") as file:
        file.write("".join(f"{line}\n" for line in lines))


def take_unseen(course: CourseFolder) -> list[str]:
    if not os.access(path := unseen_file(course), os.W_OK):
        return []
    lines = path.read_text(encoding="utf-8").splitlines()
    path.unlink(missing_ok=True)
    return lines
