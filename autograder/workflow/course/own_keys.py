"""Corrections to keys that the instructor typed. They reach work that is already handed in.

A key belongs to its text: it marks every variant that has that text. For a variant with an earlier
text it is only a rival, since the edit may have mended a typo or asked another question.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.question import Correction, Scheme
from autograder.slots import Slot
from autograder.workflow.course.record import Record
from autograder.workflow.course.tables import MARKING, OWN_KEY_KINDS, Table, without_marking


def with_own_keys(
    scheme: Scheme, record: Record, tables: Mapping[str, Table], course: Path
) -> Scheme:
    """With the keys that the tables have. A question that has no table keeps those that it had."""
    scheme = replace(scheme, keys=dict(scheme.keys), rivals=dict(scheme.rivals))
    for latest in {slot.id: slot for r in record.revisions for slot in r.slots}.values():
        table = tables.get(latest.table)
        if table and table.asked["kind"] == latest.kind and latest.kind in OWN_KEY_KINDS:
            edits = [s for s in record.slots.values() if (s.id, s.kind) == (latest.id, latest.kind)]
            is_generated = without_marking(table.asked) == without_marking(record.tables[latest.id])
            try:
                if is_generated and latest.material and _has_new_key(scheme, latest, table.asked):
                    is_generated = _has_same_files(latest, course)
                _apply(scheme, table.asked, edits, _text(latest) if is_generated else None)
            except InputError as error:
                raise InputError(f"{table.where}: {error}") from None
    return scheme


def _apply(scheme: Scheme, typed: Mapping[str, Any], edits: Sequence[Slot], text: object) -> None:
    for slot in edits:
        scheme.rivals.pop(slot.label, None)
        if _text(slot) != text:
            # An earlier choice may have had no such option, and then it cannot be its key.
            with suppress(InputError):
                scheme.rivals[slot.label] = _correction(slot, typed)
        elif all(slot.options.get(name) == typed.get(name) for name in MARKING):
            scheme.keys.pop(slot.label, None)
        else:
            scheme.keys[slot.label] = _correction(slot, typed)


def _text(slot: Slot) -> object:
    options = {name: own for name, own in slot.options.items() if name not in MARKING}
    return slot.wording, slot.material, options


def _has_new_key(scheme: Scheme, slot: Slot, typed: Mapping[str, Any]) -> bool:
    """Whether it is another than the one that marks the slot so far."""
    if slot.label in scheme.keys:
        return _correction(slot, typed).answer != scheme.keys[slot.label].answer
    return typed.get("key") != slot.options.get("key")


def _has_same_files(slot: Slot, course: Path) -> bool:
    """The model and the wording that the question shows are part of its text."""
    from autograder.authoring.material import Material

    try:
        return Material(course).digest(slot) == slot.material
    except (InputError, OSError):
        return False


def _correction(slot: Slot, typed: Mapping[str, Any]) -> Correction:
    from autograder.authoring.own_keys import correction

    return correction(slot.kind, slot.options, typed)
