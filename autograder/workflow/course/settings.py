"""The settings of an assignment that draw nothing: its title, dates, marking and typed keys.

They apply as soon as the assignment file has them, and are then recorded. So they never fall back
to older values, whatever becomes of the file.
"""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import InputError
from autograder.files import read_text, write_atomically
from autograder.question import FORMAT, Scheme
from autograder.workflow.course.cache import digest
from autograder.workflow.course.folder import Assignment
from autograder.workflow.course.markings import Markings
from autograder.workflow.course.own_keys import with_own_keys
from autograder.workflow.course.record import Record, load_record
from autograder.workflow.course.stored import load, readable
from autograder.workflow.course.tables import read_tables, recognise
from autograder.workflow.course.toml_files import (
    AssignmentSettings,
    LatePolicy,
    local_time,
    read_toml,
)
from autograder.workflow.notices import Unrecognised


class Settings(Struct, frozen=True):
    format: Literal[2]
    source: str
    """A digest of what they were read from, to tell cheaply that nothing has been edited since."""
    title: str
    due: datetime | None
    opens: datetime | None
    exam: bool
    late: LatePolicy | None
    """In place of the course's."""
    scheme: Scheme


def recorded_settings(assignment: Assignment, record: Record) -> Settings:
    """As they were last applied."""
    if assignment.settings_file.exists():
        remedy = "Restore it from your backup, or delete it if the assignment file is up to date."
        return load(assignment.settings_file, Settings, remedy)
    cover, slots = record.revision.cover, [s for r in record.revisions for s in r.slots]
    markings = {slot.label: slot.marking for slot in slots}
    scheme = Scheme({slot.table: slot.points for slot in slots}, markings=markings)
    return Settings(FORMAT, "", cover.title, cover.due, None, cover.exam, None, scheme)


def save_settings(assignment: Assignment, settings: Settings) -> None:
    write_atomically(assignment.settings_file, readable(settings, levels=3) + b"\n")


def source_digest(assignment: Assignment, record: Record) -> str:
    """Of the assignment's file, as read for this record."""
    zone = assignment.course.settings().time_zone
    return digest(read_text(assignment.file), zone, record.revision.number, record.tables)


def apply_settings(assignment: Assignment, record: Record, *, for_marking: bool = True) -> Settings:
    """Those of the assignment file as it is now or, without the file, the recorded ones.

    Points and keys are recorded only for marking, so that a half-made edit leaves no trace.
    """
    before = recorded_settings(assignment, record)
    if not assignment.file.is_file() or before.source == source_digest(assignment, record):
        return before
    check_own_file(assignment)
    settings, missing = read_settings(assignment, record, before)
    dates = replace(settings, source="", scheme=before.scheme)
    if assignment.course.is_writable and (for_marking or dates != replace(before, source="")):
        save_settings(assignment, settings if for_marking else dates)
    if missing and for_marking:
        assignment.course.announce(Unrecognised(assignment.name, missing))
    return settings


def check_own_file(assignment: Assignment) -> None:
    """Stop if another assignment's file has been moved into this one's place."""
    for other in assignment.course.generated():
        if not other.file.exists():
            record = load_record(other)
            if recorded_settings(other, record).source == source_digest(assignment, record):
                remedy = f"Run `autograder rename {other.name} {assignment.name}`."
                if assignment.record_file.exists():
                    remedy = "Move the files back, and then use `autograder rename OLD NEW`."
                raise InputError(
                    f"{assignment.file} is the file of {other.name}, whose work is kept under that "
                    f"name. {remedy}"
                )


def read_settings(
    assignment: Assignment, record: Record, before: Settings
) -> tuple[Settings, list[str]]:
    """Also the questions that the file lacks, if it has tables that may be those."""
    source, typed = (
        source_digest(assignment, record),
        read_toml(assignment.file, AssignmentSettings),
    )
    tables = read_tables(typed, assignment.file)
    recognise(tables, record, before.scheme.points)
    known = {table.id: table for table in tables if table.id in record.tables}
    points = {slot.table: slot.points for slot in record.slots.values()} | before.scheme.points
    points |= {id_: table.request.exact_points for id_, table in known.items()}
    markings = Markings(assignment, record).edited(before.scheme.markings, known)
    scheme = replace(before.scheme, points=points, markings=markings)
    scheme = with_own_keys(scheme, record, known, assignment.course.root)
    settings = with_heading(assignment, typed, scheme, source)
    missing = dict.fromkeys(slot.table for slot in record.revision.slots if slot.table not in known)
    return settings, [] if all(table.id for table in tables) else list(missing)


def with_heading(
    assignment: Assignment,
    typed: AssignmentSettings,
    scheme: Scheme,
    source: str = "",
) -> Settings:
    """The settings that stand above the first question, with this scheme."""
    zone, path = assignment.course.zone(), assignment.file
    return Settings(
        format=FORMAT,
        source=source,
        title=typed.title or assignment.name,
        due=local_time(typed.due, zone, f"{path}: due"),
        opens=local_time(typed.opens, zone, f"{path}: opens"),
        exam=typed.exam or typed.versions > 0,
        late=typed.late,
        scheme=scheme,
    )
