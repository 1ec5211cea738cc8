"""What one student can practise now, and which question they get next."""

import logging
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from autograder.errors import InputError
from autograder.question import Question
from autograder.slots import Slot
from autograder.workflow.course.record import load_variant
from autograder.workflow.online.practice.exercises import TOPICS, Exercise, Practice, can_show
from autograder.workflow.online.practice.progress import Progress
from autograder.workflow.online.practice.secrecy import SecretMaterial, asked_in
from autograder.workflow.online.submitting import is_open
from autograder.workflow.results.state import AssignmentState

_MOST_DRAWS = 100
_WEEK = timedelta(days=7)


class Group(NamedTuple):
    """The exercises of an assignment or of a topic."""

    name: str
    """What stands for it in an address."""
    title: str
    exercises: list[Exercise]
    due: datetime | None = None
    is_current: bool = False
    """Whether it is an assignment that is due next, or within a week."""


class OwnExercise(NamedTuple):
    assignment: str
    exercise: Exercise
    waits_for: list[str]
    """The assignments whose keys have to be out before it is offered."""


class Offer:
    """`states` are those of all generated assignments. Staff have no `student`."""

    def __init__(
        self, practice: Practice, states: Sequence[AssignmentState], student: str, now: datetime
    ) -> None:
        self._practice, self._states, self._student, self._now = practice, states, student, now
        self._open = [state for state in states if is_open(state, now)]

    @cached_property
    def topics(self) -> list[Group]:
        kinds = self._practice.kinds.values()
        return [
            Group(f"{topic}-all", title, [e for e in kinds if e.kind.topic == topic])
            for topic, title in TOPICS.items()
        ]

    @cached_property
    def assignments(self) -> list[Group]:
        """Those still to do, the next one first; then earlier ones, the latest first."""
        groups: list[Group] = []
        for state in sorted(self._open, key=self._urgency):
            slots = state.record.revision.slots
            found = [e for slot in slots for kind in slot.kinds for e in self._like(slot, kind)[:1]]
            if exercises := list({exercise.name: exercise for exercise in found}.values()):
                is_over, time_to_go = self._urgency(state)
                is_current = not is_over and (not groups or time_to_go <= _WEEK)
                name, due = f"{state.assignment.name}-set", state.decisions.deadline(self._student)
                groups.append(Group(name, state.settings.title, exercises, due, is_current))
        return groups

    def _urgency(self, state: AssignmentState) -> tuple[bool, timedelta]:
        due = state.decisions.deadline(self._student)
        to_go = state.schedule.end(due) - self._now if due else timedelta.max
        is_over = to_go < timedelta(0) or state.decisions.is_excused(self._student)
        return is_over, abs(to_go)

    def _like(self, slot: Slot, kind: str) -> list[Exercise]:
        return [e for e in self._practice.like(slot, kind) if not self._waits_for(e)]

    def _waits_for(self, exercise: Exercise) -> list[str]:
        if exercise.is_own_kind or "model" in exercise.slot.options:
            return self._secret_material.given_away_by(exercise)
        return []

    @cached_property
    def _secret_material(self) -> SecretMaterial:
        return SecretMaterial(self._states[0].assignment.course, self._states, self._now)

    def own_exercises(self) -> list[OwnExercise]:
        """For the instructor: the open assignments' own kinds, wordings and models."""
        found = {
            (state.assignment.name, exercise.name): exercise
            for state in self._open
            for slot in state.record.revision.slots
            for kind in slot.kinds
            for exercise in self._practice.like(slot, kind)
            if exercise.slot.material or "model" in exercise.slot.options
        }
        return [OwnExercise(name, e, self._waits_for(e)) for (name, _), e in found.items()]

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        """All of them, those of assignments first."""
        groups = [*self.assignments, *self.topics]
        return {exercise.name: exercise for group in groups for exercise in group.exercises}

    def chosen(self, choice: str) -> list[Exercise]:
        """Those of the group of this name, or the one exercise. None if there is no such thing."""
        for group in [*self.assignments, *self.topics]:
            if group.name == choice:
                return group.exercises
        return [self.exercises[choice]] if choice in self.exercises else []

    def of_kind(self, kind: str) -> list[Exercise]:
        return [exercise for exercise in self.exercises.values() if exercise.kind.name == kind]

    def gives_away(self, question: Question) -> bool:
        """Whether it asks something that the student still has to answer for marks."""
        return not asked_in(question).isdisjoint(self._still_asked(question.kind))

    def _still_asked(self, kind: str) -> set[bytes]:
        """Of open assignments alone: leaving out what an exam asks would tell what that is."""
        asked: set[bytes] = set()
        for state in self._open:
            code = state.drawn_for(self._student)
            has_kind = any(kind in slot.kinds for slot in state.record.revision.slots)
            if code and has_kind and not state.decisions.keys_are_out(self._now, self._student):
                questions = load_variant(state.assignment, code).questions
                asked.update(*[asked_in(q) for q in questions if q.kind == kind])
        return asked

    def testing(self, kind: str, mistake: str) -> Exercise | None:
        """One for a mistake in feedback. A fixed or code question shares it with other kinds."""
        exercises = [*self.of_kind(kind), *self.exercises.values()]
        return next((exercise for exercise in exercises if exercise.tests(mistake)), None)

    def draw(self, exercise: Exercise, mistake: str = "") -> tuple[Exercise, str] | None:
        """A new question. For one that tests a mistake, its kind's other exercises may serve."""
        kind, still_asked = exercise.kind.name, self._still_asked(exercise.kind.name)
        others = [other for other in self.of_kind(kind) if other.name != exercise.name]
        for tried in (
            (e for e in (exercise, *others) if e.tests(mistake)) if mistake else [exercise]
        ):
            for _ in range(_MOST_DRAWS):
                try:
                    question = tried.question(draw := secrets.token_hex(8))
                except InputError as error:  # The course's own kind may fail on some draws.
                    logging.getLogger("autograder").error("Practice draws again. %s", error)
                    continue
                is_fitting = not mistake or can_show(question, mistake)
                if is_fitting and asked_in(question).isdisjoint(still_asked):
                    return tried, draw
        return None


def most_needed(exercises: Sequence[Exercise], progress: Progress) -> Exercise:
    """An open mistake comes first, the latest before all; then what has been practised least."""

    def rank(exercise: Exercise) -> tuple[bool, bool, bool, int, int]:
        skill = progress.skill(exercise.kind.name)
        is_latest = bool(skill.mistake) and exercise.kind.name == progress.latest
        return not is_latest, not skill.mistake, skill.mastered, skill.tried, secrets.randbits(16)

    return min(exercises, key=rank)
