"""Endless practice. It draws from the built-in bank alone, on randomness that is no course's."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from msgspec import Struct

from autograder.answers import Answer, UnreadableError
from autograder.authoring.bank import Bank
from autograder.authoring.kind import Kind
from autograder.errors import InputError, unknown
from autograder.files import write_atomically
from autograder.grading.marking import mark_questions
from autograder.grading.marks import Mark
from autograder.grading.reading import Reading
from autograder.question import Question
from autograder.rng import Rng
from autograder.slots import Slot
from autograder.workflow.course.stored import encode, load

MASTERY = 3
"""Questions of a kind that have to be wholly right in a row."""
TOPICS = (
    "probability",
    "structure",
    "independence",
    "inference",
    "undirected",
    "continuous",
    "families",
)

_REMEMBERED = 50
_drawing = Lock()  # Graphviz is not made for threads.


class Skill(Struct):
    tried: int = 0
    streak: int = 0
    mistake: str = ""
    """One that the student has made, and not yet avoided."""

    @property
    def mastered(self) -> bool:
        return self.streak >= MASTERY


class Progress(Struct):
    format: Literal[1]
    skills: dict[str, Skill] = {}
    answered: list[str] = []
    """The latest questions, which count only the first time."""

    def skill(self, kind: str) -> Skill:
        return self.skills.get(kind, Skill())


class Practice:
    def __init__(self, conventions: Mapping[str, Any] | None = None) -> None:
        self._conventions = conventions or {}
        kinds = sorted(
            (k for k in Bank().kinds() if k.topic in TOPICS), key=lambda k: TOPICS.index(k.topic)
        )
        self.kinds = {kind.name: kind for kind in kinds}

    def kind(self, name: str) -> Kind:
        if name not in self.kinds:
            raise InputError(unknown("kind", name, self.kinds))
        return self.kinds[name]

    def question(self, name: str, draw: str) -> Question:
        kind = self.kind(name)
        options = kind.settle({n: v for n, v in self._conventions.items() if n in kind.options})
        with _drawing:
            return kind.question(Rng("practice", draw), Slot.alone(name, options), 1)

    def next(self, progress: Progress, names: Sequence[str]) -> tuple[str, str]:
        """One of the kinds, and a draw of it. An open mistake comes first."""
        skills = {name: progress.skill(name) for name in names}
        name = min(
            names, key=lambda n: (not skills[n].mistake, skills[n].mastered, skills[n].tried)
        )
        for _ in range(50):
            draw, mistake = secrets.token_hex(8), skills[name].mistake
            if not mistake or any(mistake in p.mistakes for p in self.question(name, draw).parts):
                break
        return name, draw


def mark(question: Question, typed: Mapping[str, str]) -> list[Mark]:
    readings = {
        question.name(p): _read(p.answer, typed.get(question.name(p), "")) for p in question.parts
    }
    return mark_questions([question], readings)[0]


def _read(answer: Answer, text: str) -> Reading:
    try:
        return Reading([text], answer.read(text)) if text.strip() else Reading()
    except UnreadableError as error:
        return Reading([text], doubt=str(error))


def record(progress: Progress, question: Question, draw: str, marks: list[Mark]) -> None:
    if draw in progress.answered:
        return
    progress.answered = [*progress.answered[-_REMEMBERED:], draw]
    skill = progress.skills.setdefault(question.kind, Skill())
    right = [mark.status == "correct" and not mark.carried_forward for mark in marks]
    skill.tried, skill.streak = skill.tried + 1, skill.streak + 1 if all(right) else 0
    exposing = [
        ok for ok, part in zip(right, question.parts, strict=True) if skill.mistake in part.mistakes
    ]
    if not skill.mistake or all(exposing):
        skill.mistake = next((name for mark in marks for name in mark.mistakes), "")


def load_progress(path: Path) -> Progress:
    return load(path, Progress, "Delete it to start again.") if path.exists() else Progress(1)


def save_progress(path: Path, progress: Progress) -> None:
    write_atomically(path, encode(progress) + b"\n")
