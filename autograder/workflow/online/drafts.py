"""What a student has typed into the form and not handed in. Nothing here is ever marked."""

import logging
import re
import shutil
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import file_name, write_atomically
from autograder.grading.forms import Photo
from autograder.question import FORMAT
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.stored import encode, load

_MOST_PHOTOS = 40
_LARGEST_DRAFT = 2**22
_PHOTO_ID = re.compile("[0-9a-f]{12}")


class Change(Struct, frozen=True):
    text: str
    time: datetime
    """When it was typed."""


class _Stored(Struct):
    format: Literal[2]
    variant: str
    changes: dict[str, Change]


def draft_folder(assignment: Assignment, student: str) -> Path:
    return assignment.folder("portal/drafts") / file_name(student)


class Draft:
    """`changes` has only the fields that were changed, by their names in `variant`."""

    def __init__(self, assignment: Assignment, student: str) -> None:
        self._folder = draft_folder(assignment, student)
        self._file = self._folder / "draft.json"
        self.variant, self.changes = "", dict[str, Change]()
        try:
            if self._file.exists():
                stored = load(self._file, _Stored, "The student's next draft replaces it.")
                self.variant, self.changes = stored.variant, stored.changes
        except (InputError, FileNotFoundError) as error:  # That must not stop a hand-in.
            logging.getLogger("autograder").error("%s", error)

    def add(self, changes: Mapping[str, Change]) -> None:
        """Of two changes to a field, the later one stays, in whatever order they arrive."""
        for field, change in changes.items():
            if change.time >= self.changes.get(field, change).time:
                self.changes[field] = change

    def save(self) -> None:
        content = encode(_Stored(FORMAT, self.variant, self.changes))
        if len(content) > _LARGEST_DRAFT:
            raise InputError(f"Your answers are longer than {_LARGEST_DRAFT >> 20} MB together.")
        if self.changes or self._folder.exists():
            write_atomically(self._file, content)

    def discard(self) -> None:
        self.changes = {}
        shutil.rmtree(self._folder, ignore_errors=True)

    def add_photo(self, photo: Photo, in_use: str) -> None:
        """Those that were removed stay until room is needed, as the student may take that back."""
        held = list(self._folder.glob("*.photo"))
        if len(held) >= _MOST_PHOTOS:
            in_use += " ".join(change.text for change in self.changes.values())
            if not (unused := [path for path in held if path.stem not in in_use]):
                raise InputError(f"A draft holds {_MOST_PHOTOS} photos. Hand those in first.")
            unused[0].unlink()
        write_atomically(self._folder / f"{photo.id}.photo", photo.uri)

    def photo(self, id_: str) -> Photo | None:
        path = self._folder / f"{id_}.photo"
        is_there = _PHOTO_ID.fullmatch(id_) and path.is_file()
        return Photo(id_, path.read_text(encoding="ascii")) if is_there else None
