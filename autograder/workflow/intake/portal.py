"""Where work that came through the portal is kept: `portal/STUDENT/TIME` in the submissions."""

import re
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from autograder.files import file_name, write_durably
from autograder.grading.cells import decode, read_cells
from autograder.grading.forms import Form, Photo, form_of
from autograder.lms.identity import Identity, Origin
from autograder.workflow.course.folder import Assignment

_TIME = "%Y%m%dT%H%M%S.%fZ"
_NAME = re.compile(r"(\d{8}T\d{6}\.\d{6}Z)\.(?:ipynb|form\.json)")
_LARGEST_REPEATED = 2**18


class Kept(NamedTuple):
    number: int
    time: datetime
    path: Path


class _Notebook(Struct):
    cells: Raw
    metadata: Raw = Raw(b"{}")


def folder(assignment: Assignment, student: str) -> Path:
    return assignment.folder("submissions").joinpath("portal", file_name(student))


def _time(name: str) -> datetime | None:
    found = _NAME.fullmatch(name)
    return datetime.fromisoformat(found[1]) if found else None


def kept(assignment: Assignment, student: str) -> list[Kept]:
    """The student's attempts, the earliest first."""
    own = folder(assignment, student)
    timed = [
        (t, path) for path in (own.iterdir() if own.is_dir() else ()) if (t := _time(path.name))
    ]
    return [Kept(number, *entry) for number, entry in enumerate(sorted(timed), start=1)]


def keep(assignment: Assignment, student: str, time: datetime, suffix: str, content: bytes) -> Path:
    """It is on the disk when this returns. It takes no lock, so grading holds nobody up."""
    path = folder(assignment, student) / f"{time.astimezone(UTC):{_TIME}}{suffix}"
    # A command that tidies the submissions must not find a half-written file there.
    write_durably(path, content, scratch=assignment.course.root / "portal" / "incoming")
    return path


def new_form(content: bytes, kept_as: str = "") -> Form:
    """One that changes nothing in a handout, or in the attempt that is `kept_as` this name."""
    if not (form := form_of(content, kept_as)):
        notebook = decode(content, _Notebook)
        form = Form(format=2, cells=notebook.cells, metadata=notebook.metadata)
    is_large = len(form.cells) + len(form.metadata) > _LARGEST_REPEATED
    cells_in = form.cells_in or (kept_as if is_large else "")
    story: dict[str, Any] = {"changed": [], "carried": {}, "passed_over": {}, "opened_after": None}
    form = replace(form, earlier_in=form.earlier_in or (kept_as if form.earlier else ""))
    return replace(form, format=2, cells_in=cells_in, photos=photos_of(form, kept_as), **story)


def photos_of(form: Form, kept_as: str) -> dict[str, list[Photo]]:
    """Each says which attempt holds it."""
    return {
        part: [replace(photo, kept_in=photo.kept_in or kept_as) for photo in photos]
        for part, photos in form.photos.items()
    }


def stored_form(form: Form) -> bytes:
    """Without the bulk that earlier attempts hold, so that a correction takes little room."""
    photos = {
        part: [replace(photo, uri="") if photo.kept_in else photo for photo in own]
        for part, own in form.photos.items()
    }
    if form.cells_in:
        cells = read_cells(msgspec.json.encode(_Notebook(form.cells)))
        texts = [
            {"cell_type": "code" if cell.is_code else "markdown", "source": cell.source}
            for cell in cells
        ]
        form = replace(form, cells=Raw(msgspec.json.encode(texts)), metadata=Raw(b"{}"))
    if form.earlier_in:
        earlier = {
            part: [replace(d, held=replace(d.held, pictures=(), other_pictures=())) for d in own]
            for part, own in form.earlier.items()
        }
        form = replace(form, earlier=earlier)
    return msgspec.json.encode(replace(form, photos=photos))


def read_whole(path: Path) -> bytes:
    """A kept attempt, with all that `stored_form` left out and the earlier ones still have."""

    @cache
    def earlier(name: str) -> bytes:
        is_there = _NAME.fullmatch(name) and path.with_name(name).is_file()
        return path.with_name(name).read_bytes() if is_there else b""

    @cache
    def uris_in(name: str) -> dict[str, str]:
        holder = form_of(earlier(name), name) if earlier(name) else None
        return (
            {p.id: p.uri for own in holder.photos.values() for p in own if p.uri} if holder else {}
        )

    form = form_of(content := path.read_bytes(), path.name)
    if not (form and (form.cells_in or form.earlier_in or form.photos)):
        return content
    if earlier(form.cells_in):
        notebook = decode(earlier(form.cells_in), _Notebook)
        form.cells, form.metadata = notebook.cells, notebook.metadata
    if earlier(form.earlier_in) and (holder := form_of(earlier(form.earlier_in), form.earlier_in)):
        form.earlier = holder.earlier
    for photos in form.photos.values():
        for photo in photos:
            photo.uri = photo.uri or uris_in(photo.kept_in).get(photo.id, "")
    return msgspec.json.encode(form)


def portal_origin(stored: str) -> Origin | None:
    """By its place in the store, which no name inside an archive can imitate."""
    match stored.split("/")[2:]:
        case ["portal", student, name] if time := _time(name):
            return Origin("portal", (Identity((("id", unquote(unquote(student))),)),), time)
    return None
