"""Corrections to keys that the instructor typed. They reach work that is already handed in.

If only the key of a question changes, it is corrected for everyone. If its text changes with it, it
may be a correction or another question, and staff have to say which.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import InputError
from autograder.question import Correction
from autograder.slots import Slot
from autograder.workflow.course.tables import MARKING, Asked, without_marking


class KeyGroup(Struct, frozen=True):
    """Edits of a question that are known to have one key."""

    marking: dict[str, Any]
    edits: list[int]
    """Empty if the assignment file has this key, but it has not been generated."""


def _marking(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in MARKING if name in options}


def regroup(
    groups: Sequence[KeyGroup], slot: Slot, generated: Asked, typed: Asked | None
) -> list[KeyGroup]:
    """The groups of a question, of which the last has its newest key.

    `slot` and `generated` are the question as last generated, and `typed` is as the file has it.
    """
    if typed is None and groups and any(slot.edit in group.edits for group in groups):
        return list(groups)
    groups = [group for group in groups if group.edits]
    if not groups or slot.edit not in groups[-1].edits:
        groups = [replace(g, edits=[n for n in g.edits if n != slot.edit]) for g in groups]
        groups = _with_edit(groups, _marking(generated), [slot.edit])
    if typed is None or typed["kind"] != generated["kind"]:
        return groups
    if without_marking(typed) == without_marking(generated):
        return [*groups[:-1], replace(groups[-1], marking=_marking(typed))]
    return _with_edit(groups, _marking(typed), [])


def _with_edit(groups: list[KeyGroup], marking: dict[str, Any], edits: list[int]) -> list[KeyGroup]:
    if groups and groups[-1].marking.get("key") == marking.get("key"):
        return [*groups[:-1], KeyGroup(marking, [*groups[-1].edits, *edits])]
    return [*groups, KeyGroup(marking, edits)]


def corrections(
    groups: Sequence[KeyGroup], slots: Mapping[str, Slot], current: Slot
) -> tuple[dict[str, Correction], dict[str, Correction]]:
    """By the labels of slots: their corrected keys, and newer keys that may be theirs too."""
    keys, rivals = {}, {}
    for group in groups:
        for slot in filter(None, [slots.get(f"{current.id}@{edit}") for edit in group.edits]):
            if group.marking != _marking(slot.options):
                # An earlier edit of a choice may not have had the option that is now the key.
                with suppress(*[] if slot.edit == current.edit else [InputError]):
                    keys[slot.label] = _correction(slot, group.marking)
            if group.marking.get("key") != groups[-1].marking.get("key"):
                with suppress(InputError):
                    rivals[slot.label] = _correction(slot, groups[-1].marking)
    return keys, rivals


def _correction(slot: Slot, marking: Mapping[str, Any]) -> Correction:
    from autograder.authoring.own_keys import correction

    return correction(slot.kind, slot.options, marking)
