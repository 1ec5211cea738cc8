"""Checking the roster, and settling what it contradicts."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from autograder.files import write_atomically
from autograder.lms.roster import RosterFile
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.people import Person, save_people
from autograder.workflow.course.roster import Roster, Settlement


class Enrolment(NamedTuple):
    students: int
    joined: list[str]
    left: list[str]
    roster_ids: dict[str, str]
    """For each student whose id on the roster is not the course's own, the roster's."""


class RosterChange(NamedTuple):
    students: int
    joining: list[Person]
    leaving: list[Person]
    changing: list[tuple[Person, Person]]
    """Before and after, for each whose id on the roster, name or address is another."""


def settle_roster(
    course: CourseFolder,
    *,
    same: Mapping[str, str] | None = None,
    new: Iterable[str] = (),
    trust: Literal["id", "name", ""] = "",
) -> Enrolment:
    """`same` gives the person for a row's id, `new` the ids of rows that are newcomers, and `trust`
    what decides for any other row that contradicts what is known.
    """
    return take_roster(course, Settlement({**(same or {}), **dict.fromkeys(new)}, trust))


def take_roster(
    course: CourseFolder,
    settlement: Settlement,
    file: RosterFile | None = None,
    patience: float | None = None,
) -> Enrolment:
    """With a `file`, that becomes the course's roster.csv."""
    course.check_writable()
    with course.lock(patience):
        roster = Roster(course, settlement, file)
        if file:
            write_atomically(course.roster_file, file.content)
        save_people(course, roster.everyone)
    known = {person.id for person in roster.before}
    before = {person.id for person in roster.before if not person.has_left}
    return Enrolment(
        students=len(roster.enrolled),
        joined=[person.id for person in roster.enrolled if person.id not in known],
        left=[person.id for person in roster.gone if person.id in before],
        roster_ids={p.id: p.roster_id for p in roster.enrolled if p.id != p.roster_id},
    )


def preview_roster(
    course: CourseFolder, settlement: Settlement, file: RosterFile | None = None
) -> RosterChange:
    roster = Roster(course, settlement, file)
    before = {person.id: person for person in roster.before if not person.has_left}
    staying = [(before[person.id], person) for person in roster.enrolled if person.id in before]
    return RosterChange(
        students=len(roster.enrolled),
        joining=[person for person in roster.enrolled if person.id not in before],
        leaving=[person for person in roster.gone if person.id in before],
        changing=[(old, new) for old, new in staying if _as_listed(old) != _as_listed(new)],
    )


def _as_listed(person: Person) -> tuple[str, str, str]:
    return person.roster_id, person.name, person.email
