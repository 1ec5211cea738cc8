"""The frozen record of an assignment: its revisions, and whose each variant is."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.formats.id_grid import IdGrid
from autograder.question import Revision, Variant
from autograder.slots import Slot
from autograder.workflow.course.cache import digest
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.stored import load, readable

S = TypeVar("S", bound=Struct)


class Record(Struct, frozen=True):
    format: Literal[2]
    term: str
    revisions: list[Revision]
    """The oldest first. They are only ever added to."""
    tables: dict[str, dict[str, Any]]
    """By each question's id, what its table in the assignment file asked when last generated."""
    formats: list[str]
    """Those that have been written."""
    variants: dict[str, str]
    """Each student's current variant code or, with versions, each letter's."""
    replaced: dict[str, list[str]] = {}
    """The codes that they had before, the oldest first."""
    names: dict[str, str] = {}
    """Those that are printed, if each student has an exam of their own."""
    dropped: list[str] = []
    """Whose exam is no longer wanted, so is not in the file for the print shop."""
    class_size: int = 0
    """For how many students an exam is printed."""
    id_grid: IdGrid | None = None
    """That of an exam's extra sheets and, with versions, of its cover."""

    @property
    def revision(self) -> Revision:
        """The current one."""
        return self.revisions[-1]

    @property
    def slots(self) -> dict[str, Slot]:
        """All that have been generated, by their labels, each as it was last printed."""
        return {slot.label: slot for revision in self.revisions for slot in revision.slots}

    def codes_of(self, owner: str) -> list[str]:
        """The current one last."""
        current = [self.variants[owner]] if owner in self.variants else []
        return [*self.replaced.get(owner, []), *current]


def paper_digest(revision: Revision) -> str:
    """Of its questions and points. A clone numbers its revisions by itself, but agrees on this."""
    return digest([(slot.label, slot.points, *slot.marking.weights) for slot in revision.slots])


def variant_path(assignment: Assignment, code: str) -> Path:
    return assignment.folder("releases").joinpath("variants", f"{code}.json")


def _remedy(assignment: Assignment) -> str:
    return (
        f"Restore it from your backup. Without the file, `autograder generate {assignment.name}` "
        "draws it again from the seed."
    )


def load_record(assignment: Assignment) -> Record:
    if not assignment.record_file.exists():
        name = assignment.name
        raise InputError(
            f"{name} has not been generated yet. Run `autograder generate {name}` first."
        )
    return load(assignment.record_file, Record, _remedy(assignment))


def save_record(assignment: Assignment, record: Record) -> None:
    write_atomically(assignment.record_file, readable(record, levels=4) + b"\n")


def load_variant(assignment: Assignment, code: str) -> Variant:
    return load(variant_path(assignment, code), Variant, _remedy(assignment))


def variant_json(variant: Variant) -> bytes:
    return readable(variant, levels=5) + b"\n"


class _Placed(Struct):
    slot: Slot


class VariantHeader(Struct):
    """What can be read of a variant without its texts."""

    format: Literal[2]
    code: str
    student: str
    revision: int
    questions: list[_Placed]


def load_header(path: Path) -> VariantHeader:
    return load_stored(path, VariantHeader)


def load_stored(path: Path, schema: type[S]) -> S:
    """As much of a variant as the schema has."""
    return load(path, schema, "Restore it from your backup, or delete it.")


class VariantIndex:
    """Whose each variant is and what it asks, even if it has been replaced."""

    def __init__(
        self, assignment: Assignment, record: Record, merged: Mapping[str, str] | None = None
    ) -> None:
        """`merged` gives the student for an id under which they were taken for someone else."""
        self.assignment, self.record, self._merged = assignment, record, merged or {}
        self._current = {code: owner for owner, code in record.variants.items()}
        self._replaced: dict[str, tuple[str, list[Slot]]] = {}
        self._shared: dict[int, list[Slot]] = {}

    def owner(self, code: str) -> str:
        """Empty if the record has no such variant."""
        owner = self._current.get(code) or self._read(code)[0]
        return self._merged.get(owner, owner)

    def slots(self, code: str) -> list[Slot]:
        return self.record.revision.slots if code in self._current else self._read(code)[1]

    def _read(self, code: str) -> tuple[str, list[Slot]]:
        if code not in self._replaced and (path := variant_path(self.assignment, code)).exists():
            header = load_header(path)
            slots = [question.slot for question in header.questions]
            # The variants of one revision have equal slots, which a large class holds only once.
            shared = self._shared.setdefault(header.revision, slots)
            self._replaced[code] = header.student, shared if shared == slots else slots
        return self._replaced.get(code, ("", []))
