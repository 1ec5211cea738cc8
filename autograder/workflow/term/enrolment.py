"""Checking the roster, and settling what it contradicts."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.people import save_people
from autograder.workflow.course.roster import Roster, Settlement


class Enrolment(NamedTuple):
    students: int
    joined: list[str]
    left: list[str]
    roster_ids: dict[str, str]
    """For each student whose id on the roster is not the course's own, the roster's."""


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
    course.check_writable()
    with course.lock():
        roster = Roster(course, Settlement({**(same or {}), **dict.fromkeys(new)}, trust))
        save_people(course, roster.everyone)
    known = {person.id for person in roster.before}
    before = {person.id for person in roster.before if not person.has_left}
    return Enrolment(
        students=len(roster.enrolled),
        joined=[person.id for person in roster.enrolled if person.id not in known],
        left=[person.id for person in roster.gone if person.id in before],
        roster_ids={p.id: p.roster_id for p in roster.enrolled if p.id != p.roster_id},
    )
