"""From a scanned file to a grey picture of each of its pages.

Importing this module needs no extra. Call `require_extra`, or `page_count`, before importing
another module of this package.
"""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from autograder.errors import InputError

if TYPE_CHECKING:
    from autograder.scanning.picture import Picture

MAX_PAGES = 20_000
"""In one file."""
MAX_PIXELS = 60_000_000
"""On one page. A4 at 600 dpi has 35 million."""

_LEAST_SIDE = 100
_SUFFIXES = {".pdf", ".tif", ".tiff", ".jpg", ".jpeg", ".png", ".heic"}
_SIGNATURES = (b"%PDF-", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"\xff\xd8\xff", b"\x89PNG")


def is_scan(name: str, content: bytes) -> bool:
    """The first few bytes are enough. A damaged scan is known by its name."""
    if content.startswith(_SIGNATURES):
        return True
    is_notebook_or_archive = content.lstrip().startswith((b"{", b"PK"))
    return PurePath(name).suffix.lower() in _SUFFIXES and not is_notebook_or_archive


def require_extra() -> None:
    if not all(map(find_spec, ["cv2", "onnxruntime", "pypdfium2", "rapidocr", "zxingcpp"])):
        raise InputError("Reading scans needs an extra: pip install 'pgm-autograder[scan]'.")


def page_count(path: Path, name: str | None = None) -> int:
    """Refuse a file that is damaged, encrypted or past a limit, without decoding any page.

    The `InputError` calls the file `name`, or else by the last part of its path.
    """
    require_extra()
    from autograder.scanning.decoding import opened

    name = name or path.name
    with opened(path, name) as scan:
        count = scan.count(MAX_PAGES + 1)
        if count > MAX_PAGES:
            raise InputError(
                f"{name} has more than {MAX_PAGES:,} pages, which is the limit for one file. "
                "Split it into several files."
            )
        for number in range(1, count + 1):
            if scan.pixels(number) > MAX_PIXELS:
                raise InputError(
                    f"Page {number} of {name} has more than {MAX_PIXELS // 10**6} million pixels, "
                    "which is the limit. Scan it again at 200 or 300 dpi."
                )
    return count


def pictures(path: Path, numbers: Iterable[int]) -> Iterator["Picture | None"]:
    """The pages with these numbers, from 1, of a file that `page_count` has accepted.

    A page that is damaged, or too small to be one, gives None, and the others are still read.
    A fine scan is reduced, to no less than about 150 dpi.
    """
    require_extra()
    from autograder.scanning.decoding import opened

    with opened(path, path.name) as scan:
        for number in numbers:
            picture = scan.picture(number) if scan.pixels(number) <= MAX_PIXELS else None
            yield None if picture is None or min(picture.shape) < _LEAST_SIDE else picture
