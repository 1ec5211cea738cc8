"""The files inside what was handed in, which may be a zip, or a zip in a zip."""

import lzma
import os
import shutil
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from io import BytesIO
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile

LARGEST_FILE = 64 * 2**20
LARGEST_UNPACKED = 16 * 2**30
MOST_MEMBERS = 200_000
DEEPEST_ARCHIVE = 3
OWN_FILE = ".autograder"
"""What we note about a folder's files, beside them, has a name that begins so."""

_CLUTTER = {"__macosx", ".ds_store", ".ipynb_checkpoints", ".git", "thumbs.db", "desktop.ini"}
_LOCKS = ("~$", ".~lock.")
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}
_DAMAGE = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error, lzma.LZMAError)


class Member(NamedTuple):
    name: str
    content: bytes = b""
    refusal: str = ""
    place: tuple[int, ...] = ()
    """Its position in each zip around it, the outermost first."""


def is_clutter(name: str) -> bool:
    """Of a file or folder."""
    return name.startswith(("._", OWN_FILE, *_LOCKS)) or name.lower() in _CLUTTER


def members(name: str, path: Path, share: int = 0, shares: int = 1) -> Iterator[Member]:
    """The file itself, or each file in it if it is a zip. No name in a zip becomes a path.

    Several processes can each take a share of a zip. What concerns all of it, each reports.
    """
    try:
        with path.open("rb") as stream:
            yield from _Unpacker(slice(share, None, shares)).unpack(name, stream, ())
    except OSError as error:
        yield Member(name, refusal=f"It cannot be read: {error.strerror}.")


def read_member(path: Path, place: tuple[int, ...]) -> bytes:
    """The content of a file that `members` has given."""
    if not place:
        return path.read_bytes()
    archive = _opened(path, place[:-1], os.getpid())
    return archive.read(archive.infolist()[place[-1]])


@lru_cache(maxsize=32)
def _opened(path: Path, place: tuple[int, ...], process: int) -> ZipFile:
    """A class's zip is opened once in each process, as processes cannot share its position."""
    if not place:
        return ZipFile(path)
    outer, copy = _opened(path, place[:-1], process), TemporaryFile()  # noqa: SIM115
    with outer.open(outer.infolist()[place[-1]]) as stream:
        shutil.copyfileobj(stream, copy)
    return ZipFile(copy)


def rewrite(
    source: IO[bytes], target: IO[bytes], changes: Mapping[tuple[int, ...], bytes | None]
) -> bool:
    """Copy a zip with these members changed or, for None, left out. Returns whether any is left."""
    inner: defaultdict[int, dict[tuple[int, ...], bytes | None]] = defaultdict(dict)
    for (position, *rest), content in changes.items():
        inner[position][tuple(rest)] = content
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for position, info in enumerate(old.infolist()):
            # Empty folders and clutter can bear a name too.
            if info.is_dir() or any(map(is_clutter, PurePosixPath(info.filename).parts)):
                continue
            own = inner.get(position, {})
            if own and () not in own:
                changed = BytesIO()
                own = {
                    (): changed.getvalue()
                    if rewrite(BytesIO(old.read(info)), changed, own)
                    else None
                }
            if (content := own[()] if own else old.read(info)) is not None:
                new.writestr(info, content)
        return bool(new.infolist())


close_archives = _opened.cache_clear


class _Unpacker:
    def __init__(self, share: slice) -> None:
        self._share = share
        self._bytes_left, self._members_left = LARGEST_UNPACKED, MOST_MEMBERS

    def unpack(self, name: str, stream: IO[bytes], place: tuple[int, ...]) -> Iterator[Member]:
        is_zip = stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
        stream.seek(0)
        if not is_zip:
            yield _whole(name, stream)._replace(place=place)
        elif len(place) == DEEPEST_ARCHIVE:
            yield Member(name, refusal=f"Zips are nested more than {DEEPEST_ARCHIVE} deep.")
        elif not place:
            yield from self._archive(name, stream, place)
        else:
            with TemporaryFile() as copy:  # Seeking in a compressed stream starts it over.
                shutil.copyfileobj(stream, copy)
                yield from self._archive(name, copy, place)

    def _archive(self, name: str, stream: IO[bytes], place: tuple[int, ...]) -> Iterator[Member]:
        try:
            archive = ZipFile(stream)
        except _DAMAGE:
            yield Member(name, refusal="It is a zip that is damaged or cut off. Ask for it again.")
            return
        paths = {i: PurePosixPath(i.filename.replace("\\", "/")) for i in archive.infolist()}
        wanted = [
            info
            for info, path in paths.items()
            if not (info.is_dir() or any(map(is_clutter, path.parts)))
        ]
        size = sum(info.file_size for info in wanted)
        if "xl/workbook.xml" in archive.namelist():  # It may be an answer sheet.
            stream.seek(0)
            yield _whole(name, stream)._replace(place=place)
        elif not _OFFICE_MEMBERS.isdisjoint(archive.namelist()):
            yield Member(name, refusal="It is an office document, not a notebook.")
        elif not wanted:
            yield Member(name, refusal="It is a zip with no file in it.")
        elif size > self._bytes_left or len(wanted) > self._members_left:
            limit = f"{LARGEST_UNPACKED // 2**30} GB or {MOST_MEMBERS:,} files"
            yield Member(name, refusal=f"It unpacks to more than the limit of {limit}.")
        else:
            self._bytes_left -= size
            self._members_left -= len(wanted)
            position = {info: n for n, info in enumerate(paths)}
            for info in wanted if place else wanted[self._share]:
                inner = f"{name}/{paths[info]}"
                try:
                    with archive.open(info) as member:
                        yield from self.unpack(inner, member, (*place, position[info]))
                except _DAMAGE:
                    yield Member(inner, refusal="It cannot be unpacked: damaged, or encrypted.")


def _whole(name: str, stream: IO[bytes]) -> Member:
    content = stream.read(2**20)
    if len(content) == 2**20:  # Asking for the limit at once would reserve that much every time.
        content += stream.read(LARGEST_FILE + 1 - len(content))
    if len(content) > LARGEST_FILE:
        limit = f"{LARGEST_FILE // 2**20} MB"
        return Member(name, refusal=f"It is over the limit of {limit}. Ask for it without outputs.")
    return Member(name, content)
