"""The names under which students appear in the log. Only the seed links them to anyone."""

from collections.abc import Sequence

from autograder.lms.identity import folded
from autograder.lms.roster import Student
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.people import Person
from autograder.workflow.course.term import keyed_digest, term_of
from autograder.workflow.decisions.log import Decision, Personal


class Pseudonyms:
    def __init__(self, course: CourseFolder) -> None:
        self._seed = course.seed()
        self.term = term_of(self._seed)

    def of(self, student: str) -> str:
        return f"{self.term[:4]}-{keyed_digest(self._seed, student)[:12]}"

    def check_of(self, student: Student | Person) -> str:
        """A second mark, of the name and address, which holds in a clone that has other ids."""
        described = f"{folded(student.name)}\n{folded(student.email)}"
        return keyed_digest(self._seed, described)[:12] if "@" in described else ""


def place(
    course: CourseFolder, log: Sequence[Decision], people: Sequence[Person]
) -> dict[str, str]:
    """The student of each decision that names one who is known, by the decision's id.

    A clone without the course's record knows a student by the roster's id of its day, so every id
    that a person has had stands for them. A log that names nobody needs no seed.
    """
    if not (personal := [d for d in log if isinstance(d, Personal) and d.student]):
        return {}
    pseudonyms, used = Pseudonyms(course), {decision.student for decision in personal}
    holders: dict[str, list[Person]] = {}
    for person in people:
        for id_ in {person.id, person.roster_id, *person.former_ids, *person.merged_ids} - {""}:
            if (name := pseudonyms.of(id_)) in used:
                holders.setdefault(name, []).insert(0 if id_ == person.id else len(people), person)
    placed = {}
    for decision in personal:
        found = holders.get(decision.student, [])
        if len(found) != 1 and decision.check:
            checked = [p for p in found or people if pseudonyms.check_of(p) == decision.check]
            found = checked if len(checked) == 1 else found
        if found and found[0].has_anothers_id and decision.student != pseudonyms.of(found[0].id):
            found = found[:1] if "" != decision.check == pseudonyms.check_of(found[0]) else []
        if found:
            placed[decision.id] = found[0].id
    return placed
