"""Everyone who has been in the course, each under an id that never changes."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Literal

from msgspec import Struct

from autograder.files import write_atomically
from autograder.lms.identity import Key
from autograder.lms.roster import Student
from autograder.question import FORMAT
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.stored import encode, load


class Person(Struct, frozen=True, gc=False, omit_defaults=True):
    id: str
    """The course's own, which is the first that the roster gave them."""
    roster_id: str
    """The one that the roster last gave them. Empty once it has gone to someone else."""
    name: str = ""
    email: str = ""
    aliases: tuple[Key, ...] = ()
    former_ids: tuple[str, ...] = ()
    """Others that the roster has given them."""
    has_left: bool = False
    merged_ids: tuple[str, ...] = ()
    """Those under which they were taken for a newcomer, and may have variants and decisions."""
    former_names: tuple[str, ...] = ()

    @property
    def has_anothers_id(self) -> bool:
        """Whether the roster's id for them was someone else's first, who may have been erased."""
        return self.id.rpartition("+")[0].casefold() == self.roster_id.casefold() != ""

    @property
    def student(self) -> Student:
        """What files and grade sheets are matched against."""
        if self.roster_id in ("", self.id):
            return Student(self.id, self.name, self.email, self.aliases)
        return Student(self.id, self.name, self.email, (*self.aliases, ("id", self.roster_id)))


class _Register(Struct):
    format: Literal[2]
    students: list[Person]


def possible_ids(roster_id: str) -> Iterator[str]:
    """A newcomer gets the first that is free of `s04`, `s04+2`, `s04+3` and so on."""
    return (roster_id if number == 1 else f"{roster_id}+{number}" for number in count(1))


def load_people(course: CourseFolder) -> list[Person]:
    remedy = "Restore it from your backup, or delete it if no student's id has changed."
    return load(course.register, _Register, remedy).students if course.register.exists() else []


def has_moved(course: CourseFolder, id_: str) -> bool:
    """Whether the roster has given the id to another than the person whose own it is."""
    content, text = course.register.read_bytes() if course.register.exists() else b"", encode(id_)
    listed = b'"roster_id":%b' % text
    return listed in content and b'"id":%b,%b' % (text, listed) not in content


def save_people(course: CourseFolder, people: Iterable[Person]) -> None:
    rows = b",\n  ".join(map(encode, sorted(people, key=lambda person: person.id)))
    write_atomically(course.register, b'{"format": %d, "students": [\n  %b\n]}\n' % (FORMAT, rows))
