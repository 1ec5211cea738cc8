"""A TOML file of the course as a page has seen it, and saving over just that."""

import re
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from autograder.errors import InputError
from autograder.files import LARGEST_TEXT, write_atomically
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.online.marked import SECONDS_FOR_THE_LOCK


class ChangedError(InputError):
    def __init__(self, words: str = "") -> None:
        super().__init__(
            words
            or "The file has changed since this page was loaded, so nothing was saved. The page "
            "now shows the file as it is, with all that you typed. Look it over, and try again."
        )


def is_inside(course: CourseFolder, path: Path) -> bool:
    """Links are followed."""
    try:
        return path.resolve().is_relative_to(course.root.resolve())
    except (OSError, RuntimeError, ValueError):
        return False


def check_inside(course: CourseFolder, path: Path, name: str) -> None:
    if not is_inside(course, path):
        raise InputError(f"{name} is not inside the course's folder, so the portal cannot use it.")


def in_words(course: CourseFolder, error: InputError | str) -> str:
    """Its message for a page, which has no use for the server's paths."""
    message = str(error).replace(f"{course.root}/", "").replace(f"{course.root}\\", "")
    message = re.sub(r"assignments.\S+\.toml, \[\[question\]\] (\d+)", r"Question \1", message)
    return re.sub(r"^assignments.\S+\.toml(: )?", lambda m: "" if m[1] else "The file", message)


class EditedFile:
    """One that is missing counts as empty."""

    def __init__(self, course: CourseFolder, path: Path) -> None:
        check_inside(course, path, course.relative(path))
        self.course, self.path = course, path
        self._content = self._read()
        self.version = sha256(self._content).hexdigest()[:24]

    def _read(self) -> bytes:
        if not self.path.is_file():
            return b""
        if self.path.stat().st_size > LARGEST_TEXT:
            raise InputError(f"{self.path} is larger than the limit of 1 MB.")
        return self.path.read_bytes()

    @cached_property
    def text(self) -> str:
        return re.sub(r"\r\n?", "\n", self._content.decode("utf-8-sig", errors="replace"))

    def check_encoding(self) -> None:
        try:
            self._content.decode()
        except UnicodeDecodeError:
            raise InputError(f"{self.path} is not UTF-8 text. Correct each \ufffd in it.") from None

    def check_version(self, seen: str) -> None:
        if seen != self.version:
            raise ChangedError

    def save(self, text: str) -> None:
        """With the ends of lines and the byte order mark that it had."""
        text = text.replace("\n", "\r\n") if b"\r\n" in self._content else text
        content = text.encode("utf-8-sig" if self._content.startswith(b"\xef\xbb\xbf") else "utf-8")
        with self.course.lock(SECONDS_FOR_THE_LOCK):
            if self._read() != self._content:
                raise ChangedError
            write_atomically(self.path.resolve(), content)
