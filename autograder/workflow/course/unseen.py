"""What the portal had to tell, kept until an instructor has seen it there or runs a command."""

import os
from contextlib import suppress
from pathlib import Path

from autograder.workflow.course.folder import CourseFolder


def unseen_file(course: CourseFolder) -> Path:
    return course.root / "portal" / "unseen.txt"


def keep_unseen(course: CourseFolder, lines: list[str]) -> None:
    unseen_file(course).parent.mkdir(exist_ok=True)
    with unseen_file(course).open("a", encoding="utf-8") as file:
        file.write("".join(f"{line}\n" for line in lines))


def read_unseen(course: CourseFolder) -> list[str]:
    with suppress(FileNotFoundError):
        return unseen_file(course).read_text(encoding="utf-8").splitlines()
    return []


def take_unseen(course: CourseFolder) -> list[str]:
    if not os.access(path := unseen_file(course), os.W_OK):
        return []
    lines = read_unseen(course)
    path.unlink(missing_ok=True)
    return lines
