"""Trying the text of an assignment before it is saved. All of this runs in a `Worker`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from autograder.authoring.bank import Bank
from autograder.authoring.markup import prose
from autograder.authoring.material import names_a_file
from autograder.authoring.models import load_model
from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.formats.html import html
from autograder.formats.latex import check_printable
from autograder.pgm.model_files import STORIES
from autograder.question import Question, Revision
from autograder.rng import Rng
from autograder.slots import Slot
from autograder.workflow.course.cache import digest
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.course.plan import Plan, first_slots, plan
from autograder.workflow.course.record import load_record
from autograder.workflow.course.settings import read_settings, recorded_settings
from autograder.workflow.course.tables import Table, read_tables
from autograder.workflow.course.toml_files import (
    AssignmentSettings,
    local_time,
    plain_key,
    read_toml,
)
from autograder.workflow.generation.differences import needs_replacing, needs_reprinting
from autograder.workflow.generation.duration import estimated_minutes, is_too_long
from autograder.workflow.online.builder.fields import FieldError
from autograder.workflow.online.builder.files import check_inside
from autograder.workflow.online.builder.forms import PROSE

_AT_ONCE = {
    "title": "the title",
    "opens": "when it opens",
    "due": "the deadline",
    "late": "the late policy",
    "exam": "whether it is an exam",
    "scheme": "points, marking and keys",
}


class Effects(NamedTuple):
    """Of a file on an assignment that has been generated."""

    at_once: Sequence[str] = ()
    changes_scores: bool = False
    replacing: Sequence[str] = ()
    """The changes that take new variants."""
    reprinting: Sequence[str] = ()


class Preview(NamedTuple):
    question: Question
    effects: Effects


class Estimate(NamedTuple):
    minutes: list[float]
    """For each table, with all its questions."""
    duration: int | None
    is_too_long: bool
    effects: Effects


@dataclass(frozen=True)
class _Proposed(Assignment):
    """An assignment as it would be with another file."""

    scratch: Path

    @property
    def file(self) -> Path:
        return self.scratch

    @property
    def draws_file(self) -> Path:
        return Assignment(self.course, self.name).draws_file


@contextmanager
def _proposed(assignment: Assignment, text: str) -> Iterator[Assignment]:
    with TemporaryDirectory() as folder:
        scratch = Path(folder, assignment.file.name)
        write_atomically(scratch, text)
        try:
            yield _Proposed(assignment.course, assignment.name, scratch)
        except FieldError:
            raise
        except InputError as error:
            raise InputError(str(error).replace(str(scratch), str(assignment.file))) from None


def _tables(assignment: Assignment) -> list[Table]:
    return read_tables(read_toml(assignment.file, AssignmentSettings), assignment.file)


def _named_files(tables: Sequence[Mapping[str, Any]]) -> set[tuple[str, str]]:
    """Each with the option that names it."""
    options = [(plain_key(key), value) for table in tables for key, value in table.items()]
    return {
        (key, value)
        for key, value in options
        if isinstance(value, str) and (key == "model" or (key == "wording" and names_a_file(value)))
    }


def _check_paths(real: Assignment, typed: AssignmentSettings) -> None:
    """Only a file that someone has named by hand may be outside the course."""
    by_hand, root = set(), real.course.root
    with suppress(InputError, OSError):
        by_hand = _named_files(read_toml(real.file, AssignmentSettings).question)
    for key, name in sorted(_named_files(typed.question) - by_hand):
        with _blaming(key):
            check_inside(real.course, root / name.replace("\\", "/"), name)
            # A model may also be found in models/, and a story is outside.
            if key == "model" and name not in STORIES:
                check_inside(real.course, root / "models" / name.replace("\\", "/"), name)


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise FieldError({field: str(error)}) from None


def _check_heading(course: CourseFolder, typed: AssignmentSettings) -> None:
    for name in ("opens", "due"):
        with _blaming(name):
            time = local_time(getattr(typed, name), course.zone(), name)
            if time and not 1970 <= time.year <= 3000:
                raise InputError(f"The year {time.year} cannot be meant. Give all its four digits.")
    with _blaming("intro"):
        check_printable(prose(typed.intro), course.templates)


def _check_options(course: CourseFolder, table: Table) -> None:
    """One at a time, to tell which is at fault."""
    for name, value in table.options.items():
        with _blaming(name):
            if name in PROSE and isinstance(value, str):
                check_printable(prose(value), course.templates)
            elif name == "model" and value and isinstance(value, str | dict):
                load_model(value, course.root)
            elif name == "graph":
                load_model({"edges": value}, course.root)


def _drawn(course: CourseFolder, slot: Slot, number: int, draw: int) -> Question:
    """On randomness that is no student's."""
    kind = Bank(course.root).kind(slot.kinds[draw % len(slot.kinds)], slot.wording)
    question = kind.question(Rng("preview", str(draw)), slot, number)
    documents = [question.prompt, question.solution]
    for part in question.parts:
        documents += [part.prompt, getattr(part.answer, "rubric", [])]
        documents += [mistake.explanation for mistake in part.mistakes.values()]
    for document in documents:
        html(document)
        check_printable(document, course.templates)
    return question


def _on_handouts(assignment: Assignment, planned: Plan) -> Effects:
    if not (record := planned.before):
        return Effects()
    return Effects(
        replacing=needs_replacing(assignment, planned, record),
        reprinting=needs_reprinting(planned, record, []),
    )


def check(assignment: Assignment, text: str) -> Effects:
    """Refuses an edit that could not be generated, or that the browser may not write."""
    course, unchanged = assignment.course, []
    with suppress(InputError, OSError):
        unchanged = [(table.request, table.options) for table in _tables(assignment)]
    with _proposed(assignment, text) as proposed:
        typed = read_toml(proposed.file, AssignmentSettings)
        _check_paths(assignment, typed)
        _check_heading(course, typed)
        if not typed.question:
            if assignment.record_file.exists():
                raise InputError("An assignment that has been generated needs a question.")
            return Effects()
        tables = _tables(proposed)
        for table in tables:
            if (table.request, table.options) not in unchanged:
                _check_table(proposed, table)
        # A question that was faulty before must not keep a deadline from being moved.
        effects = Effects()
        if _are_sound(proposed, tables):
            effects = _on_handouts(proposed, plan(proposed))
        changed = _changed_settings(proposed)
        return effects._replace(
            at_once=[_AT_ONCE[name] for name in changed],
            changes_scores=bool({"due", "late", "scheme"}.intersection(changed)),
        )


def _check_table(proposed: Assignment, table: Table) -> None:
    _check_options(proposed.course, table)
    (slot,) = first_slots(proposed, [table])
    try:
        for draw in range(2 * len(slot.kinds)):
            _drawn(proposed.course, slot, 1, draw)
    except InputError as error:
        raise InputError(f"{table.where}: {error}") from None


def _are_sound(proposed: Assignment, tables: Sequence[Table]) -> bool:
    try:
        first_slots(proposed, tables)
    except InputError:
        return False
    return True


def _changed_settings(proposed: Assignment) -> list[str]:
    if not proposed.record_file.exists():
        return []
    record = load_record(proposed)
    old = recorded_settings(proposed, record)
    new, _ = read_settings(proposed, record, old)
    return [name for name in _AT_ONCE if getattr(old, name) != getattr(new, name)]


def preview(assignment: Assignment, text: str, position: int, draw: int) -> Preview:
    """Of one table, whatever is wrong with the options of the others."""
    with _proposed(assignment, text) as proposed:
        _check_paths(assignment, read_toml(proposed.file, AssignmentSettings))
        table = _tables(proposed)[position]
        _check_options(assignment.course, table)
        (slot,) = first_slots(proposed, [table])
        question, effects = _drawn(assignment.course, slot, position + 1, draw), Effects()
        if assignment.record_file.exists():
            with suppress(InputError):
                effects = _on_handouts(proposed, plan(proposed))
        return Preview(question, effects)


def estimate(assignment: Assignment) -> Estimate:
    """Of the file as it is."""
    planned = plan(assignment)
    minutes = [_minutes_of(assignment, planned.revision, table) for table in planned.tables]
    duration = planned.revision.cover.duration
    effects = _on_handouts(assignment, planned)
    return Estimate(minutes, duration, is_too_long(sum(minutes), duration), effects)


_known_minutes: dict[str, float] = {}


def _minutes_of(assignment: Assignment, revision: Revision, table: Table) -> float:
    """It takes many draws, so an edit to one question does not work out the others again."""
    (slot,) = [slot for slot in revision.slots if slot.id == table.id]
    if (key := digest(revision.drawn_as, slot)) not in _known_minutes:
        try:
            _known_minutes[key] = estimated_minutes(assignment, revision, slot)
        except InputError as error:  # It was drawn alone, and so as the first question.
            first = f"{assignment.file}, question 1"
            raise InputError(str(error).replace(first, table.where)) from None
    return table.request.count * _known_minutes[key]
