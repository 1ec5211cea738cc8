"""Everyone who has had a variant, so that an id outlives a change of roster or of system."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.files import write_atomically
from autograder.lms.directory import Directory, Identity
from autograder.lms.roster import Student
from autograder.question import FORMAT
from autograder.workflow.folder.stored import encode, load


class _Register(Struct):
    format: Literal[1]
    students: list[Student]


def registered(path: Path) -> dict[str, Student]:
    remedy = "Restore it from your backup, or delete it if no student's id has changed."
    return {s.id: s for s in load(path, _Register, remedy).students} if path.exists() else {}


def save_register(students: Sequence[Student], path: Path) -> None:
    rows = b",\n  ".join(map(encode, students))
    write_atomically(path, b'{"format": %d, "students": [\n  %b\n]}\n' % (FORMAT, rows))


def enrol(roster: Sequence[Student], path: Path) -> None:
    before = registered(path)
    if (now := before | {student.id: student._replace(name="") for student in roster}) != before:
        save_register(sorted(now.values()), path)


def with_permanent_ids(roster: Sequence[Student], path: Path) -> list[Student]:
    """A new id is an alias if the row's other identifiers belong to someone who is now absent."""
    known, listed = registered(path), {student.id for student in roster}
    absent = Directory([student for student in known.values() if student.id not in listed])
    claims: dict[str, list[str]] = {}
    for student in roster:
        if student.id not in known:
            keys = (*student.aliases, *[("email", student.email)] * bool(student.email))
            if len(earlier := absent.candidates(Identity(keys))) == 1:
                claims.setdefault(earlier[0].id, []).append(student.id)
    permanent = {new[0]: old for old, new in claims.items() if len(new) == 1}
    return [
        _joined(student, known.get(permanent.get(student.id, student.id))) for student in roster
    ]


def _joined(student: Student, earlier: Student | None) -> Student:
    """It keeps the identifiers of the schemes that the present roster does not have."""
    if earlier is None or (earlier.id, earlier.aliases) == (student.id, student.aliases):
        return student
    own = (*student.aliases, *[("id", student.id)] * (student.id != earlier.id))
    kept = [alias for alias in earlier.aliases if alias[0] not in dict(own)]
    return student._replace(id=earlier.id, aliases=(*own, *kept))
