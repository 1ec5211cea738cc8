"""Storing and loading releases and variants."""

from pathlib import Path

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.question import Release, Variant
from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.stored import load, readable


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
    code: str


def load_code(path: Path) -> str:
    return load(path, _Owned, "Delete it.").code


def load_owner(assignment: Assignment, code: str) -> str:
    return load(variant_path(assignment, code), _Owned, _remedy(assignment)).student


class Owners:
    """Whose each variant is, even one that has been replaced."""

    def __init__(self, assignment: Assignment, release: Release) -> None:
        self.assignment = assignment
        self._known: dict[str, str | None] = {code: who for who, code in release.variants.items()}

    def of(self, code: str) -> str | None:
        if code not in self._known:
            replaced = variant_path(self.assignment, code).exists()
            self._known[code] = load_owner(self.assignment, code) if replaced else None
        return self._known[code]


def save_release(assignment: Assignment, release: Release) -> None:
    write_atomically(release_path(assignment), readable(release, levels=2) + b"\n")
