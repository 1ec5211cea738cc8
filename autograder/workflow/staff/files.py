"""Finding the file that staff mean, and its variant.

A text may be a path on this machine. The portal gives the `Submission` itself, and never a text.
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from autograder.errors import InputError, unknown
from autograder.lms.roster import normal_id
from autograder.workflow.intake.sheet_rows import read_sheet
from autograder.workflow.intake.store import take_in
from autograder.workflow.intake.submissions import Submission, content_digest
from autograder.workflow.results.state import AssignmentState


def named_file(
    state: AssignmentState, text: str | Submission, student: str, *, dry_run: bool
) -> Submission:
    """The one that is to be the student's."""
    if isinstance(text, Submission):
        return text
    found = _called(state, text, dry_run)
    entered = _entered_for(state, student)
    if entered.isdisjoint(file.digest for file in found):
        found = [f for f in _earlier_saves(state, text, found) if f.digest in entered][-1:] or found
    attempts = state.holdings.attempts
    others = {a.file.id for who in attempts if who != student for a in attempts[who]}
    found = [file for file in found if file.id not in others] or found
    _check_one(state, text, found, {file.digest for file in found})
    return found[0]


def files_to_set_aside(
    state: AssignmentState, text: str | list[Submission], *, dry_run: bool
) -> list[Submission]:
    if isinstance(text, list):
        return text
    if found := _called(state, text, dry_run):
        found += _earlier_saves(state, text, found)
        _check_one(state, text, found, {file.id for file in found})
        return found[:1]
    # A pattern is for clearing the list of unmatched files, and must take nobody's work.
    pattern = normal_id(text).replace("\\", "/").lower()
    found = [file for file in wholly_unused(state) if fnmatchcase(file.name.lower(), pattern)]
    _check_one(state, text, found, set())
    return found


def wholly_unused(state: AssignmentState) -> list[Submission]:
    """The unmatched files, but for sheets of which other rows count, and scans with pages read."""
    used = {entry.sheet.file.id for rows in state.holdings.rows.values() for entry in rows}
    used |= {state.papers.file_of(page).id for page in state.papers.pile.pages.values()}
    return [entry.file for entry in state.holdings.unused if entry.file.id not in used]


def files_to_reject(
    state: AssignmentState, text: str | list[Submission], student: str
) -> tuple[list[Submission], bool]:
    """The sheets of that name with something entered for the student, or else their attempt of
    that name; and whether they are sheets.
    """
    if isinstance(text, list):
        called, text = text, text[0].name
    else:
        called = _called(state, text, True)
        called += _earlier_saves(state, text, called)
    entered = _entered_for(state, student)
    if sheets := [file for file in called if file.digest in entered]:
        return sheets, True
    own = {attempt.file.id for attempt in state.holdings.attempts.get(student, [])}
    if not (found := [file for file in called if file.id in own]):
        raise InputError(
            f"{text} is no attempt of {student}, and no answer sheet with a row that counts for "
            "them. It may be empty, or set aside already."
        )
    _check_one(state, text, found, {file.id for file in found})
    return found[:1], False


def _entered_for(state: AssignmentState, student: str) -> set[str]:
    """The digests of the sheets that have something in the student's row."""
    return {e.sheet.file.digest for e in state.holdings.rows.get(student, []) if e.cells}


def _earlier_saves(
    state: AssignmentState, text: str, found: Sequence[Submission]
) -> list[Submission]:
    """A path stands for all that has been saved under it, where an id stands for one copy."""
    sheets, digests = state.holdings.sheets, {file.digest for file in found}
    named = [sheet for sheet in sheets if sheet.file.digest in digests and Path(text).is_file()]
    return [old.file for old in sheets if any(sheet.follows(old) for sheet in named)]


def _called(state: AssignmentState, text: str, dry_run: bool) -> list[Submission]:
    """By its id, the end of its name, or its path. A file at that path is taken in if it is new."""
    wanted = normal_id(text).replace("\\", "/")
    if not Path(text).is_file():
        return [
            file
            for file in state.files
            if f"/{normal_id(file.name)}".endswith(f"/{wanted}") or wanted in (file.id, file.stored)
        ]
    digest = state.ledger.original(content_digest(Path(text).read_bytes()))
    if all(file.digest != digest for file in state.files):
        if dry_run:
            raise InputError(
                f"{text} has not been taken in. Run `autograder grade {state.assignment.name}` on "
                "it first."
            )
        take_in(state.assignment, [text], state.workers)
        state.forget_files()
    found = [file for file in state.files if file.digest == digest]
    return [file for file in found if wanted.endswith(file.name)] or found


def _check_one(
    state: AssignmentState, text: str, found: Sequence[Submission], distinct: set[str]
) -> None:
    if not found:
        raise InputError(unknown("file", text, [file.name for file in state.files[:5000]]))
    if len(distinct) > 1:
        listed = ", ".join(f"{file.name} ({file.id})" for file in found[:10])
        raise InputError(f"{text} could be any of {listed}. Name it by the id in brackets.")


def was_read(file: Submission) -> bool:
    """If not, it may lie outside the course, or unpack to more than the memory holds."""
    return file.digest not in ("", content_digest(b""))


def code_of_notebook(state: AssignmentState, file: Submission, student: str) -> str:
    codes = [state.drawn_for(student), *filter(state.index.owner, file.variants)]
    if not any(codes):
        raise InputError(f"{file.name} has no code of this exam, so its version is not known.")
    return next(filter(None, codes))


def code_of_leaver(state: AssignmentState, file: Submission) -> str:
    """The file's variant, if its owner has left the roster. It counts again if they come back."""
    gone = {person.id for person in state.roster.gone}
    return next((code for code in file.variants if state.index.owner(code) in gone), "")


def code_in_row(state: AssignmentState, file: Submission, student: str) -> str:
    """Empty if the row has none."""
    labels = state.holdings.labels
    sheet = read_sheet(state.assignment, file, state.ledger.sheets[file.digest], labels)
    if not (cells := [c for entry in sheet.rows if entry.student == student for c in entry.cells]):
        raise InputError(
            f"{file.name} has nothing entered for {student}. If a row has the wrong id, correct "
            "it and hand the sheet in again."
        )
    return next((labels.code(cell).variant for cell in cells if cell.heading == "version"), "")
