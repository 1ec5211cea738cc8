"""Who a row's id stands for, and which variant its version code does."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from autograder import variant_code
from autograder.lms.answer_sheets import Cell, Layout, SheetRow
from autograder.lms.identity import name_words
from autograder.lms.spreadsheets import bare
from autograder.workflow.course.record import VariantIndex
from autograder.workflow.course.roster import Roster
from autograder.workflow.intake.matching import is_letter, other_assignment
from autograder.workflow.reasons import Advice, AnothersName, Reason

_NUMBER = re.compile(r"[\d.,]+(?:E[+-]?\d+)?", re.IGNORECASE)
_WHOLE = re.compile(r"(\d+)[.,]0+")


class Code(NamedTuple):
    variant: str = ""
    owner: str = ""
    problem: str = ""
    elsewhere: bool = False
    """Whether it is another assignment's."""


class Owner(NamedTuple):
    student: str = ""
    """Empty if the row is nobody's."""
    problem: Reason | None = None
    candidates: Sequence[str] = ()
    """The students whom its id could then mean."""


def _name(text: str) -> str:
    return " ".join(sorted(name_words(text)))


class Labels:
    def __init__(self, index: VariantIndex, roster: Roster) -> None:
        self._index, self._directory, self._roster = index, roster.directory, roster.students
        self._contested = roster.contested
        self.has_versions = index.record.revision.has_versions
        self._codes: dict[str, Code] = {}

    def code(self, cell: Cell) -> Code:
        if cell.problem:
            return Code(problem=cell.problem)
        if cell.text not in self._codes:
            self._codes[cell.text] = self._code(bare(cell.text))
        return self._codes[cell.text]

    def _code(self, text: str) -> Code:
        copy = "Copy the code from the student's paper."
        typed = re.sub(r"^VERSION|^VARIANT|[\W_]", "", text.upper())
        if is_letter(typed):
            return Code(problem=f"A letter alone has no check against a slip. {copy}")
        letter, body = (typed[0], typed[1:]) if len(typed) == 9 else ("", typed)
        code = variant_code.as_meant(body.zfill(8) if body.isdigit() else body)
        if code and variant_code.is_valid(code):
            if (owner := self._index.owner(code)) and letter in ("", owner):
                return Code(code, owner)
            if other := not owner and other_assignment(self._index.assignment, code):
                return Code(problem=f"It is a code of another assignment, {other}.", elsewhere=True)
        if _NUMBER.fullmatch(text):
            return Code(problem=f"It has become a number. Format the cell as text. {copy}")
        return Code(problem=f"It is no code of this exam, so it is mistyped. {copy}")

    def student(self, layout: Layout, row: SheetRow) -> Owner:
        cell, version, name = map(row.labels.get, ("id", "version", "name"))
        owner = self.code(version).owner if version and not self.has_versions else ""
        named = self._named.get(_name(name.text), []) if name else []
        found = self.candidates(cell.text) if cell else [owner] * bool(owner)
        if cell and (holder := self._contested.get(bare(cell.text).casefold())):
            candidates = sorted({*found, holder.id})
            found = [student for student in candidates if student in [*named, owner]]
            if len(found) != 1:
                remedy = "Fill in the name, or use the e-mail address as the id."
                problem = Advice(f"{cell}, an id that two people have had. {remedy}")
                return Owner("", problem, candidates)
        if len(found) > 1:
            found = [student for student in found if student in [*named, owner]] or found
        if len(found) == 1 and not (cell and cell.problem):
            if name and named and found[0] not in named:
                return Owner(found[0], AnothersName(name.where, named[0], found[0]))
            return Owner(found[0])
        if not cell:
            where = layout.where("id", row.number)
            return Owner("", Advice(f"{where}: the row has no id. Type the student's."))
        if len(found) > 1:
            zeros = f"It could be {' or '.join(found)}, as spreadsheets drop leading zeros."
            remedy = "Fill in the name, or use the e-mail address as the id."
            return Owner("", Advice(f"{cell}. {zeros} {remedy}"), found)
        likely = f" The row seems to be that of {owner or named[0]}." if owner or named else ""
        return Owner(
            "", Advice(f"{cell}, which is no id on the roster.{likely} Type the id as text.")
        )

    def candidates(self, typed: str) -> list[str]:
        if not (student := self._directory.find(typed)):
            whole = _WHOLE.fullmatch(typed := bare(typed))
            student = self._directory.find(typed := whole[1] if whole else typed)
        # Only the ids that are longer can have lost zeros to become this.
        padded = [id_ for n, id_ in self._padded.get(typed.lstrip("0"), []) if n > len(typed)]
        exact = [student.id] if student else []
        return exact if exact and typed.startswith("0") else list(dict.fromkeys(exact + padded))

    @cached_property
    def _padded(self) -> dict[str, list[tuple[int, str]]]:
        """The length and owner of each id or alias with leading zeros, by its other digits."""
        padded: dict[str, list[tuple[int, str]]] = {}
        for student in self._roster:
            for number in (student.id, *(alias for _, alias in student.aliases)):
                if number.startswith("0") and number.isdigit():
                    padded.setdefault(number.lstrip("0"), []).append((len(number), student.id))
        return padded

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        named: dict[str, list[str]] = {}
        for student in self._roster:
            if name := _name(student.name):
                named.setdefault(name, []).append(student.id)
        return named
