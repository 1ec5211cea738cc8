"""Storing and loading releases, variants and results, as versioned JSON."""

import re
from collections.abc import Hashable
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Struct

from autograder.errors import InputError, unknown
from autograder.files import write_atomically
from autograder.lms.roster import normal_id
from autograder.question import FORMAT, Release, Variant
from autograder.workflow.course import Assignment

T = TypeVar("T")

encode = msgspec.json.Encoder(enc_hook=str).encode
_VERSION = re.compile(rb'\s*\{\s*"format":\s*(\d{1,9})')


@lru_cache(maxsize=256)
def _fraction(_type: type, text: str) -> Fraction:
    return Fraction(text)


@cache
def _decoder(schema: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(schema, dec_hook=_fraction)


def readable(value: Any, levels: int, indent: bytes = b"\n") -> bytes:
    """JSON with an item on each line for so many levels, and compact below them."""
    items: list[tuple[bytes, Any]] = []
    if levels and isinstance(value, Struct | dict):
        fields = msgspec.structs.asdict(value) if isinstance(value, Struct) else value
        items = [(encode(name) + b": ", item) for name, item in fields.items()]
    elif levels and isinstance(value, list) and value and _is_record(value[0]):
        items = [(b"", item) for item in value]
    if not items:
        return encode(value)
    inner = indent + b" "
    body = b",".join([inner + label + readable(item, levels - 1, inner) for label, item in items])
    return (b"[%b%b]" if isinstance(value, list) else b"{%b%b}") % (body, indent)


def _is_record(value: Any) -> bool:
    return isinstance(value, Struct) and not value.__struct_config__.array_like


def load(path: Path, schema: type[T], remedy: str) -> T:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} is missing. {remedy}") from None
    # The version comes first in the file, so that it can be checked before the rest is read.
    if (version := _VERSION.match(content)) and int(version[1]) != FORMAT:
        raise InputError(f"{path} has format {int(version[1])}. Upgrade autograder to open it.")
    try:
        record: T = _decoder(cast(Hashable, schema)).decode(content)
    except (msgspec.DecodeError, UnicodeDecodeError, ZeroDivisionError) as error:
        raise InputError(f"{path} is damaged ({error}). {remedy}") from None
    return record


def release_path(assignment: Assignment) -> Path:
    return assignment.folder("releases") / "release.json"


def variant_path(assignment: Assignment, code: str) -> Path:
    return assignment.folder("releases").joinpath("variants", f"{code}.json")


def _remedy(assignment: Assignment) -> str:
    return (
        f"Restore it from your backup. Without the file, `autograder generate {assignment.name}` "
        "draws it again from the seed."
    )


def load_release(assignment: Assignment) -> Release:
    if not release_path(assignment).exists():
        name = assignment.name
        raise InputError(f"{name} has no release yet. Run `autograder generate {name}` first.")
    return load(release_path(assignment), Release, _remedy(assignment))


def load_variant(assignment: Assignment, code: str) -> Variant:
    return load(variant_path(assignment, code), Variant, _remedy(assignment))


class _Owned(Struct):
    student: str


def load_owner(assignment: Assignment, code: str) -> str:
    return load(variant_path(assignment, code), _Owned, _remedy(assignment)).student


def save_release(assignment: Assignment, release: Release) -> None:
    write_atomically(release_path(assignment), readable(release, levels=2) + b"\n")


def select(release: Release, student: str | None) -> dict[str, str]:
    """The variant codes of one student, or of all."""
    if student is None:
        return release.variants
    if (student := normal_id(student)) not in release.variants:
        raise InputError(f"{release.assignment}: {unknown('student', student, release.variants)}")
    return {student: release.variants[student]}
