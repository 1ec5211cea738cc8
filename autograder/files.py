"""Reading typed text, and writing files whole or not at all, under safe names."""

import os
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO
from urllib.parse import quote

from autograder.errors import InputError

LARGEST_TEXT = 2**20
UNFINISHED = ".unfinished-"

_UNSAFE = re.compile(r"[^\w@+'.-]|^[.-]|\.$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).", re.I)


def read_text(path: Path) -> str:
    if path.stat().st_size > LARGEST_TEXT:
        raise InputError(f"{path} is larger than the limit of {LARGEST_TEXT // 2**20} MB.")
    try:
        return unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that becomes `path` once the block has written it."""
    if not (folder := path.parent).is_dir():
        folder.mkdir(parents=True, exist_ok=True)
    scratch = folder / (UNFINISHED + os.urandom(6).hex())
    try:
        yield scratch
        scratch.replace(path)
    except BaseException:
        scratch.unlink(missing_ok=True)
        raise


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def write_privately(path: Path, content: bytes) -> None:
    """For a secret: only the owner can read it."""
    with replacing(path) as scratch:
        scratch.touch(mode=0o600)
        scratch.write_bytes(content)


def write_durably(path: Path, content: bytes | IO[bytes], scratch: Path) -> None:
    """It outlives a power cut once this returns. It is written in the folder `scratch` first."""
    new = [folder for folder in path.parents if not folder.exists()]
    for folder in (scratch, path.parent):
        folder.mkdir(parents=True, exist_ok=True)
    draft = scratch / (UNFINISHED + os.urandom(6).hex())
    try:
        with draft.open("xb") as stream:
            shutil.copyfileobj(BytesIO(content) if isinstance(content, bytes) else content, stream)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    for entry in (path, *new):
        sync_entry(entry)


def sync_file(path: Path) -> None:
    """A file that has been written in another way then outlives a power cut too."""
    with path.open("r+b") as stream:
        os.fsync(stream.fileno())
    sync_entry(path)


def sync_entry(path: Path) -> None:
    """That a file or folder is in its folder then outlives a power cut."""
    if os.name == "posix":  # Windows cannot open a folder, and keeps its entries safe by itself.
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_zip(path: Path, members: Iterable[tuple[str, bytes]]) -> None:
    """The same members give the same bytes. One that begins with `#!` is executable."""
    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    with replacing(path) as scratch, ZipFile(scratch, "w") as archive:
        for name, content in members:
            info = ZipInfo(name)
            info.create_system = 3  # Unix, whose permissions these are.
            info.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(info, content, ZIP_DEFLATED, compresslevel=3)


def remove_unfinished(folder: Path) -> None:
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.startswith(UNFINISHED):
                Path(parent, name).unlink(missing_ok=True)


def file_name(text: str) -> str:
    """One path component for any text. Different texts get different names."""
    return _UNSAFE.sub(lambda unsafe: _percent_encoded(unsafe[0]), text)


def _percent_encoded(character: str) -> str:
    return f"%{ord(character):02X}" if character.isascii() else quote(character)
