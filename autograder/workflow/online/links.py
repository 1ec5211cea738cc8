"""Personal links. Each is worked out from a secret of the portal's own, never from the seed."""

import hmac
import re
import secrets
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock
from msgspec import Struct

from autograder.errors import InputError, unknown
from autograder.files import write_privately
from autograder.formats import html
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.roster import Roster
from autograder.workflow.course.stored import load, readable
from autograder.workflow.results.saved import csv_text

Role = Literal["student", "assistant", "instructor"]
SIDES = ("student", "staff")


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
    address: str = "http://127.0.0.1:8000"
    assistants: list[str] = []
    """The members of staff who are not instructors."""


def keys_path(course: CourseFolder) -> Path:
    return course.root / "portal" / "links.json"


def load_keys(course: CourseFolder) -> Keys:
    remedy = "Restore it from your backup, or delete it and send everyone new links."
    return load(keys_path(course), Keys, remedy)


def change_links(
    course: CourseFolder,
    *,
    staff: Iterable[str] = (),
    assistants: Iterable[str] = (),
    revoke: Iterable[str] = (),
    address: str = "",
) -> None:
    """`staff` are instructors. After `revoke`, a student has a new link, and staff have none."""
    path = keys_path(course)
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.with_name(".lock")):
        first = Keys(1, secrets.token_hex(32), {"instructor": secrets.token_hex(8)})
        keys = load_keys(course) if path.exists() else first
        keys.address = address or keys.address
        for name in revoke:
            if keys.staff.pop(name, None) is None:
                if not (student := (roster := Roster(course)).find(name)):
                    raise InputError(
                        unknown("person", name, [*keys.staff, *[s.id for s in roster.students]])
                    )
                keys.renewed[student.id] = secrets.token_hex(8)
        instructing, assisting = ([name.strip() for name in own] for own in (staff, assistants))
        for name in (*instructing, *assisting):
            keys.staff.setdefault(name, secrets.token_hex(8))
        are_assistants = {*keys.assistants, *assisting}.difference(instructing)
        keys.assistants = [name for name in keys.staff if name in are_assistants]
        save_keys(course, keys)


def save_keys(course: CourseFolder, keys: Keys) -> None:
    write_privately(keys_path(course), readable(keys, levels=2) + b"\n")


def people(course: CourseFolder) -> Iterator[Person]:
    """Everyone who has a link."""
    keys = load_keys(course)

    def token(*parts: str) -> str:
        digest = hmac.digest(keys.secret.encode(), "\n".join(parts).encode(), "sha256")
        # Mail programs leave a final dash or underscore out of a link.
        return urlsafe_b64encode(digest[:21]).decode().replace("-", "A").replace("_", "B")

    for name, salt in keys.staff.items():
        role: Role = "assistant" if name in keys.assistants else "instructor"
        yield Person(role, name, name, "", token("staff", name, salt))
    for s in Roster(course).students:
        yield Person(
            "student", s.id, s.name, s.email, token("student", s.id, keys.renewed.get(s.id, ""))
        )


def link(address: str, person: Person) -> str:
    return f"{address.rstrip('/')}/in/{person.token}"


def write_links(course: CourseFolder, address: str = "", local: bool = False) -> Path:
    """As CSV for a mail merge or, with `local`, as a page to click on."""
    address = address or load_keys(course).address
    if not re.fullmatch(r"https?://[^/\s?#]+/?", address):
        raise InputError(
            f"{address!r} is not an address such as https://pgm.example.edu, with no path."
        )
    folder = keys_path(course).parent
    rows = [(person, link(address, person)) for person in people(course)]
    if local:
        page = html.page("portal/links.html", None, course=course.settings().title, rows=rows[:50])
        write_privately(folder / "open.html", page.encode())
        return folder / "open.html"
    change_links(course, address=address)
    for side, name in (("staff", "staff-links.csv"), ("student", "links.csv")):
        own = [
            [person.id, person.name, person.email, url]
            for person, url in rows
            if person.side == side
        ]
        write_privately(folder / name, csv_text([["id", "name", "email", "link"], *own]).encode())
    return folder / "links.csv"
