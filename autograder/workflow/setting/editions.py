"""The covers and points with which an exam was generated before, as it may have been printed so."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from autograder.files import write_atomically
from autograder.question import FORMAT, Cover, Release
from autograder.slots import Slot
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.stored import encode, load, readable


class _Edition(Struct):
    cover: Cover
    slots: list[Slot]
    variants: list[str]
    """Digests of the codes, so that an erased student's is not left here."""


class _Earlier(Struct):
    format: Literal[1]
    editions: list[_Edition]


def keep_edition(assignment: Assignment, before: Release, release: Release) -> None:
    """Record how the variants of `before` were printed, if `release` no longer tells."""
    codes = set(filter(None, before.variants.values()))
    if _face(before) == _face(release):
        codes -= set(release.variants.values())
    if before.cover.exam and codes:
        editions = [*_earlier(assignment), _Edition(before.cover, before.slots, _digests(codes))]
        write_atomically(_path(assignment), readable(_Earlier(FORMAT, editions), levels=3) + b"\n")


def editions_of(assignment: Assignment, release: Release, code: str) -> list[Release]:
    """Each way in which the variant has been generated, the latest first."""
    (digest,) = _digests([code])
    found = [
        replace(release, cover=edition.cover, slots=edition.slots)
        for edition in reversed(_earlier(assignment))
        if digest in edition.variants
    ]
    if code in release.variants.values() or not found:
        found.insert(0, release)
    return list({_face(edition): edition for edition in found}.values())


def _face(release: Release) -> bytes:
    return encode([release.cover, [(slot.identity, slot.points) for slot in release.slots]])


def _digests(codes: Iterable[str]) -> list[str]:
    return sorted(sha256(code.encode()).hexdigest()[:12] for code in codes)


def _path(assignment: Assignment) -> Path:
    return assignment.folder("releases") / "earlier.json"


def _earlier(assignment: Assignment) -> list[_Edition]:
    path, remedy = _path(assignment), "Restore it from your backup, or delete it."
    return load(path, _Earlier, remedy).editions if path.exists() else []
