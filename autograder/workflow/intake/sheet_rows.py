"""The rows of the answer sheets that are held, each with its student."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.errors import InputError
from autograder.lms.answer_sheets import Cell, Layout, SheetRow, Tables, read_answer_sheet
from autograder.lms.roster import normal_id
from autograder.question import Revision, Scheme
from autograder.workflow.course.cache import digest, recall, remember
from autograder.workflow.course.draws import printed_elsewhere
from autograder.workflow.course.folder import Assignment
from autograder.workflow.intake.ledger import Ledger, SheetArrival, save_ledger
from autograder.workflow.intake.saves import Rows, compare, row_digest, typed_rows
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
        """Whether it has that row of an earlier save under another id."""
        moved = self.arrival.moved.get(entry.sheet.file.digest)
        return bool(moved and row_digest(entry.row) in moved)


class Entry(NamedTuple):
    sheet: AnswerSheet
    student: str
    """Empty if the row is nobody's."""
    layout: Layout
    row: SheetRow
    cells: list[Cell]
    """What assistants typed: answers and points and, with versions, the code."""
    problem: Reason | None
    candidates: Sequence[str] = ()
    """If it is nobody's, the students whom its id could mean."""

    @property
    def content(self) -> Content:
        return tuple([(cell.heading, cell.plain) for cell in self.cells])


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
    revisions: Sequence[Revision],
    scheme: Scheme,
    labels: Labels,
) -> None:
    """Enter the sheets that are new in the ledger."""
    if not (new := [sheet for sheet in sheets if sheet.digest not in ledger.sheets]):
        return
    earlier = [sheet for sheet in sheets if sheet.digest in ledger.sheets]
    related = [old for old in earlier if any(_has_name_of(old, sheet) for sheet in new)]
    rows = {old.digest: _typed_rows(assignment, old, labels) for old in related}
    turn = max([arrival.turn for arrival in ledger.sheets.values()], default=0) + 1
    weights = {label: own.weights for label, own in scheme.markings.items() if own.weights}
    elsewhere = printed_elsewhere(assignment, revisions)
    for sheet in new:
        own = _typed_rows(assignment, sheet, labels) if related else {}
        compared = {
            other: compare(theirs, own, labels.candidates) for other, theirs in rows.items()
        }
        arrival = SheetArrival(sheet.id, turn, revisions[-1].number, scheme.points)
        arrival.weights, arrival.elsewhere = weights, elsewhere
        arrival.beside = [other for other, found in compared.items() if found.have_diverged]
        arrival.moved = {other: found.moved for other, found in compared.items() if found.moved}
        ledger.sheets.setdefault(sheet.digest, arrival)
    save_ledger(assignment, ledger)


def _typed_rows(assignment: Assignment, file: Submission, labels: Labels) -> Rows:
    try:
        return typed_rows(_tables(assignment, file), labels.candidates)
    except InputError:
        return {}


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
        student, problem, candidates = labels.student(layout, row)
        if row.problem:
            problem = Advice(row.problem)
        elif not cells:
            problem = None
        sheet.rows.append(Entry(sheet, student, layout, row, cells, problem, candidates))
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


def refusal(sheet: AnswerSheet, sheets: Sequence[AnswerSheet]) -> str:
    """Why the sheet cannot be read, unless a later save can."""
    return "" if any(other.follows(sheet) for other in sheets) else sheet.refusal


def stray_rows(sheet: AnswerSheet, sheets: Sequence[AnswerSheet]) -> list[Entry]:
    """Those that are nobody's, and that no later save has typed again."""
    if not (strays := [entry for entry in sheet.rows if entry.problem and not entry.student]):
        return []
    rows = [e for other in sheets if other.follows(sheet) for e in other.rows if e.cells]
    again = {likeness for entry in rows for likeness in _likenesses(entry)}
    return [entry for entry in strays if again.isdisjoint(_likenesses(entry))]
