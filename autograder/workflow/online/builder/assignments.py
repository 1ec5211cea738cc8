"""Making an assignment, and editing its file."""

import re
from collections import Counter
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from autograder.authoring.bank import Bank
from autograder.authoring.kind import Kind
from autograder.errors import InputError
from autograder.files import file_name, write_atomically
from autograder.workflow.course.draws import load_draws
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.course.record import load_record
from autograder.workflow.course.schedule import Schedule
from autograder.workflow.course.settings import recorded_settings
from autograder.workflow.course.tables import new_id, read_tables, recognise
from autograder.workflow.course.toml_files import (
    AssignmentSettings,
    Request,
    convert,
    parse_toml,
    plain_key,
)
from autograder.workflow.online.builder import trials
from autograder.workflow.online.builder.catalogue import title_of
from autograder.workflow.online.builder.fields import FieldError
from autograder.workflow.online.builder.files import EditedFile, check_inside, in_words
from autograder.workflow.online.builder.toml_text import TomlText
from autograder.workflow.online.builder.worker import QUICK
from autograder.workflow.online.marked import SECONDS_FOR_THE_LOCK

LONGEST_FILE = 200_000
"""Characters."""

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")


class Listed(NamedTuple):
    """One `[[question]]` table."""

    key: str
    """Its id or, without one, a digest of what it holds. So it survives a change of the order."""
    position: int
    title: str
    request: Request | None = None
    options: dict[str, Any] | None = None
    problem: str = ""


class AssignmentFile(EditedFile):
    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment.course, assignment.file)
        self.assignment = assignment

    @cached_property
    def settings(self) -> AssignmentSettings:
        if not self.path.is_file():
            raise InputError(f"{self.path} is missing. Paste its text from a copy.")
        self.check_encoding()
        return parse_toml(self.text, self.path, AssignmentSettings)

    @cached_property
    def toml(self) -> TomlText:
        """Raises InputError for a file that has to be mended as text."""
        assert self.settings
        return TomlText(self.text)

    @cached_property
    def _tables(self) -> list[dict[str, Any]]:
        return [{plain_key(key): own for key, own in t.items()} for t in self.toml.questions]

    @cached_property
    def _digests(self) -> list[str]:
        """They leave out the id, which `generate` may write at any time."""
        digests, seen = [], Counter[str]()
        for table in self._tables:
            content = ascii(sorted((key, own) for key, own in table.items() if key != "id"))
            seen[content] += 1
            digests.append("~" + sha256(f"{seen[content]}{content}".encode()).hexdigest()[:12])
        return digests

    @cached_property
    def keys(self) -> list[str]:
        ids = [str(table.get("id", "")) for table in self._tables]
        return [
            id_ if _NAME.fullmatch(id_) and ids.count(id_) == 1 else digest
            for id_, digest in zip(ids, self._digests, strict=True)
        ]

    def position(self, key: str) -> int | None:
        return next((keys.index(key) for keys in (self.keys, self._digests) if key in keys), None)

    def kinds(self, position: int) -> list[Kind]:
        request = convert({"kind": self._tables[position].get("kind", "")}, Request, "kind")
        return [self._bank.kind(name) for name in request.kinds or [""]]

    @cached_property
    def _bank(self) -> Bank:
        return Bank(self.course.root)

    def questions(self) -> list[Listed]:
        return [self._listed(position) for position in range(len(self._tables))]

    def _listed(self, position: int) -> Listed:
        table, key = self._tables[position], self.keys[position]
        try:
            request = convert(table, Request, f"Question {position + 1}")
            titles = map(title_of, self.kinds(position))
        except InputError as error:
            return Listed(
                key, position, str(table.get("kind")), problem=in_words(self.course, error)
            )
        options = {
            name: own for name, own in table.items() if name not in Request.__struct_fields__
        }
        title = request.title or str(options.get("text", "")) or ", or ".join(titles)
        return Listed(key, position, title, request, options)

    def with_question(self, position: int | None, table: dict[str, Any]) -> str:
        """The text with this table, which gets an id if it is new or has one in the record only."""
        id_ = ""
        if position is None:
            position, id_ = len(self._tables), self._unused_id(table["kind"])
        elif "id" not in self._tables[position] and table != self.toml.questions[position]:
            id_ = self._recorded_id(position)
        return self.toml.with_question(position, {"id": id_} | table if id_ else table)

    def _unused_id(self, kind: str) -> str:
        is_generated = self.assignment.record_file.exists()
        revisions = load_record(self.assignment).revisions if is_generated else []
        taken = {str(table.get("id", "")).strip().lower() for table in self._tables}
        return new_id(kind, taken | load_draws(self.assignment, revisions).streams.keys())

    def _recorded_id(self, position: int) -> str:
        if not self.assignment.record_file.exists():
            return ""
        record, tables = load_record(self.assignment), read_tables(self.settings, self.path)
        recognise(tables, record, recorded_settings(self.assignment, record).scheme.points)
        return tables[position].id

    def try_and_save(self, text: str) -> trials.Effects:
        effects = _tried(self.assignment, text)
        self.save(text)
        return effects


def _tried(assignment: Assignment, text: str) -> trials.Effects:
    if len(text) > LONGEST_FILE:
        raise InputError(f"The portal writes files of up to {LONGEST_FILE:,} characters.")
    return QUICK.run(trials.check, assignment, text)


def check_new_name(course: CourseFolder, name: str) -> None:
    if not _NAME.fullmatch(name) or file_name(name) != name:
        words = "A name has up to 60 letters (a to z), digits and hyphens, such as hw-2."
        raise FieldError({"name": words})
    # Some file systems do not tell capitals from small letters.
    if name.lower() in {other.name.lower() for other in course.assignments()}:
        raise FieldError({"name": f"There is an assignment {name} already."})


def create(course: CourseFolder, name: str, title: str, original: Assignment | None) -> Assignment:
    """A copy has none of the original's dates. With no name, one is made from the title."""
    if not title:
        raise FieldError({"title": "Fill this in."})
    name = name or "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:60]
    check_new_name(course, name)
    assignment = Assignment(course, name)
    check_inside(course, assignment.file, course.relative(assignment.file))
    if any(
        p.exists()
        for p in (assignment.log, assignment.draws_file, assignment.folder("submissions"))
    ):
        raise FieldError(
            {"name": f"The course still has files of an earlier {name}. Choose another name."}
        )
    toml = AssignmentFile(original).toml if original else TomlText("")
    settings = {key: own for key, own in toml.data.items() if key.lower() not in ("opens", "due")}
    spelling = next((key for key in settings if key.lower() == "title"), "title")
    text = toml.with_settings(settings | {spelling: title})
    _tried(assignment, text)
    with course.lock(SECONDS_FOR_THE_LOCK):
        check_new_name(course, name)
        write_atomically(assignment.file, text)
    return assignment


def check_not_taking_work(schedule: Schedule, now: datetime) -> None:
    """A hand-in takes no lock, and would go to the name that its page had."""
    is_shown = schedule.opens and schedule.instant(schedule.opens) <= now and not schedule.exam
    if is_shown and (not schedule.due or now < schedule.closes(schedule.due)):
        raise InputError(
            "Students can hand this in right now, and their open pages would stop working. "
            "To go ahead, first hide it from them: clear Opens, and save."
        )
