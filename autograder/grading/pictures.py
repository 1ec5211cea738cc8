"""The pictures of a written answer. Only what is plainly a raster picture is let through."""

import binascii
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from autograder.grading.cells import PICTURE, whole_cells
from autograder.grading.essays import Added, find_added
from autograder.grading.forms import cells_of, form_of

_SIGNATURE = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8)|(?P<webp>RIFF.{4}WEBP)", re.DOTALL
)
_TYPES = ("image/png", "image/jpeg", "image/jpg", "image/gif", "image/webp")


def pictures_in_place(content: bytes, stored_name: str, part: str) -> list[str]:
    """As `data:` URIs."""
    form = form_of(content, stored_name)
    if form and part in form.essays:
        return _safe(photo.uri.partition(",")[2] for photo in form.photos.get(part, []))
    added = find_added(cells_of(content, form))
    return _among([piece for piece in added if piece.part == part], content)


def pictures_elsewhere(content: bytes, stored_name: str) -> list[str]:
    """Those of the cells that the student added outside any written part's place."""
    added = find_added(cells_of(content, form_of(content, stored_name)))
    return _among([piece for piece in added if not piece.part], content)


def _among(pieces: Sequence[Added], content: bytes) -> list[str]:
    cells = whole_cells(content) if pieces else []
    # A typed function may have added a cell, which has no picture.
    return _safe(data for n, _, text in pieces if n < len(cells) for data in _of(cells[n], text))


def _of(cell: dict[str, Any], added: str) -> Iterator[str]:
    """In base64. `added` tells the student's lines from ours, which may have a figure."""
    own_lines = {line.strip() for line in added.split("\n")}
    inline = iter(PICTURE.findall(cell["source"]))
    for line in PICTURE.sub("\0", cell["source"].replace("\0", "")).split("\n"):
        uris = [next(inline, "") for _ in range(line.count("\0"))]
        if line.replace("\0", "").strip() in own_lines:
            yield from (uri.partition(",")[2] for uri in uris)
    attachments, outputs = cell.get("attachments"), cell.get("outputs")
    for name, bundle in attachments.items() if isinstance(attachments, dict) else ():
        if f"attachment:{name}" in f"{added} {unquote(added)}":
            yield _in_bundle(bundle)
    for output in outputs if isinstance(outputs, list) else ():
        yield _in_bundle(isinstance(output, dict) and output.get("data"))


def _in_bundle(bundle: object) -> str:
    data = next(filter(None, map(bundle.get, _TYPES)), "") if isinstance(bundle, dict) else ""
    return "".join(map(str, data)) if isinstance(data, list) else str(data)


def _safe(pictures: Iterable[str]) -> list[str]:
    """Each once, with the type that its bytes have, whatever it claimed."""
    uris = []
    for data in pictures:
        try:
            picture = b64decode(data + "==")
        except (binascii.Error, ValueError):
            continue
        if signature := _SIGNATURE.match(picture):
            uris.append(f"data:image/{signature.lastgroup};base64,{b64encode(picture).decode()}")
    return list(dict.fromkeys(uris))
