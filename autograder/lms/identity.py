"""What a learning system says about a person, and about a file that they handed in."""

import re
import unicodedata
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

Key = tuple[str, str]
"""A scheme and a value: `sis` for the institution's number, `login`, `email`, or a system's own."""

_UNSEEN = ("Zs", "Zl", "Zp", "Cc", "Cf")


class Identity(NamedTuple):
    keys: tuple[Key, ...]
    """Keys of one scheme are alternatives: one of them is this person's."""
    name: str = ""


class Origin(Struct, frozen=True):
    system: str
    who: tuple[Identity, ...]
    """Several for a group."""
    time: datetime | None = None
    """Naive means the course's time zone."""
    order: int | None = None
    """Higher for a later attempt, where there is no time."""
    late: bool | None = None
    """None if the system does not say."""
    feedback: str = ""
    """The path of the feedback page in an archive for upload; empty if the system takes none."""
    first_time: datetime | None = None
    """The earliest that was ever given, where the system tells only of the last attempt."""


class Record(Struct, frozen=True):
    """A side file in which a system describes submissions."""

    system: str
    folder: str
    entries: dict[str, Origin] = {}
    groups: dict[str, list[str]] = {}
    """The entries of each group's members."""


class Label(NamedTuple):
    """The start of a file's or folder's name, as a system wrote it."""

    length: int
    origin: Origin


def name_words(name: str) -> list[str]:
    """Without case, accents or punctuation."""
    if not name.isascii():
        letters = unicodedata.normalize("NFKD", name)
        name = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", name.casefold())


def folded(text: str) -> str:
    """Without case, spaces or Unicode form. templates/pickup/pickup.js does the same."""
    letters = [
        c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) not in _UNSEEN
    ]
    return unicodedata.normalize("NFKC", "".join(letters).lower().upper().lower())
