"""Taking one student out of the files that were handed in, which others may share."""

from collections import defaultdict
from collections.abc import Set
from contextlib import suppress
from typing import NamedTuple

from autograder.errors import InputError
from autograder.files import replacing, write_atomically
from autograder.lms import answer_sheets, gradescope
from autograder.lms.archives import close_archives, rewrite
from autograder.lms.directory import Directory, Identity
from autograder.lms.origins import Origins
from autograder.lms.roster import Student
from autograder.lms.systems import export_of
from autograder.workflow.erase import scans
from autograder.workflow.intake.ledger import save_ledger
from autograder.workflow.intake.portal import folder
from autograder.workflow.intake.scans.arrivals import original
from autograder.workflow.intake.store import stored_path
from autograder.workflow.intake.submissions import (
    Submission,
    content_digest,
    content_of,
    stream_digest,
)
from autograder.workflow.results.state import AssignmentState


class Subject(NamedTuple):
    student: Student
    variants: set[str]
    directory: Directory

    def is_only(self, *identities: Identity) -> bool:
        return bool(identities) and all(
            self.directory.candidates(i) == [self.student] for i in identities
        )


def erase_submissions(state: AssignmentState, subject: Subject) -> list[str]:
    """Returns the names of the files that are left because they are someone else's work too."""
    course, holders = state.assignment.course, defaultdict(set)
    for student, attempts in state.holdings.attempts.items():
        for attempt in attempts:
            holders[attempt.file.stored, attempt.file.place].add(student)
    origins = Origins([file.record for file in state.files if file.record])
    changes: defaultdict[str, dict[tuple[int, ...], bytes | None]] = defaultdict(dict)
    kept, ledger = [], state.ledger
    pages = scans.pages_of(state, subject.student.id, subject.variants)
    scans.remove_pictures(state.assignment, pages)
    for file in state.files:
        own, origin = holders[file.stored, file.place], origins.of(file.name)
        named = origin and subject.is_only(*origin.who)
        if named or subject.student.id in own or not subject.variants.isdisjoint(file.variants):
            if not file.digest:  # It could not be opened, so only its name is kept.
                ledger.unreadable = {
                    n: u for n, u in ledger.unreadable.items() if u[0] != file.stored
                }
            elif own <= {subject.student.id}:
                changes[file.stored][file.place] = None
            else:
                kept.append(file.name)
        elif file.is_scan and file.digest in pages:
            if scans.is_all_of(state, file.digest, pages[file.digest]):
                changes[file.stored][file.place] = None
            elif content := _blank_pages(state, file, pages[file.digest]):
                changes[file.stored][file.place] = content
        elif file.record and file.record.system == "brightspace":
            changes[file.stored][file.place] = None  # A list of names, on which nothing rests.
        elif file.record or file.is_sheet:
            try:
                if content := _without(file, content_of(course, file), subject):
                    changes[file.stored][file.place] = content
                    digest = content_digest(content)
                    ledger.originals[file.key_with(digest)] = file.digest
                    if digest not in ledger.sheets:  # Its copy in sheets/ may be graded again.
                        ledger.originals[digest] = file.digest
            except InputError:
                if not (own or origin):  # A classmate's damaged upload is nobody's to repair.
                    raise
    save_ledger(state.assignment, ledger)
    close_archives()
    for stored, own_changes in changes.items():
        path = stored_path(course, stored)
        if () not in own_changes:
            with (
                replacing(path) as scratch,
                path.open("rb") as source,
                scratch.open("wb") as target,
            ):
                is_left = rewrite(source, target, own_changes)
        elif is_left := own_changes[()] is not None:
            write_atomically(path, own_changes[()] or b"")
        if not is_left:
            path.unlink()
            with suppress(OSError):  # Folders may have the student's name. Only empty ones go.
                for parent in path.parents:
                    parent.rmdir()
    scans.forget_pages(state, pages)
    with suppress(OSError):
        folder(state.assignment, subject.student.id).rmdir()
    return kept


def _blank_pages(state: AssignmentState, file: Submission, numbers: Set[int]) -> bytes | None:
    """A scan is replaced at once, as it may not fit in memory. Of one in a zip, the new content."""
    with original(state.assignment, file) as path:
        with replacing(path) as scratch:
            scans.copy_without(path, scratch, numbers)
            with scratch.open("rb") as stream:
                state.ledger.originals[file.key_with(stream_digest(stream))] = file.digest
            save_ledger(state.assignment, state.ledger)
        return path.read_bytes() if file.place else None


def _without(file: Submission, content: bytes, subject: Subject) -> bytes | None:
    """None if the file says nothing of the student."""
    if not file.record:
        return sheet_without(file.name, content, subject)
    if file.record.system == "gradescope":
        own = [key for key, origin in file.record.entries.items() if subject.is_only(*origin.who)]
        return gradescope.metadata_without(content, own) if own else None
    export = export_of(file.name, content)
    rows = (
        [row for row in export.students() if subject.is_only(export.identity(row))]
        if export
        else []
    )
    return export.table.without(rows) if export and rows else None


def sheet_without(name: str, content: bytes, subject: Subject) -> bytes | None:
    def is_own(id_: str, version: str) -> bool:
        if found := subject.directory.find(id_):
            return found == subject.student
        return version.upper() in subject.variants or "" != id_.lstrip(
            "0"
        ) == subject.student.id.lstrip("0")

    try:
        return answer_sheets.without(name, content, is_own)
    except InputError as error:
        raise InputError(f"{name}: {error} Then erase again.") from None
