"""Starting a course: from the sample, or from the material of an earlier term."""

import os
import secrets
import shutil
import warnings
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.errors import InputError
from autograder.files import replacing, write_atomically, write_privately
from autograder.workflow.course.folder import REMOVED, CourseFolder, Location
from autograder.workflow.course.tables import read_tables
from autograder.workflow.course.toml_files import AssignmentSettings, read_toml

_MATERIAL = (
    "course.toml",
    ".gitignore",
    ".gitattributes",
    "assignments",
    "models",
    "questions",
    "templates",
)


def _with_seed(folder: Location, seed: str | None) -> Path:
    root = Path(folder).resolve()
    if root.exists() and (root.is_file() or any(p.name != ".git" for p in root.iterdir())):
        raise InputError(f"{root} is not an empty folder. Name a new one.")
    seed = secrets.token_hex(16) if seed is None else seed.strip()
    if not seed:
        raise InputError("The seed is empty. Leave out --seed to draw a secret one.")
    write_privately(root / "seed.txt", f"{seed}\n".encode())
    return root


def copy_sample(folder: Location, seed: str | None) -> Path:
    root, sample = _with_seed(folder, seed), Path(str(files("autograder.sample_course")))
    for source in sample.rglob("*"):
        if source.is_file() and source.name != "__init__.py" and source.suffix != ".pyc":
            # A wheel leaves dotfiles out.
            name = source.relative_to(sample).as_posix()
            name = f".{name}" if name.startswith("git") else name
            write_atomically(root / name, _localised(source.read_bytes()))
    return root


def _localised(content: bytes) -> bytes:
    """A new course's deadlines are on this machine's clocks."""
    from tzlocal import get_localzone_name

    with suppress(LookupError, ValueError, OSError), warnings.catch_warnings(action="ignore"):
        zone = (get_localzone_name() or "UTC").removeprefix("Etc/")
        return content.replace(b'time_zone = "UTC"', f'time_zone = "{ZoneInfo(zone)}"'.encode())
    return content


def copy_material(course: CourseFolder, folder: Location) -> Path:
    """With a new seed, and no student, work or decision. It needs nothing but course.toml."""
    if Path(folder).resolve().is_relative_to(course.root):
        raise InputError(f"{folder} is inside this course. Name a folder beside it.")
    places = [course.root / name for name in _MATERIAL]
    sources = [path for place in places for path in (place, *place.rglob("*")) if path.is_file()]
    sources += _named_files(course)
    root = _with_seed(folder, None)
    write_atomically(root / "roster.csv", "id,name,email\n")
    # course.toml comes last, since it is what makes the folder a course.
    for source in reversed(sources):
        if not source.name.endswith((".draws.json", f"{REMOVED}.toml", ".pyc")):
            with replacing(root / source.relative_to(course.root)) as scratch:
                shutil.copyfile(source, scratch)
    return root


def _named_files(course: CourseFolder) -> list[Path]:
    """Models and wordings, wherever in the course the assignments say that they are."""
    named = []
    for assignment in course.assignments():
        with suppress(InputError, OSError):
            for table in read_tables(
                read_toml(assignment.file, AssignmentSettings), assignment.file
            ):
                named += [table.request.wording, str(table.options.get("model", ""))]
    paths = [Path(os.path.normpath(course.root / name.replace("\\", "/"))) for name in named]
    return [path for path in paths if path.is_relative_to(course.root) and os.path.isfile(path)]  # noqa: PTH113
