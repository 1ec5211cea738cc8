"""Renaming an assignment, with all that belongs to it, and removing one."""

import re
from itertools import count
from pathlib import Path

from autograder.errors import InputError
from autograder.files import file_name, write_atomically
from autograder.workflow.course.draws import Draws, load_draws, renamed, save_draws, stored_draws
from autograder.workflow.course.folder import REMOVED, Assignment, CourseFolder
from autograder.workflow.course.record import load_record
from autograder.workflow.jobs.store import JobStore

# The record comes last, as it is what shows that a renaming is unfinished.
_FOLDERS = (
    ".cache",
    "handouts",
    "keys",
    "edited",
    "sheets",
    "submissions",
    "results",
    "exports",
    "portal/drafts",
    "portal/regrades",
    "releases",
)
_NAMED_AFTER_IT = ("handouts", "keys")


def rename(assignment: Assignment, name: str, patience: float | None = None) -> Assignment:
    """Variants, codes, work and decisions stay as they are."""
    course, name = assignment.course, name.strip().removesuffix(".toml")
    course.check_writable()
    if not name or file_name(name) != name or len(name) > 100:
        raise InputError(f"{name!r} cannot be a file's name. Use letters, digits and hyphens.")
    new = Assignment(course, name)
    with course.lock(patience):
        revisions = load_record(assignment).revisions if assignment.record_file.exists() else []
        is_going_back = name in [revision.assignment for revision in revisions]
        # The instructor may have renamed the file already.
        is_taken = (
            new.record_file.exists()
            or new.folder("submissions").exists()
            or (new.log.exists() and not is_going_back)
        )
        if is_taken or (new.file.exists() and assignment.file.exists()) or new == assignment:
            raise InputError(f"There is an assignment {name} already. Choose another name.")
        if revisions or assignment.log.exists() or stored_draws(assignment):
            draws = load_draws(assignment, revisions)
            names = [old for old in (*draws.former_names, assignment.name) if old != name]
            draws.assignment, draws.former_names = name, names
            save_draws(new, draws)
        _move(assignment, new)
    return new


def remove(assignment: Assignment, patience: float | None = None) -> Assignment:
    """It no longer counts, and nothing is deleted. Returns it under the name that it now has."""
    if assignment.name.endswith(REMOVED):
        raise InputError(f"{assignment.name} has been removed already.")
    taken = {other.name for other in assignment.course.assignments(with_removed=True)}
    names = (f"{assignment.name}{f'-{n}' if n > 1 else ''}{REMOVED}" for n in count(1))
    return rename(assignment, next(name for name in names if name not in taken), patience)


def left_behind(course: CourseFolder) -> list[tuple[Assignment, Assignment]]:
    """Former names under which something is still kept, each with the present one.

    That happens when a renaming is interrupted, and in a clone that pulls one.
    """
    found = []
    for new, draws in renamed(course):
        former = [Assignment(course, name) for name in draws.former_names]
        found += [(old, new) for old in former if _is_left_behind(old, new, draws)]
    return found


def _is_left_behind(old: Assignment, new: Assignment, draws: Draws) -> bool:
    """A former name may have gone to another assignment since."""
    if old.record_file.exists():
        return not new.record_file.exists() and load_record(old).revision.drawn_as == draws.drawn_as
    return old.log.exists() and not _has_gone_to_another(old, new)


def _has_gone_to_another(old: Assignment, new: Assignment) -> bool:
    """Whether what git keeps under the old name is another assignment's."""
    ours, theirs = stored_draws(new), stored_draws(old)
    if ours and theirs:
        return ours.drawn_as != theirs.drawn_as
    return old.file.exists() and new.file.exists()


def finish_renaming(course: CourseFolder) -> None:
    with course.lock():
        # One renaming may free the name that another needs.
        while found := left_behind(course):
            _move(*found[0])


def _move(old: Assignment, new: Assignment) -> None:
    if not _has_gone_to_another(old, new):
        if old.file.exists() and not new.file.exists():
            old.file.rename(new.file)
        if old.log.exists():
            lines = new.log.read_bytes().rstrip(b"\n") + b"\n" if new.log.exists() else b""
            write_atomically(new.log, lines + old.log.read_bytes())
        old.draws_file.unlink(missing_ok=True)
        old.log.unlink(missing_ok=True)
    old.cache("held.json").unlink(missing_ok=True)  # It knows files by their places.
    JobStore(old.course).rename(old.name, new.name)
    for purpose in _FOLDERS:
        if purpose in _NAMED_AFTER_IT:
            _rename_files(old.folder(purpose), old.name, new.name)
        _merge(old.folder(purpose), new.folder(purpose))


def _merge(source: Path, target: Path) -> None:
    """The new name may have a folder already, as when it has been audited."""
    if source.is_dir() and target.is_dir():
        for path in list(source.iterdir()):
            _merge(path, target / path.name)
        source.rmdir()
    elif source.exists():
        source.replace(target)


def _rename_files(folder: Path, old: str, new: str) -> None:
    ends = r"-key|-marking|-large-print|-extra-sheets|-print(?:-\d+)?"
    ours = re.compile(rf"{re.escape(old)}(?=(?:{ends})?\.\w+$)")
    for path in list(folder.rglob("*")):
        if path.is_file() and ours.match(path.name):
            path.rename(path.with_name(new + path.name.removeprefix(old)))
