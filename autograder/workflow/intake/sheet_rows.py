"""The rows of the answer sheets that are held, each with its student."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from autograder.errors import InputError
from autograder.lms.answer_sheets import Cell, Layout, SheetRow, Tables, read_answer_sheet
from autograder.lms.roster import normal_id
from autograder.question import Scheme
from autograder.workflow.course.cache import digest, recall, remember
from autograder.workflow.course.folder import Assignment
from autograder.workflow.intake.ledger import Ledger, SheetArrival, save_ledger
from autograder.workflow.intake.sheet_labels import Labels
from autograder.workflow.intake.submissions import Submission, content_of
from autograder.workflow.reasons import Advice, Reason

Content = tuple[tuple[str, str], ...]
"""The heading and the text of each cell that is filled in."""


@dataclass(eq=False)
class AnswerSheet:
    file: Submission
    arrival: SheetArrival
    rows: list["Entry"] = field(default_factory=list)
    refusal: str = ""

    def follows(self, other: "AnswerSheet") -> bool:
        """Whether it came later, under the other's name."""
        is_later = self.arrival.turn > other.arrival.turn
        return is_later and not self.refusal and _has_name_of(self.file, other.file)

    def corrects(self, other: "AnswerSheet") -> bool:
        return self.follows(other) and other.file.digest not in self.arrival.beside

    def has_moved(self, entry: "Entry") -> bool:
        """Whether it has that row of an earlier save as another student's.

        A colleague's copy may have a like paper too. But it has rows of its own, and lacks others.
        """
        ours, theirs = self.contents, entry.sheet.contents
        if entry.content in ours.values() and {*ours.values()} <= {*theirs.values()}:
            return True
        changed = [content for student, content in ours.items() if theirs.get(student) != content]
        lost = [content for student, content in theirs.items() if student not in ours]
        return bool(lost) and all(any(_are_alike(old, new) for new in changed) for old in lost)

    @cached_property
    def contents(self) -> dict[str, Content]:
        """Of each student whose row has answers or points."""
        return {e.student: e.content for e in self.rows if e.student and e.row.cells}


class Entry(NamedTuple):
    sheet: AnswerSheet
    student: str
    """Empty if the row is nobody's."""
    layout: Layout
    row: SheetRow
    cells: list[Cell]
    """What assistants typed: answers and points and, with versions, the code."""
    problem: Reason | None

    @property
    def content(self) -> Content:
        return tuple([(cell.heading, cell.text) for cell in self.cells])


def _are_alike(one: Content, other: Content) -> bool:
    """Whether they may be one paper that was typed twice, with one cell different at most."""
    differing = {heading for heading, _ in {*one} ^ {*other}}
    shared = {heading for heading, _ in {*one} & {*other}} - {"version"}
    return bool(shared) and len(differing) <= 1 and "version" not in differing


def _has_name_of(one: Submission, other: Submission) -> bool:
    """Folders count only as far as both were handed in with them."""
    paths = [reversed(normal_id(file.name).casefold().split("/")) for file in (one, other)]
    return all(ours == theirs for ours, theirs in zip(*paths, strict=False))


def _tables(assignment: Assignment, file: Submission) -> Tables:
    path = assignment.cache(f"sheets/{digest(file.name, file.digest)}.json")
    if (tables := recall(path, Tables)) is None:
        tables = read_answer_sheet(file.name, content_of(assignment.course, file))
        remember(path, tables)
    return tables


def note_arrivals(
    assignment: Assignment,
    sheets: Sequence[Submission],
    ledger: Ledger,
    revision: int,
    scheme: Scheme,
) -> None:
    """Enter the sheets that are new in the ledger."""
    if not (new := [sheet for sheet in sheets if sheet.digest not in ledger.sheets]):
        return
    earlier = [sheet for sheet in sheets if sheet.digest in ledger.sheets]
    related = [old for old in earlier if any(_has_name_of(old, sheet) for sheet in new)]
    filled = {old.digest: _filled(assignment, old) for old in related}
    turn = max([arrival.turn for arrival in ledger.sheets.values()], default=0) + 1
    weights = {label: own.weights for label, own in scheme.markings.items() if own.weights}
    for sheet in new:
        own = _filled(assignment, sheet) if filled else {}
        beside = [other for other, cells in filled.items() if _have_diverged(cells, own)]
        arrival = SheetArrival(
            sheet.id, turn, revision, scheme.points, beside=beside, weights=weights
        )
        ledger.sheets.setdefault(sheet.digest, arrival)
    save_ledger(assignment, ledger)


def _filled(assignment: Assignment, file: Submission) -> dict[str, set[str]]:
    """For the id in each row, the headings under which it has an answer or points."""
    filled: dict[str, set[str]] = {}
    with suppress(InputError):
        for row in [row for _, rows in _tables(assignment, file) for row in rows]:
            label = row.labels.get("id") or row.labels.get("version")
            id_ = label.text.lstrip("0").casefold() if label else ""
            filled.setdefault(id_, set()).update(cell.heading for cell in row.cells)
    return filled


def _have_diverged(one: dict[str, set[str]], other: dict[str, set[str]]) -> bool:
    shared = one.keys() & other.keys()
    return any(one[id_] - other[id_] for id_ in shared) and any(other[i] - one[i] for i in shared)


def read_sheet(
    assignment: Assignment, file: Submission, arrival: SheetArrival, labels: Labels
) -> AnswerSheet:
    sheet = AnswerSheet(file, arrival)
    try:
        rows = [(layout, row) for layout, own in _tables(assignment, file) for row in own]
        _check_exam([row.labels["version"] for _, row in rows if "version" in row.labels], labels)
    except InputError as error:
        sheet.refusal = str(error)
        return sheet
    for layout, row in rows:
        version = row.labels.get("version")
        is_used = row.cells or (version and labels.has_versions)
        cells = [*row.cells, *filter(None, [version])] if is_used else []
        student, problem = labels.student(layout, row)
        if row.problem:
            problem = Advice(row.problem)
        elif not cells:
            problem = None
        sheet.rows.append(Entry(sheet, student, layout, row, cells, problem))
    return sheet


def _check_exam(versions: Sequence[Cell], labels: Labels) -> None:
    if not any(labels.code(cell).variant for cell in versions):
        for cell in versions:
            if (code := labels.code(cell)).elsewhere:
                raise InputError(f"{cell}. {code.problem} The sheet is not for this exam.")


def _likenesses(entry: Entry) -> set[object]:
    """By any of these, a row is known again after its id was corrected."""
    labels = {(c.heading, c.text) for c in entry.row.labels.values() if c.heading != "version"}
    return {entry.content, *labels}


def unused(sheet: AnswerSheet, sheets: Sequence[AnswerSheet]) -> list[Reason]:
    """What is still wrong with the sheet, or with its rows that are nobody's."""
    later = [other for other in sheets if other.follows(sheet)]
    if sheet.refusal:
        return [] if later else [Advice(sheet.refusal)]
    if not (strays := [entry for entry in sheet.rows if entry.problem and not entry.student]):
        return []
    rows = [entry for other in later for entry in other.rows if entry.cells]
    again = {likeness for entry in rows for likeness in _likenesses(entry)}
    return [e.problem for e in strays if e.problem and again.isdisjoint(_likenesses(e))]
