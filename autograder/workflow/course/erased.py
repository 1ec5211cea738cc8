"""The ids of erased students, as hashes, so that nobody else gets their links and variants."""

from hashlib import sha256
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.files import write_atomically
from autograder.lms.identity import name_words
from autograder.lms.roster import Student
from autograder.question import FORMAT
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.people import possible_ids
from autograder.workflow.course.stored import encode, load


class ErasedIds(Struct):
    format: Literal[2]
    ids: dict[str, str]
    """For the hash of each, a hash of it with the name. The same person may come back."""

    def closed_to(self, row: Student, taken: set[str]) -> set[str]:
        """Those of `s04`, `s04+2` and so on that were somebody else's, up to one that is free."""
        closed = set[str]()
        for id_ in possible_ids(row.id.casefold()):
            if self.ids.get(_hashed(id_)) not in (None, _hashed(id_, row.name)):
                closed.add(id_)
            elif id_ not in taken:
                break
        return closed


def _hashed(id_: str, name: str = "") -> str:
    return sha256(" ".join([id_.casefold(), *sorted(name_words(name))]).encode()).hexdigest()[:16]


def _file(course: CourseFolder) -> Path:
    return course.register.with_name("erased.json")


def load_erased(course: CourseFolder) -> ErasedIds:
    remedy = "Restore it from your backup, or delete it if no erased student's id is used again."
    return (
        load(_file(course), ErasedIds, remedy) if _file(course).exists() else ErasedIds(FORMAT, {})
    )


def note_erased(course: CourseFolder, student: Student) -> None:
    erased = load_erased(course)
    erased.ids[_hashed(student.id)] = _hashed(student.id, student.name)
    write_atomically(_file(course), encode(erased) + b"\n")
