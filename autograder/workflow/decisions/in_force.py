"""The decisions that hold on an assignment, sorted by what and whom they concern."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property

from msgspec.structs import replace

from autograder.question import Scheme
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.people import Person
from autograder.workflow.course.schedule import Schedule
from autograder.workflow.decisions.log import (
    Amend,
    Assign,
    D,
    Decision,
    Extend,
    Hold,
    KeysReleased,
    Lateness,
    OnPages,
    Override,
    Personal,
    RubricLine,
    disputes,
    in_force,
    of_type,
)
from autograder.workflow.decisions.pseudonyms import place
from autograder.workflow.decisions.rubrics import Rubrics
from autograder.workflow.reasons import DecisionsDiffer, Reason


def settled(scheme: Scheme, amendments: Sequence[Amend]) -> Scheme:
    """With the new keys that staff have taken, and without the rivals that they have refused."""
    keys, rivals = dict(scheme.keys), dict(scheme.rivals)
    for label in scheme.rivals:
        question, _, edit = label.partition("@")
        rulings = [a for a in amendments if a.is_on_key and a.covers(question, int(edit))]
        if taken := [ruling.keys[label] for ruling in rulings if label in ruling.keys]:
            keys[label] = taken[-1]
        if rulings and rulings[-1].action == "old key":
            del rivals[label]
    return replace(scheme, keys=keys, rivals=rivals)


class Decisions:
    def __init__(
        self,
        course: CourseFolder,
        log: Sequence[Decision],
        people: Sequence[Person],
        schedule: Schedule,
    ) -> None:
        self._course, self._people, self.log, self.schedule = course, people, list(log), schedule
        self.students = place(course, log, people)
        """By the id of each decision that is about a student."""
        holding = in_force(log, self.students)
        self.rubrics = Rubrics(of_type(holding, RubricLine))
        self.in_force = [
            self.rubrics.rescored(d) if isinstance(d, Override) else d for d in holding
        ]
        personal = [d for d in of_type(self.in_force, Personal) if d.student]
        self.unplaced = [decision for decision in personal if decision.id not in self.students]
        self._about: defaultdict[str, list[Decision]] = defaultdict(list)
        for decision in self.in_force:
            if decision not in self.unplaced:
                self._about[self.students.get(decision.id, "")].append(decision)
        self.amendments = self.of(Amend)
        self.on_files = [d for d in of_type(self.in_force, Assign) if d not in self.unplaced]
        on_pages = [decision for decision in self.in_force if isinstance(decision, OnPages)]
        self.on_pages = [decision for decision in on_pages if decision not in self.unplaced]

    def students_with(self, decisions: Sequence[Decision]) -> dict[str, str]:
        """`students`, as it would be with these too."""
        return self.students | place(self._course, decisions, self._people)

    def with_more(self, decisions: Sequence[Decision]) -> "Decisions":
        return Decisions(self._course, [*self.log, *decisions], self._people, self.schedule)

    def of(self, wanted: type[D], student: str = "") -> list[D]:
        """Those about the student or, given none, about the whole class. The latest comes last."""
        return of_type(self._about[student], wanted) if student in self._about else []

    def marks_of(self, student: str) -> list[Override]:
        """The overrides that give the student a mark, each with all that their feedback says."""
        return [self.rubrics.explained(o) for o in self.of(Override, student) if not o.is_reply]

    def rescored_by(self, line: RubricLine) -> set[str]:
        """The students who have it ticked."""
        ticking = [o for o in of_type(self.in_force, Override) if line.rescores(o)]
        return {self.students[o.id] for o in ticking if o.id in self.students}

    @cached_property
    def disputes(self) -> dict[str, list[Reason]]:
        """What staff disagree on, for each student and, under no name, for the whole class."""
        found = defaultdict[str, list[Reason]](list)
        for differing in disputes(self.in_force, self.students):
            about = {self.students.get(d.id) for d in differing if isinstance(d, Personal)}
            students = list(filter(None, about)) if about else [""]
            if isinstance(differing[0], RubricLine):
                students = sorted(self.rescored_by(differing[0]))
            for student in students:
                found[student].append(DecisionsDiffer([decision.id for decision in differing]))
        return dict(found)

    @cached_property
    def times_if_late(self) -> dict[str, datetime]:
        """For the digest of each file with no time that staff have ruled on."""
        return {file: r.due + timedelta(days=r.days) for r in self.of(Lateness) for file in r.files}

    def is_excused(self, student: str) -> bool:
        return {extension.excuses for extension in self.of(Extend, student)} == {True}

    def deadline(self, student: str) -> datetime | None:
        """An extension never takes time away, though the class's deadline may move past it."""
        if due := self.schedule.due:
            for extension in self.of(Extend, student)[-1:]:
                return max(due + timedelta(days=extension.days), extension.until or due)
        return due

    def extension_runs(self, student: str, now: datetime) -> bool:
        """Its days for late work count too."""
        deadline = self.deadline(student)
        is_extended = deadline != self.schedule.due
        return bool(deadline and is_extended and now < self.schedule.closes(deadline))

    @cached_property
    def over(self) -> datetime | None:
        """When nobody can hand in any more."""
        deadlines = filter(None, map(self.deadline, ["", *self._about]))
        return max(map(self.schedule.closes, deadlines), default=None)

    @cached_property
    def release(self) -> KeysReleased | None:
        """The one for the whole class."""
        return next(iter(self.of(KeysReleased)), None)

    @cached_property
    def _waiting(self) -> set[str | None]:
        return {self.students.get(id_) for id_ in self.release.waiting} if self.release else set()

    @cached_property
    def is_held(self) -> bool:
        """Whether staff keep marks and solutions back until they release them."""
        return bool(self.of(Hold))

    def release_to(self, student: str) -> KeysReleased | None:
        """The one by which the student may have their solutions now."""
        return None if self.is_held else self.first_release_to(student)

    def first_release_to(self, student: str) -> KeysReleased | None:
        """Since then the student may have seen their solutions, even if those are held back now.

        A student whose extension was running at the class's release gets one of their own.
        """
        for own in self.of(KeysReleased, student):
            return own
        return None if student in self._waiting else self.release

    def keys_are_out(self, now: datetime, student: str = "") -> bool:
        if self.is_held:
            return False
        is_over = self.over and now >= self.over and not self.schedule.exam
        return bool(self.release or is_over) and not self.extension_runs(student, now)
