"""What the zip knows of the assignment."""

from hashlib import sha256
from pathlib import Path
from typing import Literal

from msgspec import Struct

from autograder.lms.identity import folded
from autograder.question import Variant
from autograder.workflow.course.stored import load
from autograder.workflow.decisions.log import Amend

BUNDLE = "assignment.json"
_REMEDY = "Export the autograder again."


class Bundle(Struct):
    format: Literal[2]
    title: str
    salt: str
    amendments: list[Amend]
    owners: dict[str, list[str]]
    """For each variant, the hashed addresses of those who were given it."""


def hashed(salt: str, address: str) -> str:
    return sha256(f"{salt}\n{folded(address)}".encode()).hexdigest()[:32]


def place_of(code: str) -> str:
    return f"variants/{code}.json"


def load_bundle(source: Path) -> Bundle:
    return load(source / BUNDLE, Bundle, _REMEDY)


def bundled_variant(source: Path, code: str) -> Variant:
    return load(source / place_of(code), Variant, _REMEDY)
