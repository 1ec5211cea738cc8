"""What is kept only to save time. It holds for one version of the program, and may be lost."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import msgspec

from autograder.files import write_atomically
from autograder.workflow.stored import decoder, encode

T = TypeVar("T")


def stamp(path: str | Path) -> tuple[int, int]:
    """A file's size and time of change; zeros if there is none."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each of a class's files is slow)
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns


def digest(*values: Any) -> str:
    return sha256(encode(values)).hexdigest()[:24]


def folder_digest(folders: Iterable[str | Path]) -> str:
    stamps = []
    for folder in folders:
        for parent, inner, names in os.walk(folder):
            inner[:] = sorted(name for name in inner if name != "__pycache__")
            stamps += [(name, stamp(f"{parent}/{name}")) for name in sorted(names)]
    return digest(repr(stamps))


@cache
def program_digest() -> str:
    own = Path(__file__).parents[1]
    parts = ("answers", "document", "formats", "grading", "lms", "workflow")
    return folder_digest([*[own / part for part in parts], str(files("autograder.templates"))])


def remember(path: Path, value: object) -> None:
    write_atomically(path, program_digest().encode() + encode(value))


def recall(path: Path, schema: type[T]) -> T | None:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        before, ours, content = path.read_bytes().partition(program_digest().encode())
        if ours and not before:
            value: T = decoder(cast(Hashable, schema)).decode(content)
            return value
    return None


class Journal(Generic[T]):
    """What has been done for each student, and on which inputs. It is added to as work goes on."""

    def __init__(self, path: Path, schema: type[T]) -> None:
        self._path, self._line = path, decoder(tuple[str, str, schema])  # type: ignore[valid-type]

    def keep(self, inputs: Mapping[str, str], is_intact: Callable[[T], bool]) -> dict[str, T]:
        """What still holds. The rest is struck out now, since it is about to be overwritten."""
        header = program_digest().encode() + b"\n"
        first, *lines = (
            self._path.read_bytes().splitlines(True) or [b""] if self._path.exists() else [b""]
        )
        done, kept = {}, [header]
        for line in lines if first == header else ():
            with suppress(msgspec.DecodeError):
                student, used, value = self._line.decode(line)
                if line.endswith(b"\n") and inputs.get(student) == used and is_intact(value):
                    done[student] = value
                    kept.append(line)
        if kept != [first, *lines]:
            write_atomically(self._path, b"".join(kept))
        return done

    @contextmanager
    def adding(self) -> Iterator[Callable[[str, str, T], object]]:
        with self._path.open("ab") as stream:
            yield lambda student, inputs, value: stream.write(
                encode((student, inputs, value)) + b"\n"
            )
