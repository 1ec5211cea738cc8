"""One student's rows, from however many sheets, merged cell by cell."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from autograder.lms.answer_sheets import ERASED, POINTS, Cell
from autograder.question import Revision, labels
from autograder.workflow import reasons
from autograder.workflow.course.record import VariantIndex, load_header, paper_digest, variant_path
from autograder.workflow.decisions.holdings import Holdings
from autograder.workflow.decisions.log import Sat
from autograder.workflow.decisions.work import Entered, Work
from autograder.workflow.intake.matching import is_letter
from autograder.workflow.intake.sheet_rows import Entry

_EMPTIED = (
    "A later sheet leaves it empty, which erases nothing. Type the points again, or (empty) to "
    "erase them."
)
_OTHER_ANSWER = (
    "Another sheet has another answer for this part, and no points. Type the points beside the "
    "right answer, or (empty) to erase them."
)
_OTHER_QUESTION = "It was typed for a paper with another question here. Type it again."
_CONTESTED = "Another sheet has something in this cell."


class _Typed(NamedTuple):
    entry: Entry
    cell: Cell


class SheetMerge:
    def __init__(
        self, work: Work, holdings: Holdings, index: VariantIndex, sat: Sequence[Sat]
    ) -> None:
        self._work, self._holdings, self._index = work, holdings, index
        self._choice = holdings.choices.get(work.student.id)
        self._rows = holdings.rows[work.student.id]
        self._used = [entry for entry in self._rows if entry.cells or entry.problem]
        self._sat = self._settled_paper(sat)

    def _settled_paper(self, decisions: Sequence[Sat]) -> list[Revision]:
        """The one that staff say was sat, unless a make-up was printed before the rows came."""
        if not (decisions and self._used):
            return []
        revisions = self._index.record.revisions
        first = min(entry.sheet.arrival.revision for entry in self._used)
        if not {*map(paper_digest, revisions[:first])} <= {*decisions[-1].printed}:
            return []
        return [r for r in revisions if paper_digest(r) == decisions[-1].paper][-1:]

    def add_to_work(self) -> None:
        work, is_chosen = self._work, self._holdings.is_chosen
        work.files += [entry.sheet.file for entry in _one_a_sheet(self._used)]
        if self._choice and work.counted and not any(map(is_chosen, self._rows)):
            self._used = [e for e in self._used if e.sheet.file.digest not in self._choice.files]
        faulty = [e for e in self._used if e.problem and not self._is_typed_again(e)]
        standing = self._standing()
        if not (entries := [*faulty, *[t.entry for own in standing.values() for t in own]]):
            return
        entries.sort(key=lambda entry: entry.sheet.arrival.turn)
        files = [entry.sheet.file for entry in _one_a_sheet(entries)]
        self._note_corrections(standing)
        self._note_points_left_empty(standing)
        if chosen := [entry.sheet.file.label for entry in self._used if is_chosen(entry)]:
            work.notes.append(reasons.ChosenByStaff(chosen))
        else:
            self._check_later_saves(entries)
        work.holds += self._holdings.rows_in_doubt.get(work.student.id, [])
        if work.counted:
            work.doubts.append(reasons.NotebookAndSheet([f.label for f in (*work.counted, *files)]))
        work.doubts += [entry.problem for entry in faulty if entry.problem]
        self._settle_variant(self._cells(standing.pop("version", []), []), entries[-1])
        work.counted += files
        cells = {
            h: self._cells(own, standing.get(h.removesuffix(POINTS), []))
            for h, own in standing.items()
        }
        work.entered = Entered(cells, entries[-1].layout, entries[-1].row.number)

    def _is_preferred(self, entry: Entry, other: Entry) -> bool:
        """Whether staff chose the one, knowing of the other."""
        is_chosen, passed_over = (
            self._holdings.is_chosen,
            self._choice.files if self._choice else [],
        )
        return is_chosen(entry) and not is_chosen(other) and other.sheet.file.digest in passed_over

    def _is_typed_again(self, entry: Entry) -> bool:
        return bool(self._later(entry)) or any(
            self._is_preferred(other, entry) for other in self._used
        )

    def _standing(self) -> dict[str, list[_Typed]]:
        """Under each heading, the cells that nothing replaces. An empty cell replaces nothing."""
        by_heading: dict[str, list[_Typed]] = {}
        for entry in self._used:
            for cell in [] if entry.problem else entry.cells:
                by_heading.setdefault(cell.heading, []).append(_Typed(entry, cell))
        standing = {}
        for heading, own in by_heading.items():
            left = [old for old in own if not any(self._replaces(new, old, own) for new in own)]
            if any(typed.cell.text.lower() != ERASED for typed in left):
                standing[heading] = left
        return standing

    def _replaces(self, new: _Typed, old: _Typed, own: Sequence[_Typed]) -> bool:
        if new is old or self._is_preferred(old.entry, new.entry):
            return False
        if self._is_preferred(new.entry, old.entry):
            return True
        if new.cell.plain == old.cell.plain or new.cell.text.lower() == ERASED:
            return new.entry.sheet.follows(old.entry.sheet)
        # A value that comes back may be a colleague's copy from before the correction.
        comes_back = any(
            first.cell.plain == new.cell.plain and old.entry.sheet.follows(first.entry.sheet)
            for first in own
        )
        return new.entry.sheet.corrects(old.entry.sheet) and not comes_back

    def _note_corrections(self, standing: dict[str, list[_Typed]]) -> None:
        corrected = [
            cell.heading.removesuffix(POINTS)
            for entry in self._used
            if not entry.problem and self._later(entry)
            for cell in entry.cells
            if all(cell.plain != typed.cell.plain for typed in standing.get(cell.heading, []))
        ]
        if corrected:
            self._work.notes.append(reasons.Corrected(list(dict.fromkeys(corrected))))

    def _note_points_left_empty(self, standing: dict[str, list[_Typed]]) -> None:
        headings = [
            heading
            for heading, own in standing.items()
            if heading.endswith(POINTS)
            and any(heading in other.layout.columns for other in self._later(own[-1].entry))
        ]
        if headings:
            self._work.notes.append(reasons.LeftEmpty(headings))

    def _later(self, entry: Entry) -> list[Entry]:
        return [other for other in self._used if other.sheet.follows(entry.sheet)]

    def _check_later_saves(self, entries: Sequence[Entry]) -> None:
        """These rows still count, in whole or in part, though a later save may disown them."""
        for entry in _one_a_sheet(entries):
            label = entry.sheet.file.label
            later = [other for other in self._rows if other.sheet.follows(entry.sheet)]
            if any(sheet.has_moved(entry) for sheet in self._holdings.sheets):
                self._work.holds.append(reasons.RowMoved(label, entry.student))
            elif later and not any(other.row.cells for other in later):
                self._work.notes.append(reasons.RowEmptied(label, entry.student))

    def _settle_variant(self, cells: Sequence[Cell], last: Entry) -> None:
        work, found = self._work, dict[str, Cell]()
        allowed = work.variant if work.paper else self._assigned_variant()
        for cell in cells:
            variant, owner, problem, _ = self._holdings.labels.code(cell)
            is_shared = self._index.record.revision.has_versions and is_letter(owner)
            if problem:
                work.doubts.append(reasons.BadCell(str(cell), problem))
            elif is_shared or owner == work.student.id or variant == allowed:
                found.setdefault(variant, cell)
            else:
                work.doubts.append(reasons.AnothersPaper(str(cell), owner, work.student.id))
        if len(found) > 1:
            differing = ", but ".join(map(str, found.values()))
            work.doubts.append(reasons.BadCell(differing, "Correct one of them."))
        elif work.paper:  # The paper itself says which was sat.
            if others := [code for code in found if code != work.variant]:
                work.doubts.append(reasons.SeveralVariants([work.variant, *others]))
        elif len(codes := list(found) or self._possible_variants(allowed)) == 1:
            work.variant = codes[0]
        elif not work.doubts:
            work.doubts.append(reasons.CodeMissing(last.layout.where("version", last.row.number)))

    def _assigned_variant(self) -> str:
        """A row that has since been set aside no longer says which paper was sat."""
        choice = self._choice
        if not choice or (choice.is_row and not any(map(self._holdings.is_chosen, self._rows))):
            return ""
        return choice.variant

    def _possible_variants(self, allowed: str) -> list[str]:
        """The student's own papers that they can have sat."""
        record = self._index.record
        codes = [] if record.revision.has_versions else record.codes_of(self._work.student.id)
        if allowed in codes:
            return [allowed]
        first = min(entry.sheet.arrival.revision for entry in self._used)
        papers = [labels(revision.slots) for revision in self._sat or record.revisions[:first]]
        codes = [code for code in codes if labels(self._index.slots(code)) in papers]
        if len(codes) > 1 and not self._sat:  # One of them may have been drawn only later.
            paths = [variant_path(self._index.assignment, code) for code in codes]
            return [header.code for header in map(load_header, paths) if header.revision <= first]
        return codes

    @cached_property
    def _sat_for_points(self) -> list[Revision]:
        """None if the student's paper, once settled, is a make-up that was drawn after it."""
        path = variant_path(self._index.assignment, self._work.variant)
        return [sat for sat in self._sat if load_header(path).revision <= sat.number]

    def _cells(self, own: Sequence[_Typed], answers: Sequence[_Typed]) -> list[Cell]:
        cells = [self._with_scale(typed, answers) for typed in own]
        for number, typed in enumerate(own):
            if typed.cell.text.lower() == ERASED:
                cells[number] = replace(cells[number], problem=_CONTESTED)
            elif self._is_for_another_question(typed):
                cells[number] = replace(cells[number], problem=_OTHER_QUESTION)
        if len({cell.where for cell in cells}) == len(cells):
            return cells
        return [
            replace(cell, where=f"{cell.where} in the copy {typed.entry.sheet.file.id}")
            for cell, typed in zip(cells, own, strict=True)
        ]

    def _is_for_another_question(self, typed: _Typed) -> bool:
        """Whether its row had the code of a paper that has another question in that place."""
        version, place = typed.entry.row.labels.get("version"), typed.cell.question
        code = self._holdings.labels.code(version).variant if version and place else ""
        if code in ("", self._work.variant) or not self._work.variant:
            return False
        then, now = (
            self._index.slots(own)[place - 1 : place] for own in (code, self._work.variant)
        )
        return labels(then) != labels(now)

    def _with_scale(self, typed: _Typed, answers: Sequence[_Typed]) -> Cell:
        """Points with all that they can be out of, as things stood when they were first typed."""
        cell, slots = typed.cell, self._index.slots(self._work.variant)
        if not (cell.heading.endswith(POINTS) and 0 < cell.question <= len(slots)):
            return cell
        if problem := _doubt_about_points(typed, answers, self._later(typed.entry)):
            return replace(cell, problem=problem, out_of=(slots[cell.question - 1].worth,))
        first = next(e for e in self._used if (cell.heading, cell.plain) in e.content)
        arrival, slot = first.sheet.arrival, slots[cell.question - 1]
        scales = [arrival.worth(slot), *arrival.elsewhere.get(slot.label, [])]
        if not arrival.points_are_sure:
            sat = self._sat_for_points
            revisions = sat or self._index.record.revisions[: arrival.revision]
            papers = [r.slots for r in revisions if labels(r.slots) == labels(slots)]
            printed = [paper[cell.question - 1].worth for paper in papers]
            scales = printed if sat and printed else scales + printed
        return replace(cell, out_of=tuple(dict.fromkeys(scales)))


def _doubt_about_points(points: _Typed, answers: Sequence[_Typed], later: Sequence[Entry]) -> str:
    """Points go with the answer beside them. Where that comes again without them, staff decide."""
    heading = points.cell.heading
    part = heading.removesuffix(POINTS)
    for other in later:
        typed = dict(other.content)
        if part in typed and heading not in typed and heading in other.layout.columns:
            return _EMPTIED
    beside = dict(points.entry.content).get(part)
    others = [a for a in answers if a.cell.plain != beside and heading not in dict(a.entry.content)]
    return _OTHER_ANSWER if beside and others else ""


def _one_a_sheet(entries: Sequence[Entry]) -> list[Entry]:
    return list({entry.sheet.file.digest: entry for entry in entries}.values())
