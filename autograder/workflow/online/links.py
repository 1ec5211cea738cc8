"""Personal links. Each is worked out from a secret of the portal's own, never from the seed."""

import hmac
import re
import secrets
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock
from msgspec import Struct

from autograder.errors import InputError, unknown
from autograder.files import write_privately
from autograder.formats import html
from autograder.lms.roster import Student
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.roster import Roster
from autograder.workflow.course.stored import load, readable
from autograder.workflow.results.saved import csv_text

Role = Literal["student", "assistant", "instructor"]
SIDES = ("student", "staff")
LOCAL_ADDRESS = "http://127.0.0.1:8000"
LONGEST_NAME = 100


class Person(NamedTuple):
    role: Role
    id: str
    name: str
    email: str
    token: str

    @property
    def is_staff(self) -> bool:
        return self.role != "student"

    @property
    def side(self) -> str:
        """One browser can be signed in on each side."""
        return "staff" if self.is_staff else "student"


class Keys(Struct):
    format: Literal[1]
    secret: str
    staff: dict[str, str] = {}
    """Each member's name, with a random text that goes into their link."""
    renewed: dict[str, str] = {}
    """The same for students whose first link was revoked."""
    address: str = LOCAL_ADDRESS
    assistants: list[str] = []
    """The members of staff who are not instructors."""

    def appoint(self, name: str, role: Role) -> None:
        """One who is on the staff already keeps their link."""
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise InputError(f"A name has 1 to {LONGEST_NAME} characters, on one line.")
        self.staff.setdefault(name, secrets.token_hex(8))
        self.assistants = [other for other in self.assistants if other != name]
        if role == "assistant":
            self.assistants.append(name)

    def dismiss(self, name: str) -> None:
        del self.staff[name]
        self.assistants = [other for other in self.assistants if other != name]

    def renew_staff(self, name: str) -> None:
        self.staff[name] = secrets.token_hex(8)

    def renew_student(self, id_: str) -> None:
        self.renewed[id_] = secrets.token_hex(8)

    def move(self, address: str) -> None:
        if not re.fullmatch(r"https?://[^/\s?#]+/?", address):
            raise InputError(
                f"{address!r} is not an address such as https://pgm.example.edu, with no path."
            )
        self.address = address

    def token(self, *parts: str) -> str:
        digest = hmac.digest(self.secret.encode(), "\n".join(parts).encode(), "sha256")
        # Mail programs leave a final dash or underscore out of a link.
        return urlsafe_b64encode(digest[:21]).decode().replace("-", "A").replace("_", "B")


def keys_path(course: CourseFolder) -> Path:
    return course.root / "portal" / "links.json"


def load_keys(course: CourseFolder) -> Keys:
    remedy = "Restore it from your backup, or delete it and send everyone new links."
    return load(keys_path(course), Keys, remedy)


@contextmanager
def changing_keys(course: CourseFolder) -> Iterator[Keys]:
    """They are saved if the block ends well. A course starts with one member of staff."""
    path = keys_path(course)
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.with_name(".lock")):
        first = Keys(1, secrets.token_hex(32), {"instructor": secrets.token_hex(8)})
        keys = load_keys(course) if path.exists() else first
        yield keys
        save_keys(course, keys)


def change_links(
    course: CourseFolder,
    *,
    staff: Iterable[str] = (),
    assistants: Iterable[str] = (),
    revoke: Iterable[str] = (),
    address: str = "",
) -> None:
    """`staff` are instructors. After `revoke`, a student has a new link, and staff have none."""
    with changing_keys(course) as keys:
        keys.move(address or keys.address)
        for name in revoke:
            if name in keys.staff:
                keys.dismiss(name)
            elif student := (roster := Roster(course)).find(name):
                keys.renew_student(student.id)
            else:
                known = [*keys.staff, *[student.id for student in roster.students]]
                raise InputError(unknown("person", name, known))
        for name in staff:
            keys.appoint(name.strip(), "instructor")
        for name in assistants:
            keys.appoint(name.strip(), "assistant")


def save_keys(course: CourseFolder, keys: Keys) -> None:
    write_privately(keys_path(course), readable(keys, levels=2) + b"\n")


def staff_members(course: CourseFolder) -> list[Person]:
    keys, members = load_keys(course), []
    for name, salt in keys.staff.items():
        role: Role = "assistant" if name in keys.assistants else "instructor"
        members.append(Person(role, name, name, "", keys.token("staff", name, salt)))
    return members


def with_links(course: CourseFolder, students: Iterable[Student]) -> list[Person]:
    keys = load_keys(course)
    return [
        Person("student", *s[:3], keys.token("student", s.id, keys.renewed.get(s.id, "")))
        for s in students
    ]


def link(address: str, person: Person) -> str:
    return f"{address.rstrip('/')}/in/{person.token}"


def links_csv(address: str, people: Iterable[Person]) -> bytes:
    rows = [[person.id, person.name, person.email, link(address, person)] for person in people]
    return csv_text([["id", "name", "email", "link"], *rows]).encode()


def write_links(course: CourseFolder, address: str = "") -> Path:
    """As CSV for a mail merge. The address is remembered."""
    students, folder = Roster(course).students, keys_path(course).parent
    change_links(course, address=address)
    address = load_keys(course).address
    write_privately(folder / "staff-links.csv", links_csv(address, staff_members(course)))
    write_privately(folder / "links.csv", links_csv(address, with_links(course, students)))
    return folder / "links.csv"


def write_way_in(course: CourseFolder, address: str) -> Path:
    """A page with the first links, to click on. Staff come in even if the roster is broken."""
    people, path = staff_members(course), keys_path(course).with_name("open.html")
    with suppress(InputError):
        people += with_links(course, Roster(course).students[:50])
    rows = [(person, link(address, person)) for person in people]
    page = html.page("portal/links.html", None, course=course.settings().title, rows=rows)
    write_privately(path, page.encode())
    return path
