"""The pictures of a written answer. Only what is plainly a raster picture gets a raster's type."""

import binascii
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from autograder.grading.cells import PICTURE
from autograder.grading.essays import Added
from autograder.grading.held import can_be_shown

_SIGNATURE = re.compile(
    rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8)|(?P<webp>RIFF.{4}WEBP)", re.DOTALL
)
_TYPES = ("image/png", "image/jpeg", "image/jpg", "image/gif", "image/webp")
_TYPE = re.compile(r"data:image/[a-z+]{1,20};base64")
# `read_cells` has taken the data out of an inline picture.
_MARKUP = re.compile(
    r'!\[[^\]\n]{0,200}\]\((?:attachment:([^)"\n]{1,200}))?(?: ?"[^"\n]{0,200}")?\)'
    r"""|<img [^<>]{0,200}?src=["'](?:attachment:([^"'\n]{1,200}))?["'][^<>]{0,200}>"""
)


class Pictures(NamedTuple):
    uris: tuple[str, ...] = ()
    attached: frozenset[str] = frozenset()
    """The names by which a text refers to some of them."""

    def taken_from(self, text: str) -> str:
        """The text without their markup. That of a picture which is missing stays."""

        def rest(found: re.Match[str]) -> str:
            name = (found[1] or found[2] or "").strip()
            return found[0] if name and self.attached.isdisjoint([name, unquote(name)]) else ""

        return (_MARKUP.sub(rest, text) if self.uris else text).strip()


def pictures_among(pieces: Sequence[Added], cells: Sequence[dict[str, Any]]) -> Pictures:
    # A typed function may have added a cell, which has no picture.
    found = [pair for n, _, text, _ in pieces if n < len(cells) for pair in _of(cells[n], text)]
    return Pictures(checked(uri for _, uri in found), frozenset(n for n, uri in found if uri))


def _of(cell: dict[str, Any], added: str) -> Iterator[tuple[str, str]]:
    """Each after its name, if any. `added` tells the student's lines from ours and our figures."""
    own_lines = {line.strip() for line in added.split("\n")}
    inline = iter(PICTURE.findall(cell["source"]))
    for line in PICTURE.sub("\0", cell["source"].replace("\0", "")).split("\n"):
        uris = [next(inline, "") for _ in range(line.count("\0"))]
        if line.replace("\0", "").strip() in own_lines:
            yield from (("", uri) for uri in uris)
    attachments = cell.get("attachments")
    for name, bundle in attachments.items() if isinstance(attachments, dict) else ():
        if f"attachment:{name}" in f"{added} {unquote(added)}":
            yield name, _in_bundle(bundle)
    yield from (("", uri) for uri in drawn_by(cell))


def drawn_by(cell: dict[str, Any]) -> Iterator[str]:
    outputs = cell.get("outputs")
    for output in outputs if isinstance(outputs, list) else ():
        yield _in_bundle(isinstance(output, dict) and output.get("data"))


def _in_bundle(bundle: object) -> str:
    if not isinstance(bundle, dict):
        return ""
    kind = next((k for k in (*_TYPES, *bundle) if k.startswith("image/") and bundle.get(k)), "")
    data = bundle.get(kind, "")
    data = "".join(map(str, data)) if isinstance(data, list) else str(data)
    if data.lstrip().startswith("<"):  # An SVG may be kept as text.
        data = b64encode(data.encode(errors="replace")).decode()
    return f"data:{kind};base64,{data}" if data else ""


def checked(pictures: Iterable[str]) -> tuple[str, ...]:
    """Each once, with the type that its bytes have, whatever it claimed."""
    uris = []
    for uri in filter(None, pictures):
        start, _, data = uri.partition(",")
        try:
            picture = b64decode(data + "==")
        except (binascii.Error, ValueError):
            picture = data.encode(errors="replace")
        if signature := _SIGNATURE.match(picture):
            start = f"data:image/{signature.lastgroup};base64"
        elif can_be_shown(uri) or not _TYPE.fullmatch(start):
            start = "data:image/unknown;base64"
        uris.append(f"{start},{b64encode(picture).decode()}")
    return tuple(dict.fromkeys(uris))
