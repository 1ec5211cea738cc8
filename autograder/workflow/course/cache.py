"""What is kept only to save time. It holds for one version of the program, and may be lost."""

import os
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import msgspec

from autograder.files import write_atomically
from autograder.workflow.course.stored import decoder, encode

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
    """Of all our code and templates, and of the Python and the libraries that run them."""
    own = [files(f"autograder{package}") for package in ("", ".templates", ".question_bank")]
    # Installing, upgrading or removing a library changes the time of the folder that holds it.
    libraries = stamp(Path(msgspec.__file__).parents[1])
    return digest(folder_digest(map(str, own)), libraries, sys.version)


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
    """What has been done for whom, on which inputs, and which files that wrote.

    It is added to as work goes on. An entry holds while the inputs and those files are unchanged.
    """

    def __init__(self, path: Path, root: Path, schema: type[T]) -> None:
        self._path, self._root = path, f"{root}/"
        self._line = decoder(tuple[str, str, list[str], int, schema])  # type: ignore[valid-type]

    def _stamps(self, outputs: Sequence[str]) -> int:
        return hash(tuple([stamp(self._root + output) for output in outputs]))

    def done(self, inputs: Mapping[str, str], tidy: bool = True) -> dict[str, T]:
        """A trial does not `tidy`, as the entries that it cannot use are still needed."""
        header, done, lines = program_digest().encode() + b"\n", dict[str, T](), 0
        with suppress(FileNotFoundError), self._path.open("rb") as stream:
            for line in stream if next(stream, b"") == header else ():
                lines += 1
                with suppress(msgspec.DecodeError):
                    name, used, outputs, stamps, value = self._line.decode(line)
                    if inputs.get(name) == used and self._stamps(outputs) == stamps:
                        done[name] = value
        if tidy and (not done or lines > 3 * len(inputs) + 100):
            self._compact(header, inputs if done else {})
        return done

    def _compact(self, header: bytes, inputs: Mapping[str, str]) -> None:
        last: dict[str, bytes] = {}
        for line in self._path.read_bytes().splitlines(keepends=True) if inputs else ():
            with suppress(msgspec.DecodeError):
                name, used, *_ = self._line.decode(line)
                last |= {name: line} if inputs.get(name) == used else {}
        write_atomically(self._path, header + b"".join(last.values()))

    @contextmanager
    def adding(self) -> Iterator[Callable[[str, str, Sequence[str], T], T]]:
        """The function takes outputs by their paths in the course, and gives the value back."""

        def add(name: str, inputs: str, outputs: Sequence[str], value: T) -> T:
            stream.write(line := encode((name, inputs, outputs, self._stamps(outputs), value)))
            stream.write(b"\n")
            compact: T = self._line.decode(line)[-1]  # Equal fractions are then one object.
            return compact

        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as stream:
            yield add
