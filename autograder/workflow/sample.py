"""Previewing a kind, with no course."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from autograder.authoring.kind import load_kind
from autograder.question import Question, Slot
from autograder.rng import Rng


def sample(
    kind: str, count: int = 1, *, seed: str = "sample", options: Mapping[str, Any] | None = None
) -> list[Question]:
    chosen = load_kind(kind)
    slots = [
        Slot(kind, chosen.settle(options or {}), repeat, Fraction(1)) for repeat in range(count)
    ]
    return [chosen.question(Rng(seed, slot.identity), slot, slot.repeat + 1) for slot in slots]
