"""Bringing a course that was stored in format 1 to the present format. Nothing else knows format 1.

An assignment's files are first copied into a zip beside its record, and are converted from there.
So nothing is lost, and a run that is killed starts again from the same originals. The file
`unconverted.json` stays until the marks have been checked against those that were given.

Format 1 knew a question as `kind(options)#repeat`, which becomes the name of its stream.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from hashlib import sha256
from itertools import chain
from pathlib import Path
from string import ascii_lowercase
from typing import Any, TypeVar
from zipfile import ZipFile

from msgspec.structs import replace

from autograder.errors import InputError
from autograder.files import write_atomically, write_zip
from autograder.grading.marks import Result
from autograder.lms.roster import Student
from autograder.question import FORMAT, Cover, Revision, Scheme, Variant, labels
from autograder.slots import Slot, stream_family
from autograder.workflow.course.draws import content, load_draws, save_draws
from autograder.workflow.course.folder import Assignment, CourseFolder
from autograder.workflow.course.people import Person, save_people
from autograder.workflow.course.plan import first_slots, plan_after
from autograder.workflow.course.record import (
    Record,
    VariantIndex,
    load_record,
    save_record,
    variant_json,
    variant_path,
)
from autograder.workflow.course.schedule import Schedule
from autograder.workflow.course.settings import (
    Settings,
    read_settings,
    save_settings,
    source_digest,
    with_heading,
)
from autograder.workflow.course.stored import BACKUP, decoder, encode, format_of, is_older
from autograder.workflow.course.tables import Table, new_id, read_tables, recognise, write_ids
from autograder.workflow.course.term import NEW_TERM, is_under_way, other_term, term_of
from autograder.workflow.course.toml_files import AssignmentSettings, read_toml
from autograder.workflow.decisions import log
from autograder.workflow.generation.draw import code_of
from autograder.workflow.intake.ledger import Ledger, SheetArrival, ledger_file, save_ledger
from autograder.workflow.intake.submissions import held
from autograder.workflow.notices import Change, Converted, ResultsChanged, Score
from autograder.workflow.online.regrades import regrade_folder
from autograder.workflow.parallel.workers import ONE_PROCESS
from autograder.workflow.results.grade import mark_class
from autograder.workflow.results.saved import load_result
from autograder.workflow.results.state import AssignmentState, opened
from autograder.workflow.staff.decide import Staff

Json = dict[str, Any]
T = TypeVar("T")
_IGNORED_SINCE = ("/inbox/", "/reprint/")


def migrate(course: CourseFolder) -> None:
    assignments = course.assignments(with_removed=True)
    with course.lock():
        old = [a for a in assignments if a.record_file.exists() and is_older(a.record_file)]
        logs = [a for a in assignments if a.log.exists() and is_older(a.log)]
        term = _term(course, old, logs) if old or logs else ""
        if course.register.exists() and is_older(course.register):
            _convert_register(course)
        for assignment in old:
            _convert(assignment, term)
        for assignment in logs:
            _convert_log(assignment, term)
    for assignment in assignments:
        # Without a usable roster nothing can be marked, and this waits until there is one.
        with suppress(InputError):
            if _marker(assignment).exists():
                _keep_marks(assignment)


def _marker(assignment: Assignment) -> Path:
    return assignment.folder("releases") / "unconverted.json"


def _parsed(stored: bytes, where: object) -> Json:
    try:
        parsed: Json = json.loads(stored)
    except ValueError as error:
        raise InputError(f"{where} is damaged ({error}). Restore it from your backup.") from None
    return parsed


def _as(schema: type[T], value: object) -> T:
    converted: T = decoder(schema).decode(encode(value))  # type: ignore[arg-type]
    return converted


# The term.


def _term(course: CourseFolder, old: Sequence[Assignment], logs: Sequence[Assignment]) -> str:
    """Format 1 did not record its seed, but codes and pseudonyms show whether this is the one."""
    if not course.has_seed:
        return ""
    seed, term = course.seed(), term_of(course.seed())
    marks = {entry["student"][:4] for a in logs for entry in _old_lines(a) if entry.get("student")}
    is_converted = any(a not in old for a in course.generated(with_removed=True))
    if marks - {term[:4]}:
        raise other_term(course.root / "decisions")
    if marks or is_converted or any(_was_drawn_from(seed, assignment) for assignment in old):
        return term
    if not old:
        raise InputError(
            f"Nothing shows which seed the decisions in {course.root / 'decisions'} were made "
            f"with. {NEW_TERM} If it is the same term, copy releases/ from the course that has it."
        )
    if is_under_way(course):
        raise other_term(old[0].record_file)
    return "another"


def _was_drawn_from(seed: str, assignment: Assignment) -> bool:
    codes = _parsed(assignment.record_file.read_bytes(), assignment.record_file)["variants"]
    for path in [variant_path(assignment, code) for code in list(codes.values())[:5]]:
        with suppress(OSError, InputError):
            stored = _parsed(path.read_bytes(), path)
            slots = [
                q["slot"] if "stream" in q["slot"] else _slot(q["slot"])
                for q in stored["questions"]
            ]
            variant = _variant(stored, slots, 0)
            if (
                code_of(seed, assignment.name, variant.student, variant.questions, 0)
                == variant.code
            ):
                return True
    return False


# People.


def _convert_register(course: CourseFolder) -> None:
    """Names were not kept. The roster gives them when it is next read."""
    stored, people = course.register.read_bytes(), []
    write_zip(course.register.with_name(BACKUP), [(course.relative(course.register), stored)])
    for student in _as(list[Student], _parsed(stored, course.register)["students"]):
        roster_id = dict(student.aliases).get("id", student.id)
        aliases = tuple(alias for alias in student.aliases if alias[0] != "id")
        former = (student.id,) if roster_id != student.id else ()
        people.append(Person(student.id, roster_id, "", student.email, aliases, former))
    if (ignore := course.root / ".gitignore").exists():
        lines = ignore.read_bytes().splitlines()
        lines += [line.encode() for line in _IGNORED_SINCE if line.encode() not in lines]
        write_atomically(ignore, b"\n".join(lines) + b"\n")
    save_people(course, people)


# The originals.


class _Originals:
    def __init__(self, assignment: Assignment, archive: ZipFile) -> None:
        self._course, self._archive, self._names = (
            assignment.course,
            archive,
            set(archive.namelist()),
        )

    @staticmethod
    def keep(assignment: Assignment) -> None:
        course, record = assignment.course, assignment.folder("releases")
        paths = chain(
            record.rglob("*.json"),
            [assignment.file, assignment.log, ledger_file(assignment)],
            regrade_folder(assignment).rglob("*.json"),
            assignment.folder("results").glob("marks/*.json"),
            assignment.folder("results").glob("grades.csv"),
        )
        files = (
            (p.relative_to(course.root).as_posix(), p.read_bytes()) for p in paths if p.is_file()
        )
        write_zip(record / BACKUP, files)
        write_atomically(_marker(assignment), '{"format": 1}\n')

    def content(self, path: Path) -> bytes:
        name = path.relative_to(self._course.root).as_posix()
        return self._archive.read(name) if name in self._names else b""

    def json(self, path: Path) -> Json:
        return _parsed(self.content(path) or b"{}", path)

    def under(self, folder: Path) -> list[Path]:
        start = folder.relative_to(self._course.root).as_posix() + "/"
        return [self._course.root / name for name in sorted(self._names) if name.startswith(start)]


def _convert(assignment: Assignment, term: str) -> None:
    if not _marker(assignment).exists():
        _Originals.keep(assignment)
    with ZipFile(assignment.folder("releases") / BACKUP) as archive:
        originals = _Originals(assignment, archive)
        questions = _Questions(assignment, originals)
        record = _convert_variants(assignment, originals, questions, term)
        settings = _convert_settings(assignment, record, questions)
        _convert_ledger(assignment, originals, record, settings)
        _convert_regrades(assignment, originals, record)
    save_draws(assignment, load_draws(assignment, record.revisions))
    save_record(assignment, record)


# Questions.


def _slot(stored: Json) -> Slot:
    stream = f"{stream_family(stored['kind'], stored['options'])}#{stored['repeat']}"
    return _as(Slot, {**stored, "stream": stream, "has_optional_parts": True})


def _family(slot: Slot) -> str:
    return slot.stream.rpartition("#")[0]


def _repeats(slots: Sequence[Slot], slot: Slot) -> list[Slot]:
    return [other for other in slots if _family(other) == _family(slot)]


def _is_clear(old: Sequence[Slot], new: Sequence[Slot]) -> bool:
    """Whether format 1 let these repeats take the points of those."""
    are_even = all(len({slot.points for slot in slots}) == 1 for slots in (old, new))
    return len(old) == len(new) or are_even


def _repriced(slots: Sequence[Slot], later: Sequence[Slot]) -> list[Slot]:
    priced = []
    for slot in slots:
        old, new = _repeats(slots, slot), _repeats(later, slot)
        other = new[min(slot.repeat, len(new) - 1)] if _is_clear(old, new) else slot
        priced.append(replace(slot, points=other.points, room=slot.room or other.room))
    return priced


class _Questions:
    """Gives each question of format 1 its permanent id, and keeps the points that it had."""

    def __init__(self, assignment: Assignment, originals: _Originals) -> None:
        self.release = originals.json(assignment.record_file)
        self._former = [list(map(_slot, slots)) for slots in self.release.get("former", [])]
        self._amended = {
            e["question"].rpartition("#")[0] for e in _old_lines(assignment) if e["type"] == "amend"
        }
        self.asked: dict[str, Json] = {}
        self.points: dict[str, Fraction] = {}
        self._ids: dict[tuple[str, int], str] = {}
        self._edits: dict[str, list[str]] = {}
        slots = list(map(_slot, self.release["slots"]))
        text = (
            originals.content(assignment.file).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        )
        is_unedited = sha256(text.encode()).hexdigest() == self.release["source_digest"]
        self.tables, in_file = _in_file(assignment, slots if is_unedited else None)
        self._now = self._with_ids(slots, in_file)
        self.current = self.converted(slots)

    def _with_ids(self, slots: Sequence[Slot], in_file: Sequence[tuple[Table, Slot]]) -> list[Slot]:
        """The current questions, at the points that the assignment file gives them."""
        typed, now = [slot for _, slot in in_file], list[Slot]()
        for slot in _repriced(slots, typed):
            is_clear = _is_clear(_repeats(slots, slot), _repeats(typed, slot))
            table = next((t for t, own in in_file if own.stream == slot.stream and is_clear), None)
            last = now[-1] if now else slot
            if table:
                id_ = table.id = table.id or self._new_id(slot)
            elif now and replace(last, id="", stream=slot.stream) == slot and not is_clear:
                id_ = last.table
            else:
                id_ = self._new_id(slot)
            copies = sum(other.table == id_ for other in now)
            now.append(replace(slot, id=f"{id_}.{copies + 1}" if copies else id_))
            self._ids[slot.stream, len(_repeats(slots, slot))] = now[-1].id
            self.points[id_] = slot.points
            if table:
                self.asked[now[-1].id] = table.asked | {"wording": slot.wording}
        return now

    def _new_id(self, slot: Slot) -> str:
        return new_id(slot.kind, {*self.points, *[table.id for table in self.tables]})

    def priced(self, slots: list[Slot]) -> list[Slot]:
        """At the points with which format 1 marked a variant that has these slots."""
        for former in self._former:
            if [slot.stream for slot in former] == [slot.stream for slot in slots]:
                slots = _repriced(slots, former)
        return _repriced(slots, self._now)

    def converted(self, slots: list[Slot]) -> list[Slot]:
        priced, converted = self.priced(slots), []
        for slot, worth in zip(slots, priced, strict=True):
            repeats = _repeats(priced, slot)
            id_ = self._ids.get((slot.stream, len(repeats))) or self._former_id(worth, repeats)
            self._ids[slot.stream, len(repeats)] = id_
            slot = replace(slot, id=id_)
            self.points[slot.table] = max(self.points.get(slot.table, worth.points), worth.points)
            kind = slot.kinds if len(slot.kinds) > 1 else slot.kind
            self.asked.setdefault(id_, {"kind": kind, "wording": slot.wording, **slot.options})
            # The current edit has the number 0, as codes have always been made, and others less.
            if content(slot) not in (edits := self._edits.setdefault(id_, [])):
                edits.append(content(slot))
            converted.append(replace(slot, edit=-edits.index(content(slot))))
        return converted

    def _former_id(self, slot: Slot, repeats: Sequence[Slot]) -> str:
        """If only `count` has changed, and no amendment tells them apart, it is the same table."""
        current = _repeats(self._now, slot)
        tables, points = {s.table for s in current}, {s.points for s in (*current, *repeats)}
        if len(tables) == len(points) == 1 and _family(slot) not in self._amended:
            return f"{min(tables)}.{slot.repeat + 1}" if slot.repeat else min(tables)
        return self._new_id(slot)


def _in_file(
    assignment: Assignment, unedited: Sequence[Slot] | None
) -> tuple[list[Table], list[tuple[Table, Slot]]]:
    """The file's tables, and each of its questions with its table, as far as they can be read."""
    tables: list[Table] = []
    with suppress(InputError, OSError):
        tables = read_tables(read_toml(assignment.file, AssignmentSettings), assignment.file)
        each = [table for table in tables for _ in range(table.request.count)]
        if unedited and len(unedited) == len(each):
            return tables, list(zip(each, unedited, strict=True))
        found, seen = [], Counter[str]()
        for table, slot in zip(tables, first_slots(assignment, tables), strict=True):
            family = stream_family(slot.kind, slot.options)
            for _ in range(table.request.count):
                found.append((table, replace(slot, stream=f"{family}#{seen[family]}")))
                seen[family] += 1
        return tables, found
    return tables, []


# Variants and revisions.


def _variant(stored: Json, slots: Sequence[object], revision: int) -> Variant:
    questions = [q | {"slot": slot} for q, slot in zip(stored["questions"], slots, strict=True)]
    return _as(Variant, stored | {"format": FORMAT, "revision": revision, "questions": questions})


def _convert_variants(
    assignment: Assignment, originals: _Originals, questions: _Questions, term: str
) -> Record:
    release, name, folder = questions.release, assignment.name, assignment.folder("releases")
    editions = originals.json(folder / "earlier.json").get("editions", [])
    printed_in = [set(edition["variants"]) for edition in editions]
    cover, current = _as(Cover, release["cover"]), set(release["variants"].values())
    has_versions = release.get("has_versions", False)
    # Each printing, by its age: those that no edition records, the editions, and the current one.
    last = (len(editions), "")
    printings = {last: Revision(0, name, name, cover, questions.current, has_versions, "0.1.0")}
    variants: dict[Path, tuple[tuple[int, str], list[Slot]]] = {}
    layouts: dict[bytes, list[Slot]] = {}
    for path in originals.under(folder / "variants"):
        stored = originals.json(path)
        if (layout := encode([q["slot"] for q in stored["questions"]])) not in layouts:
            layouts[layout] = questions.converted([_slot(q["slot"]) for q in stored["questions"]])
        slots, digest = layouts[layout], sha256(stored["code"].encode()).hexdigest()[:12]
        ages = [age for age, digests in enumerate(printed_in) if digest in digests]
        for age in ages or ([] if stored["code"] in current else [-1]):
            if (key := (age, str(labels(slots)))) not in printings:
                shown = (
                    list(map(_slot, editions[age]["slots"])) if ages else questions.priced(slots)
                )
                own = _as(Cover, editions[age]["cover"]) if ages else cover
                is_version = stored.get("is_version", False)
                printings[key] = replace(
                    printings[last],
                    cover=own,
                    slots=_repriced(slots, shown),
                    has_versions=is_version,
                )
        is_only_current = stored["code"] in current and not ages
        variants[path] = (
            last if is_only_current else (min(ages, default=-1), str(labels(slots))),
            slots,
        )
    numbers = {key: number for number, key in enumerate(sorted(printings), start=1)}
    replaced: dict[str, list[str]] = {}
    for path, (key, slots) in sorted(variants.items(), key=lambda item: item[1][0]):
        variant = _variant(originals.json(path), slots, numbers[key])
        write_atomically(path, variant_json(variant))
        if variant.code not in current:
            replaced.setdefault(variant.student, []).append(variant.code)
    (folder / "earlier.json").unlink(missing_ok=True)
    return Record(
        format=FORMAT,
        term=term,
        revisions=[replace(printings[key], number=number) for key, number in numbers.items()],
        tables=questions.asked,
        formats=release["formats"],
        variants=release["variants"],
        replaced=dict(sorted(replaced.items())),
        names=release.get("names", {}),
        dropped=release.get("dropped", []),
    )


def _convert_settings(assignment: Assignment, record: Record, questions: _Questions) -> Settings:
    cover, scheme = record.revision.cover, Scheme(questions.points)
    settings = Settings(FORMAT, "", cover.title, cover.due, None, cover.exam, None, scheme)
    with suppress(InputError):
        recognise(questions.tables, record, scheme.points)
    with suppress(InputError, OSError):
        write_ids(assignment.file, questions.tables)
        # If it is unclear which table is which, what format 1 made of the file holds for now.
        typed = read_toml(assignment.file, AssignmentSettings)
        settings = with_heading(assignment, typed, scheme, source_digest(assignment, record))
        settings, _ = read_settings(assignment, record, settings)
    save_settings(assignment, settings)
    return settings


# What came in.


def _convert_ledger(
    assignment: Assignment, originals: _Originals, record: Record, settings: Settings
) -> None:
    """Points on sheets were taken as typed, and work with no time lost nothing."""
    turns, ledger = originals.json(ledger_file(assignment)).get("sheets", {}), Ledger(FORMAT)
    files, following = held(assignment, ledger, ONE_PROCESS), max(turns.values(), default=0) + 1
    sheets = [(turns.get(f.stored.split("/", 2)[-1], following), f) for f in files if f.is_sheet]
    for turn, file in sorted(sheets, key=lambda pair: pair[0]):
        ledger.sheets[file.digest] = SheetArrival(
            file.id, turn, record.revision.number, settings.scheme.points, points_are_sure=True
        )
    if Schedule.of(assignment.course, settings).takes_late_work:
        ledger.needs_no_time = sorted({file.digest for file in files if file.variants})
    ledger_file(assignment).unlink(missing_ok=True)
    save_ledger(assignment, ledger)


def _part(slots: Sequence[Slot], name: str) -> tuple[str, str]:
    """The id and the letter of the part that is printed under this name."""
    question = name.rstrip(ascii_lowercase)
    found = slots[int(question[1:]) - 1 :]
    return found[0].id if found else question, name.removeprefix(question)


def _convert_regrades(assignment: Assignment, originals: _Originals, record: Record) -> None:
    index = VariantIndex(assignment, record)
    for path in originals.under(regrade_folder(assignment)):
        request = originals.json(path)
        code = originals.json(assignment.marks(request["student"])).get("result", {}).get("variant")
        about = _part(index.slots(code or "") or record.revision.slots, request["part"])
        write_atomically(path, encode(request | {"format": FORMAT, "about": about}) + b"\n")


# Decisions. Old lines can also come later, from a colleague's clone.


def _old_lines(assignment: Assignment) -> Iterator[Json]:
    lines = log.log_lines(assignment.log.read_bytes()) if assignment.log.exists() else []
    for number, line in lines:
        if format_of(line) == 1:
            yield _parsed(line, f"{assignment.log}, line {number}")


def _convert_log(assignment: Assignment, term: str) -> None:
    if assignment.record_file.exists():
        record = load_record(assignment)
    else:
        record = Record(FORMAT, term, [plan_after(assignment, None).revision], {}, [], {})
    index, lines = VariantIndex(assignment, record), []
    for number, line in log.log_lines(assignment.log.read_bytes()):
        if format_of(line) == 1:
            entry = _decision(_parsed(line, f"{assignment.log}, line {number}"), index)
            line = encode(
                decoder(log.Decision).decode(
                    encode(entry | {"term": term, "assignment": record.revision.drawn_as})
                )
            )
        lines.append(line + b"\n")
    write_atomically(assignment.log, b"".join(dict.fromkeys(lines)))


def _decision(entry: Json, index: VariantIndex) -> Json:
    entry, revisions = entry | {"format": FORMAT}, index.record.revisions
    if entry["type"] == "override":
        slots = index.slots(entry.get("variant", "")) or revisions[-1].slots
        entry["question"], entry["letter"] = _part(slots, entry.pop("part"))
        entry["is_for_whole_files"] = True
    elif entry["type"] == "assign":
        entry["file"], _, student = entry["file"].partition("/")
        entry["is_row"] = bool(student)
    elif entry["type"] == "amend":
        ids = (
            slot.id
            for revision in reversed(revisions)
            for slot in revision.slots
            if slot.stream == entry["question"]
            and entry.get("repeats", 0) in (0, len(_repeats(revision.slots, slot)))
        )
        entry["question"] = next(ids, entry["question"])
    return entry


# Marks.


def _keep_marks(assignment: Assignment) -> None:
    """Where today's rules would lower a mark that was given, a decision keeps it as it was."""
    kept: list[log.Decision] = []
    backup, results = assignment.folder("releases") / BACKUP, assignment.folder("results")
    if backup.exists() and (results / "grades.csv").exists():
        with opened(assignment) as state, ZipFile(backup) as archive:
            originals, given = _Originals(assignment, archive), dict[str, Score]()
            rows = mark_class(state, announce=False).rows
            for student in state.students:
                if stored := originals.json(assignment.marks(student.id)):
                    old = _as(Result, stored["result"])
                    given[student.id] = Score(student.id, old.status, old.score, old.max)
                    kept += _keeping(state, student, old)
            if kept:
                log.append(assignment.log, kept)
                state.add_decisions(kept)
                rows = mark_class(state, announce=False).rows
        pairs = [Change(given.get(row.student, row.standing), row.standing) for row in rows]
        if changes := [change for change in pairs if change.before != change.after]:
            assignment.course.announce(ResultsChanged(assignment.name, "upgrade", changes))
    _marker(assignment).unlink(missing_ok=True)
    assignment.course.announce(Converted(assignment.name, len(kept)))


def _keeping(state: AssignmentState, student: Student, old: Result) -> Iterator[log.Decision]:
    """An empty cell of a sheet used to erase, so marks from sheets are kept from rising too."""
    new, work = load_result(state.assignment, student.id), state.work(student)
    if not new or not set(new.files) <= set(old.files):
        return
    staff, reason = Staff(state.assignment, "autograder"), "As it was before the upgrade."
    if work.entered and not old.marks and old.status in ("missing", "excused"):
        digests, file = sorted({file.digest for file in work.files}), work.files[0].id
        entry = staff.entry(reason, student)
        yield log.Assign(**entry, file=file, is_row=True, counts=False, files=digests)
    given: Mapping[str, Any] = {mark.name: mark for mark in old.marks if old.variant == new.variant}
    for mark in new.marks:
        before = given.get(mark.name)
        if not (before and before.points and mark.points) or before.status == "review":
            continue
        change = mark.score / mark.points - before.score / before.points
        is_changed = mark.status == "review" or change < 0 or (change and work.entered)
        if is_changed and not (mark.decided or before.decided):
            question, letter = _part(state.index.slots(new.variant), mark.name)
            yield log.Override(
                **staff.entry(reason, student),
                variant=new.variant,
                question=question,
                letter=letter,
                score=before.score,
                out_of=before.points,
                files=work.evidence(mark.name),
            )
