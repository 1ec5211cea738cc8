"""The `[[question]]` tables of an assignment file, and the permanent id of each. No kind is run."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.slots import Marking
from autograder.workflow.course.record import Record
from autograder.workflow.course.stored import encode
from autograder.workflow.course.toml_files import (
    MOST_QUESTIONS,
    AssignmentSettings,
    Request,
    convert,
    lower_keys,
)

OWN_KEY_KINDS = ("number", "choice")
"""The kinds whose key the instructor types."""
MARKING = ("key", "decimals", "mistakes", "solution")
"""Their options that say how they are marked, rather than what is asked."""

_ID = re.compile(r"[^\W_][\w-]{0,59}")
_RESERVED = re.compile(r"q?\d+[a-z]?|files")
Asked = dict[str, Any]


@dataclass
class Table:
    where: str
    id: str
    """Empty until it is known."""
    request: Request
    options: dict[str, Any]
    marking: Marking

    @property
    def asked(self) -> Asked:
        """All that bears on what is drawn, but for its count, as the record keeps it."""
        typed = {"kind": self.request.kind, "wording": self.request.wording, **self.options}
        if self.request.part_names:
            typed["parts"] = self.request.part_names
        stored: Asked = msgspec.json.decode(encode(typed))
        return stored

    @property
    def question_ids(self) -> list[str]:
        return [self.id, *[f"{self.id}.{n}" for n in range(2, self.request.count + 1)]]


def read_tables(settings: AssignmentSettings, file: Path) -> list[Table]:
    tables: list[Table] = []
    for number, typed in enumerate(settings.question, start=1):
        table = _table(typed, f"{file}, [[question]] {number}", settings.round_to)
        if table.id and table.id in (ids := [earlier.id for earlier in tables]):
            raise InputError(
                f"{table.where} has the id {table.id!r}, as [[question]] {ids.index(table.id) + 1} "
                "does. Delete the id from the copy, which then gets one of its own."
            )
        tables.append(table)
        if sum(table.request.count for table in tables) > MOST_QUESTIONS:
            raise InputError(
                f"{table.where}: an assignment has at most {MOST_QUESTIONS} questions."
            )
    if not tables:
        raise InputError(f'{file} has no question. Add [[question]] and kind = "independence".')
    return tables


def _table(typed: Mapping[str, Any], where: str, round_to: float) -> Table:
    typed = lower_keys(typed, where)
    request = convert(typed, Request, where)
    options = {key: typed[key] for key in typed if key not in Request.__struct_fields__}
    if misplaced := [key for key in options if key in AssignmentSettings.__struct_fields__]:
        raise InputError(f"{where}: move {misplaced[0]} above the first [[question]].")
    if "points" not in typed and (typos := get_close_matches("points", options, cutoff=0.8)):
        raise InputError(f"{where}: there is no setting {typos[0]!r}. Did you mean 'points'?")
    id_ = request.id.strip().lower()
    if id_ and (not _ID.fullmatch(id_) or _RESERVED.fullmatch(id_)):
        raise InputError(
            f"{where}: an id has up to 60 letters, digits and hyphens, such as alarm-2, and is "
            f"neither a question's number nor the word files. Change {request.id!r}."
        )
    if request.credit and request.all_or_nothing:
        raise InputError(f"{where}: all_or_nothing leaves no credit for a mistake. Remove one.")
    return Table(where, id_, request, options, request.marking(round_to))


def without_marking(asked: Asked) -> Asked:
    if asked["kind"] not in OWN_KEY_KINDS:
        return asked
    return {name: value for name, value in asked.items() if name not in MARKING}


def recognise(tables: Sequence[Table], record: Record, points: Mapping[str, Fraction]) -> None:
    """Give a table without an id that of the recorded question that it equals, if there is one.

    Its points and its key may have changed.
    """
    current = list(dict.fromkeys(slot.table for slot in record.revision.slots))
    former = [id_ for id_ in record.tables if id_ not in current and "." not in id_]
    for ids in (current, former):
        for table in tables:
            equal = [id_ for id_ in _free(ids, tables) if record.tables[id_] == table.asked]
            same = [id_ for id_ in equal if points.get(id_) == table.request.exact_points]
            twins = [
                other
                for other in tables
                if not other.id and (other.options, other.request) == (table.options, table.request)
            ]
            if not table.id and 0 < len(same) <= len(twins):
                table.id = same[0]
        for view in (dict, without_marking):
            recorded = {id_: view(record.tables[id_]) for id_ in ids}
            pair(tables, recorded, lambda table, view=view: view(table.asked))  # type: ignore[misc]


def pair(
    tables: Sequence[Table], recorded: Mapping[str, object], view: Callable[[Table], object]
) -> None:
    """A table without an id gets the one whose entry is its `view`. Doubt stops."""
    unknown = [(table, view(table)) for table in tables if not table.id]
    for table, seen in unknown:
        ids = [id_ for id_ in _free(recorded, tables) if recorded[id_] == seen]
        if len(ids) > 1 or (ids and sum(other == seen for _, other in unknown) > 1):
            raise InputError(
                f"{table.where} has no id, and it is not clear whether it is {' or '.join(ids)}. "
                f'Write its id into the table, as in id = "{ids[0]}", or a new id for a new '
                "question."
            )
        table.id = next(iter(ids), "")


def _free(ids: Iterable[str], tables: Sequence[Table]) -> list[str]:
    taken = {table.id for table in tables}
    return [id_ for id_ in ids if id_ not in taken]


def new_id(kind: str, taken: Collection[str]) -> str:
    name = re.sub(r"\W+", "-", kind if " " not in kind else "mixed")[:50].lstrip("_-")
    return next(id_ for n in count(1) if (id_ := f"{name}-{n}") not in taken)


def write_ids(file: Path, tables: Sequence[Table]) -> None:
    """Put each id that the file lacks at the top of its table. All else stays as it is."""
    lacking = {n: table.id for n, table in enumerate(tables) if table.id and not table.request.id}
    if not lacking:
        return
    import tomlkit
    from tomlkit.items import Table as HeadedTable

    text = re.sub(r"\r(?!\n)", "\n", file.read_bytes().decode())  # TOML knows no CR alone.
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    document = tomlkit.parse(text.removeprefix(mark))
    (written,) = [value for key, value in document.items() if key.lower() == "question"]
    for position, id_ in lacking.items():
        table = written[position]
        if isinstance(table, HeadedTable) and "id" not in table:
            end = "\r\n" if "\r\n" in text else "\n"
            table.trivia.trail += f'{table.trivia.indent}id = "{id_}"{end}'
        else:
            table["id"] = id_
    write_atomically(file.resolve(), mark + tomlkit.dumps(document))
