"""One student's rows, from however many sheets, merged cell by cell."""

from collections.abc import Callable, Sequence

from autograder.lms.answer_sheets import POINTS, Cell
from autograder.workflow.answer_sheets.entries import Entry
from autograder.workflow.answer_sheets.labels import Labels
from autograder.workflow.decisions.log import Assign
from autograder.workflow.marking.attempts import Entered, Work
from autograder.workflow.marking.matching import is_letter, row_id

Precedence = Callable[[Entry, Entry], bool]


def merge(work: Work, entries: Sequence[Entry], labels: Labels, choice: Assign | None) -> None:
    """Add the rows to the work. `choice` is the file that staff chose for the student."""
    passed = choice.files if choice else []

    def is_chosen(entry: Entry) -> bool:
        return bool(choice and choice.file == row_id(entry.sheet.file, choice.student))

    def is_preferred(entry: Entry, other: Entry) -> bool:
        return is_chosen(entry) and not is_chosen(other) and other.sheet.file.digest in passed

    def corrects(entry: Entry, other: Entry) -> bool:
        return entry.sheet in other.sheet.corrected_by and not is_preferred(other, entry)

    used = [entry for entry in entries if entry.cells or entry.problem]
    work.files += {
        entry.sheet.file.stored + entry.sheet.file.id: entry.sheet.file for entry in used
    }.values()
    if choice and not any(map(is_chosen, entries)) and work.counted:
        used = [entry for entry in used if entry.sheet.file.digest not in passed]
    standing = _standing(used, entries, corrects, is_preferred)
    cells: dict[str, list[Cell]] = {}
    for entry, own in standing:
        for cell in [] if entry.problem else own:
            cells.setdefault(cell.heading, []).append(cell)
    work.notes += _corrections(used, cells)
    if not standing:
        return
    if chosen := [entry.sheet.file.name for entry in used if is_chosen(entry)]:
        work.notes.append(f"Staff chose {chosen[0]}.")
    files = {entry.sheet.file.id: entry.sheet.file for entry, _ in standing}
    listed = ", ".join(f"{file.name} ({file.id})" for file in [*work.counted, *files.values()])
    if work.counted:
        work.doubts.append(f"Both a notebook and a sheet are held. `assign` one of {listed}.")
    work.doubts += [entry.problem for entry, _ in standing if entry.problem]
    work.holds += [
        f"A later {entry.sheet.file.name} has this row empty, and its entries in another's. If it "
        "was typed for the wrong student, give dashes. If not, `assign` the sheet."
        for entry, own in standing
        if own and not chosen and _was_moved(entry, entries)
    ]
    last = standing[-1][0]
    _settle_variant(work, cells.pop("version", []), last, labels, choice.variant if choice else "")
    work.counted += files.values()
    work.entered = Entered(cells, last.layout, last.row.number, listed if len(files) > 1 else "")


def _standing(
    used: Sequence[Entry], entries: Sequence[Entry], corrects: Precedence, is_preferred: Precedence
) -> list[tuple[Entry, list[Cell]]]:
    """Each row that still counts, with the cells of it that do."""
    standing = []
    for entry in used:
        later = [other for other in entries if corrects(other, entry)]
        if any(_replaces(other, entry) for other in later):
            continue
        over = [other for other in used if is_preferred(other, entry) or corrects(other, entry)]
        taken = {cell.heading for other in over for cell in other.cells}
        own = [cell for cell in entry.cells if cell.heading not in taken]
        if not over or (own and not entry.problem):
            standing.append((entry, own))
    return standing


def _was_moved(entry: Entry, entries: Sequence[Entry]) -> bool:
    """Whether a later sheet has it as another student's. One with new rows is a colleague's."""
    later = [other for other in entries if other.sheet in entry.sheet.corrected_by]
    return not any(other.row.cells for other in later) and any(
        entry.content in other.sheet.contents and other.sheet.contents <= entry.sheet.contents
        for other in later
    )


def _replaces(later: Entry, earlier: Entry) -> bool:
    """Whether its empty cells were emptied, rather than left to a colleague."""
    ours, theirs = ({cell.heading for cell in entry.row.cells} for entry in (later, earlier))
    is_revision = later.sheet in earlier.sheet.revised_by or 2 * len(ours & theirs) > len(theirs)
    # A sheet with no column for the version has said nothing about it.
    keeps_version = "version" in earlier.row.labels and "version" not in later.layout.columns
    return is_revision and not keeps_version


def _corrections(used: Sequence[Entry], cells: dict[str, list[Cell]]) -> list[str]:
    changed = dict.fromkeys(
        cell.heading.removesuffix(POINTS)
        for entry in used
        if entry.sheet.corrected_by and not entry.problem
        for cell in entry.cells
        if all(cell.text != kept.text for kept in cells.get(cell.heading, []))
    )
    return [f"A later sheet corrected {', '.join(changed)}."] if changed else []


def _settle_variant(
    work: Work, cells: Sequence[Cell], last: Entry, labels: Labels, allowed: str
) -> None:
    """`allowed` is a variant that staff have said is the student's."""
    found: dict[str, Cell] = {}
    for cell in cells:
        variant, owner, problem, _ = labels.code(cell)
        is_shared = labels.has_versions and is_letter(owner)
        if not (problem or is_shared or owner == work.student.id or variant == allowed):
            problem = (
                f"It is the exam of {owner}. Correct it or, if {work.student.id} sat that one, "
                f"`assign` the sheet to {work.student.id}."
            )
        if problem:
            work.doubts.append(f"{cell}. {problem}")
        else:
            found.setdefault(variant, cell)
    if len(found) > 1:
        work.doubts.append(f"{', but '.join(map(str, found.values()))}. Correct one of them.")
    elif found:
        if work.variant and work.variant not in found:
            work.notes.append(f"Marked against {min(found)}, not their current variant.")
        work.variant = min(found)
    elif not work.doubts and (
        not work.variant or (labels.was_replaced and allowed != work.variant)
    ):
        where = last.layout.where("version", last.row.number)
        work.doubts.append(f"{where}: the version is not entered. Copy its code from the paper.")
