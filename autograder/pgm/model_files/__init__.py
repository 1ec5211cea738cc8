"""Reads the instructor's own graphs and networks, and the stories that come with the package."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder.errors import InputError, unknown
from autograder.pgm.model_files.edges import parse_graph
from autograder.pgm.model_files.limits import LARGEST_FILE
from autograder.pgm.model_files.text import PlacedError
from autograder.pgm.models import Model

__all__ = ["STORIES", "locate", "model_from_table", "parse_graph", "read_model"]

STORIES = ("house_alarm", "fuel_gauge", "tick_disease")

# A reader is imported when a file needs it.
_READERS = {
    ".bif": "bif",
    ".xml": "xml_formats",
    ".bifxml": "xml_formats",
    ".xmlbif": "xml_formats",
    ".xdsl": "xml_formats",
    ".net": "hugin",
    ".hugin": "hugin",
    ".toml": "toml",
}


def locate(source: str | os.PathLike[str], folder: Path | None = None) -> Path:
    """The file of a story, or the file at a path, which is relative to `folder` if one is given."""
    if source in STORIES:
        return Path(__file__).parent.parent / "stories" / f"{source}.toml"
    path = Path(folder or "", source)
    try:
        if path.is_file():
            return path
        if path.exists():
            raise InputError(f"{path} is not a file. Name a model file or a story.")
        others = path.parent.glob("*") if path.parent.is_dir() else ()
        beside = sorted(p.name for p in others if p.suffix.lower() in _READERS)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if os.fspath(source) == path.stem:
        raise InputError(unknown("story or model file", path.name, [*STORIES, *beside]))
    raise InputError(f"{path}: {unknown('model file', path.name, beside)}")


def read_model(source: str | os.PathLike[str], folder: Path | None = None) -> Model:
    """The model in a story or a file. The suffix of a file tells its format."""
    path = locate(source, folder)
    with _naming(str(path)):
        if (reader := _READERS.get(path.suffix.lower())) is None:
            raise InputError(f"The name of a model file ends in one of {', '.join(_READERS)}.")
        try:
            with path.open("rb") as file:
                content = file.read(min(path.stat().st_size, LARGEST_FILE) + 1)
        except OSError as error:
            raise InputError(f"It cannot be read: {error.strerror}.") from None
        if len(content) > LARGEST_FILE:
            raise InputError(f"It is larger than the limit of {LARGEST_FILE // 2**20} MB.")
        model: Model = import_module(f"{__name__}.{reader}").read(content)
    return model


def model_from_table(table: Mapping[str, Any], where: str) -> Model:
    """The model in a parsed TOML table. Messages begin with `where`."""
    from autograder.pgm.model_files.toml import from_table

    with _naming(where):
        return from_table(table)


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        separator = "," if isinstance(error, PlacedError) else ":"
        raise InputError(f"{source}{separator} {error}") from None
