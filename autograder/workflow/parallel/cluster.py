"""Running batches on a Dask cluster, which shares no files with this machine.

A batch travels with the files that it reads. The worker lays them out as a course of its own, runs
the very step that would run here, and sends back the files that it wrote.
"""

import io
import os
import pickle
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.workflow.parallel.workers import BatchFiles

Files = dict[str, bytes]

_SECONDS_TO_WAIT = 30
_one_at_a_time = Lock()  # Graphviz is not made for threads.


@contextmanager
def cluster(address: str, batch_files: BatchFiles) -> Iterator["_Cluster"]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("A cluster needs Dask: pip install 'pgm-autograder[cluster]'.") from None
    try:
        client = Client(address, timeout=_SECONDS_TO_WAIT, set_as_default=False)
        client.wait_for_workers(1, timeout=_SECONDS_TO_WAIT)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler with workers answers at {address}: {error}") from None
    with client:
        executor = client.get_executor(pure=False)
        try:
            yield _Cluster(executor, len(client.nthreads()), batch_files)
        except ImportError as error:
            raise InputError(
                f"Install this version of autograder on the workers ({error})."
            ) from None
        except (KilledWorker, CancelledError):
            raise InputError("The cluster lost a batch. Run the command again to go on.") from None


class _Cluster:
    def __init__(self, executor: Executor, width: int, batch_files: BatchFiles) -> None:
        self._executor, self.width, self._batch_files = executor, width, batch_files
        self._shared = _packed(batch_files.root, batch_files.shared())

    def start(self, step: Callable[[Any], Any], batch: list[Any]) -> Future[Any]:
        root, (items, paths) = (
            self._batch_files.root,
            zip(*map(self._batch_files.own, batch), strict=True),
        )
        own, order = _packed(root, [path for own in paths for path in own]), io.BytesIO()
        _Leaving(order, root).dump((step, items))
        return self._executor.submit(
            _run, _version(), str(root), order.getvalue(), self._shared, own
        )

    def finish(self, outcome: tuple[list[Any], Files]) -> list[Any]:
        results, written = outcome
        _unpack(self._batch_files.root, written)
        return results


def _run(
    sender: str, home: str, order: bytes, shared: Files, own: Files
) -> tuple[list[Any], Files]:
    if sender != _version():
        raise InputError("A worker has another version of autograder, or of a library that draws.")
    # Templates and kinds are cached by their paths, so the path stands for their content.
    root = Path(_scratch().name, sha256(repr(sorted(shared.items())).encode()).hexdigest()[:16])
    with _one_at_a_time:
        try:
            root.mkdir()
            _unpack(root, given := shared | own)
            step, items = _Arriving(io.BytesIO(order), root).load()
            results = [step(item) for item in items]
            return results, {n: c for n, c in _packed(root, [root]).items() if given.get(n) != c}
        except InputError as error:
            raise InputError(str(error).replace(str(root), home)) from None
        finally:
            shutil.rmtree(root)


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="autograder-")


@cache
def _version() -> str:
    """Of all that decides the bytes of a variant, a handout or a mark."""
    packages = [Path(str(files(f"autograder{n}"))) for n in ("", ".templates", ".question_bank")]
    sources = {
        path.name + sha256(path.read_bytes()).hexdigest()
        for p in packages
        for path in p.rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    libraries = [version(name) for name in ("pygraphviz", "pillow", "latex2mathml")]
    return sha256(repr([sorted(sources), libraries]).encode()).hexdigest()


def _packed(root: Path, paths: Iterable[Path]) -> Files:
    found = [file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])]
    inside = [Path(os.path.normpath(file)) for file in found if file.is_file()]
    if outside := [file for file in inside if not file.is_relative_to(root)]:
        raise InputError(f"For a cluster, move {outside[0]} into the course's folder.")
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in inside}


def _unpack(root: Path, packed: Files) -> None:
    for name, content in packed.items():
        if name.startswith("/") or ".." in PurePosixPath(name).parts:
            raise InputError(f"A worker sent a file from outside the course: {name}.")
        write_atomically(root / name, content)


class _Leaving(pickle.Pickler):
    """Paths in the course travel relative to its root."""

    def __init__(self, stream: io.BytesIO, root: Path) -> None:
        super().__init__(stream)
        self._root = root

    def persistent_id(self, value: object) -> str | None:
        if isinstance(value, Path) and value.is_relative_to(self._root):
            return value.relative_to(self._root).as_posix()
        return None


class _Arriving(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, root: Path) -> None:
        super().__init__(stream)
        self._root = root

    def persistent_load(self, name: str) -> Path:
        return self._root / name
