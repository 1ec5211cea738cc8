"""Finding the file that staff mean, and its variant."""

from fnmatch import fnmatchcase
from pathlib import Path

from autograder.errors import InputError, unknown
from autograder.lms.roster import normal_id
from autograder.workflow.answer_sheets.entries import Entries
from autograder.workflow.marking.standing import Standing
from autograder.workflow.marking.submissions import Submission, arrivals, content_digest, take_in


def named_files(
    standing: Standing, text: str, student: str | None, *, dry_run: bool
) -> list[Submission]:
    """By its id, the end of its name, or its path. For no student, a pattern may name several."""
    if Path(text).is_file():
        digest = content_digest(Path(text).read_bytes())
        if all(file.digest != digest for file in standing.files):
            if dry_run:
                raise InputError(
                    f"{text} has not been taken in, and a dry run keeps nothing. Run "
                    f"`autograder grade {standing.assignment.name}` on it first."
                )
            for arrival in arrivals(standing.assignment, [text]):
                take_in(standing.assignment.folder("submissions"), arrival)
                standing.forget_files()
        found = [file for file in standing.files if file.digest == digest]
        found = [
            file for file in found if normal_id(Path(text).as_posix()).endswith(file.name)
        ] or found
    else:
        wanted = normal_id(text).replace("\\", "/")
        found = [file for file in standing.files if _is_called(file, wanted)]
        if not (found or student):
            # A pattern is for clearing the list of unmatched files, and must take nobody's work.
            used = {row.sheet.file.name for own in standing.entries.of.values() for row in own}
            unmatched = {entry.file for entry in standing.unmatched} - used
            return [
                f
                for f in standing.files
                if f.name in unmatched and fnmatchcase(f.name.lower(), wanted.lower())
            ] or _none(standing, text)
    if len({file.id for file in found}) > 1 and student:
        others = {
            a.file.id
            for who, own in standing.matcher.attempts.items()
            if who != student
            for a in own
        }
        found = [file for file in found if file.id not in others] or found
    if len({file.id for file in found}) > 1 and (not student or len({f.digest for f in found}) > 1):
        listed = ", ".join(f"{file.name} ({file.id})" for file in found[:10])
        raise InputError(f"{text} could be any of {listed}. Name it by the id in brackets.")
    return found[:1] or _none(standing, text)


def _is_called(file: Submission, wanted: str) -> bool:
    return wanted in (file.id, file.stored) or f"/{normal_id(file.name)}".endswith(f"/{wanted}")


def _none(standing: Standing, text: str) -> list[Submission]:
    raise InputError(unknown("file", text, [file.name for file in standing.files[:5000]]))


def code_of_notebook(standing: Standing, file: Submission, student: str) -> str:
    codes = [standing.drawn_for(student), *filter(standing.owners.of, file.variants)]
    if not any(codes):
        raise InputError(f"{file.name} has no code of this exam, so its version is not known.")
    return next(filter(None, codes))


def code_of_leaver(standing: Standing, file: Submission) -> str:
    """The file's variant, if its owner has left the roster. It counts again if they come back."""
    for code in [] if standing.release.has_versions else file.variants:
        if (owner := standing.owners.of(code)) and not standing.directory.find(owner):
            return code
    return ""


def code_in_row(standing: Standing, sheet: Submission, student: str) -> str:
    labels = standing.entries.labels
    entries = Entries(standing.assignment, [(sheet, [student])], labels)
    if not (cells := [cell for entry in entries.of[student] for cell in entry.cells]):
        raise InputError(
            f"{sheet.name} has nothing entered for {student}. If a row has the wrong id, correct "
            "it and hand the sheet in again."
        )
    codes = [labels.code(cell).variant for cell in cells if cell.heading == "version"]
    return codes[0] if codes else standing.drawn_for(student)
