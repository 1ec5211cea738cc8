"""Practice must not show the key to a question of an assignment whose keys are not out."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.answers import YesNo
from autograder.authoring.models import load_model, with_graph_as_model
from autograder.document import Items, Paragraph
from autograder.errors import InputError
from autograder.question import Question
from autograder.workflow.course.cache import stamp
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.stored import encode
from autograder.workflow.course.tables import read_tables
from autograder.workflow.course.toml_files import AssignmentSettings, read_toml
from autograder.workflow.online.practice.exercises import Exercise
from autograder.workflow.results.state import AssignmentState

Use = tuple[list[str], Mapping[str, Any]]
"""The kinds of a question, and its options."""


class SecretMaterial:
    """The kinds and models of every assignment whose keys are not out, drafts and exams too."""

    def __init__(
        self, course: CourseFolder, states: Iterable[AssignmentState], now: datetime
    ) -> None:
        self._root = course.root
        self._users: dict[Hashable, set[str]] = {}
        self._unreadable: set[str] = set()
        generated = {state.assignment.name: state for state in states}
        for assignment in course.assignments():
            name, state = assignment.name, generated.get(assignment.name)
            if state and _keys_are_out_for_all(state, now):
                continue
            try:
                uses = _typed_uses(assignment.file, stamp(assignment.file))
            except InputError:
                uses = None
            if uses is None or (assignment.record_file.exists() and not state):
                self._unreadable.add(name)
            slots = state.record.slots.values() if state else ()
            for kinds, options in [*(uses or ()), *[(s.kinds, s.options) for s in slots]]:
                for material in (*kinds, *self._model_of(options)):
                    self._users.setdefault(material, set()).add(name)

    def _model_of(self, options: Mapping[str, Any]) -> Iterator[Hashable]:
        """A model is known by its edges, so that a copy in another file is the same one."""
        with suppress(InputError):
            if isinstance(model := with_graph_as_model(options).get("model"), str | dict):
                yield frozenset(map(frozenset, load_model(model, self._root).graph.edges))

    def given_away_by(self, exercise: Exercise) -> list[str]:
        """The assignments whose keys it could show."""
        materials = list(self._model_of(exercise.slot.options))
        if exercise.is_own_kind and exercise.repeats_itself:
            materials.append(exercise.kind.name)
        users = [self._users.get(material, ()) for material in materials]
        return sorted(self._unreadable.union(*users)) if materials else []


def _keys_are_out_for_all(state: AssignmentState, now: datetime) -> bool:
    decisions, schedule = state.decisions, state.schedule
    ends = schedule.due and schedule.closes(schedule.due)
    an_extension_runs = decisions.over and decisions.over != ends and now < decisions.over
    return decisions.keys_are_out(now) and not an_extension_runs


@lru_cache(maxsize=256)
def _typed_uses(file: Path, _stamp: object) -> list[Use]:
    if not file.is_file():
        return []
    typed = read_toml(file, AssignmentSettings)
    tables = read_tables(typed, file) if typed.question else []
    return [(table.request.kinds, table.options) for table in tables]


def asked_in(question: Question) -> set[bytes]:
    """What each part asks. Two questions that have one of these in common share a key."""
    # A statement means the same whatever definitions are printed above it.
    exhibits = [block for block in question.prompt if not isinstance(block, Paragraph | Items)]
    return {
        encode((exhibits if isinstance(part.answer, YesNo) else question.prompt, part.prompt))
        for part in question.parts
    }
