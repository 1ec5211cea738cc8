"""Versioned JSON, in which fractions are exact."""

import re
from collections.abc import Hashable
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast, get_args

import msgspec
from msgspec import Struct

from autograder.errors import InputError
from autograder.question import FORMAT

T = TypeVar("T")
BACKUP = "before-conversion.zip"
"""Has the files beside it as they were before they were brought to the present format."""

encode = msgspec.json.Encoder(enc_hook=str).encode
_VERSION = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{(?:"type":\s*"\w+",)?\s*"format":\s*(\d{1,9})')


@lru_cache(maxsize=1024)
def fraction(_type: type, text: str) -> Fraction:
    return Fraction(text)


@cache
def decoder(schema: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(schema, dec_hook=fraction)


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


def format_of(content: bytes) -> int | None:
    """The version comes first, so that it can be checked before the rest is read."""
    found = _VERSION.match(content)
    return int(found[1]) if found else None


def is_older(path: Path) -> bool:
    """Whether the file, or any line of a log, has a format from before the present one."""
    with path.open("rb") as stream:
        starts = [line[:100] for line in stream] if path.suffix == ".jsonl" else [stream.read(100)]
    return any((format_of(start) or FORMAT) < FORMAT for start in starts)


def check_format(content: bytes, expected: int, where: object) -> None:
    found = format_of(content) or expected
    if found > expected:
        raise InputError(f"{where} has format {found}. Upgrade autograder to open it.")
    if found < expected:
        raise InputError(
            f"{where} has the older format {found}. Any command converts it when it opens the "
            "course, so run `autograder status`."
        )


@cache
def _format_for(schema: type) -> int:
    version: int = get_args(schema.__annotations__["format"])[0]
    return version


def load(path: Path, schema: type[T], remedy: str) -> T:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} is missing. {remedy}") from None
    check_format(content, _format_for(cast(Hashable, schema)), path)
    try:
        record: T = decoder(cast(Hashable, schema)).decode(content)
    except (msgspec.DecodeError, UnicodeDecodeError, ZeroDivisionError) as error:
        raise InputError(f"{path} is damaged ({error}). {remedy}") from None
    return record
