"""Looking at kinds. It needs no course, but one brings its own kinds and models."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from autograder.authoring.bank import Bank
from autograder.authoring.kind import Kind
from autograder.question import Question
from autograder.rng import Rng
from autograder.slots import Slot
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.toml_files import Request, convert


def bank_of(course: CourseFolder | None) -> Bank:
    return Bank(course.root if course else None)


def all_kinds(course: CourseFolder | None = None) -> list[Kind]:
    return bank_of(course).kinds()


def wording_of(kind: str, course: CourseFolder | None = None) -> str:
    return bank_of(course).kind(kind).wording.text


def slot_alone(kind: Kind, options: Mapping[str, Any]) -> Slot:
    """Among the options may be `parts`, as in an assignment file."""
    own = dict(options)
    request = convert({"kind": kind.name, "parts": own.pop("parts", "")}, Request, kind.name)
    slot = Slot.alone(kind.name, kind.settle(own, also_valid=["parts"]))
    return replace(slot, parts=request.part_names)


def sample(
    kind: str,
    count: int = 1,
    *,
    seed: str = "sample",
    options: Mapping[str, Any] | None = None,
    course: CourseFolder | None = None,
) -> list[Question]:
    chosen = bank_of(course).kind(kind)
    first = slot_alone(chosen, options or {})
    slots = [
        replace(first, stream=Slot.alone(first.kind, first.options, repeat).stream)
        for repeat in range(count)
    ]
    return [chosen.question(Rng(seed, slot.stream), slot, slot.repeat + 1) for slot in slots]
