"""Practice must not show the key to a question of an assignment whose keys are not out."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.answers import YesNo
from autograder.authoring.models import load_model, with_graph_as_model
from autograder.document import Document, Items, Paragraph, Row
from autograder.document.figure import Figure
from autograder.errors import InputError
from autograder.question import Question
from autograder.workflow.course.cache import stamp
from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.stored import encode
from autograder.workflow.course.tables import read_tables
from autograder.workflow.course.toml_files import AssignmentSettings, read_toml
from autograder.workflow.online.practice.exercises import TRIALS, Exercise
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
            if assignment.record_file.exists() and not state:
                self._unreadable.add(name)
            slots = state.record.slots.values() if state else ()
            try:
                typed = _typed_uses(assignment.file, stamp(assignment.file))
                for kinds, options in [*typed, *[(slot.kinds, slot.options) for slot in slots]]:
                    for material in (*kinds, *self._model_of(options)):
                        self._users.setdefault(material, set()).add(name)
            except InputError:  # There is no telling what it uses.
                self._unreadable.add(name)

    def _model_of(self, options: Mapping[str, Any]) -> list[Hashable]:
        """A model is known by its edges, so that a copy in another file is the same one."""
        if not isinstance(model := with_graph_as_model(options).get("model"), str | dict):
            return []
        return [frozenset(map(frozenset, load_model(model, self._root).graph.edges))]

    def given_away_by(self, exercise: Exercise) -> list[str]:
        """The assignments whose keys it could show."""
        materials = self._model_of(exercise.slot.options)
        if exercise.is_own_kind and _repeats_itself(exercise):
            materials.append(exercise.kind.name)
        users = [self._users.get(material, ()) for material in materials]
        return sorted(self._unreadable.union(*users)) if materials else []


@lru_cache(maxsize=256)
def _repeats_itself(exercise: Exercise) -> bool:
    """Whether a student could come upon a given part: it comes twice, or always has one key."""
    questions = list(exercise.trials())
    asked = Counter(part for question in questions for part in asked_in(question))
    keyed = [{encode((p.prompt, p.answer.key_text())) for p in q.parts} for q in questions]
    return len(questions) < TRIALS or max(asked.values()) > 1 or bool(set.intersection(*keyed))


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
    subject = _subject(question.prompt)
    return {
        encode((subject if isinstance(part.answer, YesNo) else question.prompt, part.prompt))
        for part in question.parts
    }


def _subject(prompt: Document) -> object:
    """What a statement is about: the graphs, whatever numbers and definitions stand by them."""
    blocks = [b for block in prompt for b in (block.items if isinstance(block, Row) else [block])]
    graphs = [block.description for block in blocks if isinstance(block, Figure)]
    return graphs or [block for block in blocks if not isinstance(block, Paragraph | Items)]
