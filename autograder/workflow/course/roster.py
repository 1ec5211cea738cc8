"""Who is in the course: roster.csv, checked against the people whom the course knows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import InputError, unknown
from autograder.lms.directory import Directory
from autograder.lms.roster import RosterFile, Student, normal_id, read_roster
from autograder.workflow.course.cache import recall, remember
from autograder.workflow.course.claims import Claims, Contradiction, as_listed
from autograder.workflow.course.erased import load_erased
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.people import Person, load_people, save_people
from autograder.workflow.course.term import NEW_TERM, check_term, is_under_way

_MOST_LISTED = 10


class Settlement(NamedTuple):
    """What the instructor says of rows that contradict what is known."""

    rows: Mapping[str, str | None] = {}
    """For a row's id, the person's id, or None for someone new."""
    trust: Literal["id", "name", ""] = ""
    """What decides for all other rows."""


class RosterDoubtError(InputError):
    """With no contradictions, the doubt is whether it is the same class."""

    def __init__(self, message: str, contradictions: Sequence[Contradiction] = ()) -> None:
        super().__init__(message)
        self.contradictions = contradictions


class _Parsed(Struct):
    source: str
    """A digest of the file."""
    rows: list[Student]


def _read(course: CourseFolder, file: RosterFile) -> tuple[_Parsed | None, list[Student]]:
    """The rows, and what to keep of them if the cache did not have them."""
    source = sha256(file.content).hexdigest()
    if (parsed := recall(course.roster_cache, _Parsed)) and parsed.source == source:
        return None, parsed.rows
    rows = read_roster(file)
    return _Parsed(source, rows), rows


class Roster:
    def __init__(
        self,
        course: CourseFolder,
        settlement: Settlement | None = None,
        file: RosterFile | None = None,
    ) -> None:
        """`file` is read in place of the course's roster.csv."""
        check_term(course)
        self._course, self.before = course, load_people(course)
        self._unsaved, rows = _read(course, file or RosterFile.at(course.roster_file))
        found = _identify(course, rows, self.before, settlement or Settlement())
        taken = {id_.casefold() for p in self.before for id_ in (p.id, *p.merged_ids)}
        if len(found) < len(rows) and (erased := load_erased(course)).ids:
            taken.update(*[erased.closed_to(row, taken) for row in rows if row.id not in found])
        doubles = _doubles(rows, self.before, found) if settlement else {}
        for row_id, double in doubles.items():
            merged = (*found[row_id].merged_ids, double.id, *double.merged_ids)
            found[row_id] = replace(found[row_id], merged_ids=merged)
        self.enrolled = [as_listed(row, found.get(row.id), taken) for row in rows]
        """In the roster's order."""
        self.students = [person.student for person in self.enrolled]
        present, listed = (
            {p.id for p in (*found.values(), *doubles.values())},
            {row.id for row in rows},
        )
        self.gone = [
            replace(p, has_left=True, roster_id="" if p.roster_id in listed else p.roster_id)
            for p in self.before
            if p.id not in present
        ]

    @property
    def everyone(self) -> list[Person]:
        return [*self.enrolled, *self.gone]

    def save(self) -> None:
        """The caller holds the course's lock."""
        if self._unsaved:
            remember(self._course.roster_cache, self._unsaved)
        if sorted(self.everyone, key=lambda person: person.id) != self.before:
            save_people(self._course, self.everyone)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.students)

    @cached_property
    def past_directory(self) -> Directory:
        """Those who have left, and everyone under their former names. Old files still mean them."""
        renamed = [p.student._replace(name=name) for p in self.everyone for name in p.former_names]
        return Directory([*[person.student for person in self.gone], *renamed])

    @property
    def merged(self) -> dict[str, str]:
        """The id of each person, by those under which they were taken for someone else."""
        return {id_: person.id for person in self.everyone for id_ in person.merged_ids}

    @cached_property
    def contested(self) -> dict[str, Person]:
        """For an id that is one person's own, the other to whom the roster now gives it."""
        moved = {p.roster_id.casefold(): p for p in self.enrolled if p.roster_id != p.id}
        others = (p for p in self.everyone if moved and moved.get(p.id.casefold(), p) is not p)
        ids = [person.id.casefold() for person in others]
        ids += [id_ for id_, person in moved.items() if person.has_anothers_id]
        return {id_: moved[id_] for id_ in ids}

    def find(self, text: str) -> Student | None:
        """By id, alias or e-mail address."""
        student, holder = self.directory.find(text), self.contested.get(normal_id(text).casefold())
        if student and holder and holder.id != student.id:
            raise InputError(
                f"{text} is the roster's id for {_described(holder)}, but the course's own for "
                f"{_described(student)}. Name the student by their e-mail address."
            )
        return student

    def student(self, text: str) -> Student:
        if not (student := self.find(text)):
            ids = [student.id for student in self.students]
            raise InputError(f"roster.csv: {unknown('student', text, ids)}")
        return student


def _identify(
    course: CourseFolder, rows: Sequence[Student], known: Sequence[Person], settlement: Settlement
) -> dict[str, Person]:
    """The person behind each row's id. New people are left out."""
    claims, settled = Claims(rows, known, is_under_way(course)), _settled(rows, known, settlement)
    found: dict[str, Person] = {}
    contradictions = []
    for row in rows:
        person = settled[row.id] if row.id in settled else claims.person(row)
        if isinstance(person, Contradiction) and settlement.trust:
            person = person.by_id if settlement.trust == "id" else person.by_name
        if isinstance(person, Contradiction):
            contradictions.append(person)
        elif person:
            found[row.id] = person
    counts = Counter(person.id for person in found.values())
    contradictions += [
        Contradiction(row, None, found[row.id])
        for row in rows
        if row.id in found and counts[found[row.id].id] > 1 and found[row.id].roster_id != row.id
    ]
    if contradictions:
        raise _refusal(course, contradictions)
    if not any(settlement) and claims.is_another_class(found):
        raise RosterDoubtError(
            f"Most of the people in {course.roster_file} are not those of this course. {NEW_TERM} "
            "If it is the same term, confirm the roster with `autograder roster --trust id`."
        )
    return found


def _doubles(
    rows: Sequence[Student], known: Sequence[Person], found: Mapping[str, Person]
) -> dict[str, Person]:
    """For a row that has been settled as someone else, the newcomer whom it had been taken for."""
    present = {person.id for person in found.values()}
    absent = {(p.roster_id, p.name, p.email): p for p in known if p.id not in present}
    return {row.id: absent[row[:3]] for row in rows if row.id in found and row[:3] in absent}


def _settled(
    rows: Sequence[Student], known: Sequence[Person], settlement: Settlement
) -> dict[str, Person | None]:
    settled: dict[str, Person | None] = {}
    for row_id, person_id in settlement.rows.items():
        if normal_id(row_id) not in (ids := [row.id for row in rows]):
            raise InputError(f"roster.csv: {unknown('id', row_id, ids)}")
        people = {person.id: person for person in known}
        if person_id is not None and normal_id(person_id) not in people:
            raise InputError(unknown("person", person_id, people))
        settled[normal_id(row_id)] = None if person_id is None else people[normal_id(person_id)]
    return settled


def _described(person: Person | Student) -> str:
    return ", ".join(filter(None, (person.name, person.email))) or "someone without a name"


def _refusal(course: CourseFolder, contradictions: Sequence[Contradiction]) -> InputError:
    lines = [f"{course.roster_file} contradicts what the course knows, so marks could go astray:"]
    for row, by_id, by_name in contradictions[:_MOST_LISTED]:
        known = [f"{p.id} was {_described(p)}" for p in (by_id, by_name) if p]
        lines.append(f"  The row {row.id} has {_described(row)}. But {', and '.join(known)}.")
    if len(contradictions) > _MOST_LISTED:
        lines.append(f"  ... and {len(contradictions) - _MOST_LISTED} more rows.")
    lines += [
        f"Correct the roster. {NEW_TERM} Or say who is who:",
        "  autograder roster --same ROW PERSON   the row with this id is that person",
        "  autograder roster --new ROW           the row with this id is someone new",
        "  autograder roster --trust id          every such row is whoever had its id",
        "  autograder roster --trust name        every such row is whoever had its name or address",
    ]
    return RosterDoubtError("\n".join(lines), contradictions)
