"""Gradescope: the roster or the scores, and the metadata of an export of submissions."""

import re
from datetime import datetime
from typing import Any

from autograder.errors import InputError
from autograder.lms.exports import EMAIL, ID, Export, has
from autograder.lms.identity import Identity, Origin, Record

LARGEST_METADATA = 64 * 2**20
SUBMISSION = re.compile(r"submission_\d+")
EXPORT = re.compile(r"assignment_\d+_export")

_DEEPEST = 50
_MOST_REPEATED = 1_000_000
_LARGEST_GROUP = 100


class Scores(Export):
    system = "gradescope"
    keys = (("sis", ("sid",)), ("email", EMAIL))

    @staticmethod
    def fits(header: list[str]) -> bool:
        return has(header, ("sid",), EMAIL) and not has(header, ID)


def read_metadata(folder: str, name: str, content: bytes) -> Record | None:
    if name != "submission_metadata.yml" or b":submitters:" not in content:
        return None
    import yaml

    try:
        if len(content) > LARGEST_METADATA:
            raise ValueError(f"it is over the limit of {LARGEST_METADATA // 2**20} MB")
        submissions = _load(content)
        if not isinstance(submissions, dict):
            raise ValueError("it lists no submissions")
        entries = {key: _origin(key, entry) for key, entry in submissions.items()}
    except (yaml.YAMLError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{folder}{name} cannot be read: {cause}. Export the submissions again."
        ) from None
    return Record("gradescope", folder, entries)


def metadata_without(content: bytes, keys: list[str]) -> bytes:
    """Each submission is a line at the margin, and the indented ones below it."""
    names = "|".join(map(re.escape, keys)).encode()
    return re.sub(rb"""(?m)^["']?(?:%b)["']?:.*\n?(?:(?:[ \t].*)?\n)*""" % names, b"", content)


def _origin(key: str, entry: object) -> Origin:
    if not isinstance(entry, dict):
        raise ValueError(f"{key} is not a submission")
    people = entry.get(":submitters") or []
    if not isinstance(people, list) or not all(isinstance(person, dict) for person in people):
        raise ValueError(f"{key} has no list of submitters")
    if len(people) > _LARGEST_GROUP:
        raise ValueError(f"{key} has more than {_LARGEST_GROUP} submitters")
    who = []
    for person in people:
        keys = [("sis", _text(person, ":sid")), ("email", _text(person, ":email"))]
        who.append(Identity(tuple(key for key in keys if key[1]), _text(person, ":name")))
    written = re.sub(r" (?=Z$|[+-]\d)", "", _text(entry, ":created_at").replace("UTC", "Z"))
    digits = re.search(r"\d{1,18}", key)
    return Origin(
        "gradescope",
        tuple(who),
        time=datetime.fromisoformat(written) if written else None,
        order=int(digits[0]) if digits else None,
    )


def _text(mapping: dict[str, object], key: str) -> str:
    return value.strip() if isinstance(value := mapping.get(key), str) else ""


def _load(content: bytes) -> object:
    """YAML with every scalar as text, so that 0001 keeps its zeros.

    Built from the parser's events: PyYAML's own loaders bound neither depth nor aliases, and the
    fast one overflows the stack.
    """
    import yaml

    anchors: dict[str, tuple[object, int]] = {}
    opened: list[tuple[list[Any], str | None, int]] = []
    items: list[Any] = []
    size = repeated = 0
    for event in yaml.parse(content, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        size += 1
        if isinstance(event, yaml.ScalarEvent):
            items.append("" if event.value in ("~", "null") and not event.style else event.value)
            if event.anchor:
                anchors[event.anchor] = items[-1], 1
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((items, event.anchor, size))
            items = []
            if len(opened) > _DEEPEST:
                raise ValueError(f"it is nested more than {_DEEPEST} deep")
        elif isinstance(event, yaml.CollectionEndEvent):
            value: object = items
            if isinstance(event, yaml.MappingEndEvent):
                pairs = zip(items[::2], items[1::2], strict=True)
                value = {key: item for key, item in pairs if isinstance(key, str)}
            items, anchor, start = opened.pop()
            items.append(value)
            if anchor:
                anchors[anchor] = value, size - start
        elif isinstance(event, yaml.AliasEvent):
            value, weight = anchors.get(event.anchor or "", ("", 1))
            items.append(value)
            size, repeated = size + weight, repeated + weight
            if repeated > _MOST_REPEATED:
                raise ValueError(f"its aliases repeat more than {_MOST_REPEATED:,} values")
    return items[0] if items else None
