"""Lists of points and the other rules for marking. They reach work that is already handed in."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import Literal

from msgspec import Raw, Struct
from msgspec.structs import replace

from autograder.errors import InputError, unknown
from autograder.slots import Marking, Slot
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.record import Record, load_stored
from autograder.workflow.course.tables import OWN_KEY_KINDS, Table, without_marking


class _Part(Struct):
    mistakes: dict[str, Raw]


class _Question(Struct):
    slot: Slot
    parts: list[_Part]


class _Variant(Struct):
    format: Literal[2]
    questions: list[_Question]


class _Drawn(Struct):
    counts: set[int]
    """The numbers of parts that its variants have."""
    mistakes: set[str]


class Markings:
    """No kind is run here, so the stored variants tell which parts and mistakes a question has."""

    def __init__(self, assignment: Assignment, record: Record) -> None:
        self._assignment, self._record = assignment, record

    def edited(
        self, before: Mapping[str, Marking], tables: Mapping[str, Table]
    ) -> dict[str, Marking]:
        """By the label of each slot. A question that has no table keeps the marking that it had."""
        markings = {}
        for label, slot in self._record.slots.items():
            markings[label] = before.get(label, slot.marking)
            table = tables.get(slot.table)
            if table and table.marking != markings[label]:
                markings[label] = self._edited(slot, markings[label], table)
        return markings

    def _edited(self, slot: Slot, old: Marking, table: Table) -> Marking:
        request, new = table.request, table.marking
        typed = replace(
            slot, kind=" or ".join(request.kinds), options=table.asked, parts=request.part_names
        )
        fits = typed.layout == slot.layout and self._has_as_many_parts(slot, old, table)
        if self._is_as_generated(slot, table):
            self._check(slot, table, fits)
        else:
            new = replace(new, credit=self._beyond_reach(old, table) | new.credit)
        # A list of points for other parts says nothing about these.
        return new if fits else replace(new, weights=old.weights)

    def _has_as_many_parts(self, slot: Slot, old: Marking, table: Table) -> bool:
        """As the table asks for. Without a list of points, its own variants have to tell."""
        if table.marking.weights:
            return self._drawn[slot.label].counts == {len(table.marking.weights)}
        return not old.weights or any(
            self._drawn[current.label].counts == self._drawn[slot.label].counts
            for current in self._current(table)
        )

    def _current(self, table: Table) -> list[Slot]:
        """The table's questions, unless it has been edited since they were generated."""
        slots = [slot for slot in self._record.revision.slots if slot.table == table.id]
        return [slot for slot in slots if self._is_as_generated(slot, table)]

    def _beyond_reach(self, old: Marking, table: Table) -> dict[str, Fraction]:
        """The credit for mistakes that the table cannot name, as its question has lost them."""
        known = [self._mistakes(current, table) for current in self._current(table)]
        return {
            name: share
            for name, share in old.credit.items()
            if not any(name in own for own in known)
        }

    def _mistakes(self, slot: Slot, table: Table) -> set[str]:
        if slot.kind in OWN_KEY_KINDS:
            return {*table.options.get("mistakes", ())}
        return self._drawn[slot.label].mistakes

    def _is_as_generated(self, slot: Slot, table: Table) -> bool:
        recorded = without_marking(self._record.tables[slot.table])
        return slot in self._record.revision.slots and without_marking(table.asked) == recorded

    def _check(self, slot: Slot, table: Table, fits: bool) -> None:
        if not fits and (counts := self._drawn[slot.label].counts):
            raise InputError(
                f"{table.where}: points lists {len(table.marking.weights)}, but the number of "
                f"parts is {' or '.join(map(str, sorted(counts)))}. Give one number for each part, "
                "or one in all."
            )
        for name in table.marking.credit.keys() - slot.marking.credit.keys():
            met = self._mistakes(slot, table)
            if name not in met:
                raise InputError(f"{table.where}: credit: {unknown('mistake', name, sorted(met))}")

    @cached_property
    def _drawn(self) -> defaultdict[str, _Drawn]:
        by_label = defaultdict[str, _Drawn](lambda: _Drawn(set(), set()))
        for path in self._assignment.folder("releases").glob("variants/*.json"):
            for question in load_stored(path, _Variant).questions:
                drawn = by_label[question.slot.label]
                drawn.counts.add(len(question.parts))
                drawn.mistakes.update(*[part.mistakes for part in question.parts])
        return by_label
