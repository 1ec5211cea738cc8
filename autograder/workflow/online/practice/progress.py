"""What is kept of a student's practice: their mastery, and their work on the latest questions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Literal

from msgspec import Struct

from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.grading.marks import Mark
from autograder.question import Question
from autograder.workflow.course.stored import encode, load

MASTERY = 3
"""Questions of a kind that have to be wholly right in a row."""

_REMEMBERED = 50
_turn = Lock()


class Skill(Struct):
    tried: int = 0
    streak: int = 0
    mistake: str = ""
    """One that the student has made, and not yet avoided."""

    @property
    def mastered(self) -> bool:
        return self.streak >= MASTERY


class Work(Struct, omit_defaults=True):
    """On one question."""

    typed: dict[str, str] = {}
    checked: list[dict[str, str]] = []
    """The answers of each try."""
    held: Literal["", "unreadable", "empty", "blanks", "unchanged"] = ""
    """Why the last answers were not checked."""
    has_hint: bool = False
    is_over: bool = False
    """Whether the solution has been shown."""
    has_counted: bool = False
    """Whether the first try bore on mastery."""


class Progress(Struct, omit_defaults=True):
    format: Literal[1]
    skills: dict[str, Skill] = {}
    answered: list[str] = []
    """The draws of the latest questions, which count only the first time."""
    work: dict[str, Work] = {}
    """By the exercise and the draw, the latest last."""
    latest: str = ""
    """The kind that was last answered."""
    was_damaged: bool = False
    """Whether an earlier file has been set aside since the student last did something."""

    def skill(self, kind: str) -> Skill:
        return self.skills.get(kind, Skill())

    def work_on(self, question: str) -> Work:
        work = self.work[question] = self.work.pop(question, Work())
        self.work = dict(list(self.work.items())[-_REMEMBERED:])
        return work

    def record(self, question: Question, draw: str, marks: Sequence[Mark], work: Work) -> None:
        """A try. Only the first can count, and only with every part answered and no hint."""
        skill, self.latest = self.skills.setdefault(question.kind, Skill()), question.kind
        right = list(map(is_right, marks))
        if made := [name for mark in marks for name in mark.mistakes]:
            skill.mistake = skill.mistake if skill.mistake in made else made[0]
        if draw in self.answered:
            return
        self.answered = [*self.answered[-_REMEMBERED:], draw]
        skill.tried += 1
        work.has_counted = not work.has_hint and all(mark.typed for mark in marks)
        if work.has_counted:
            skill.streak = skill.streak + 1 if all(right) else 0
        pairs = zip(right, question.parts, strict=True)
        testing = [is_avoided for is_avoided, part in pairs if skill.mistake in part.mistakes]
        if all(testing or right):
            skill.mistake = ""


def is_right(mark: Mark) -> bool:
    return mark.status == "correct" and not mark.carried_forward


def load_progress(path: Path) -> Progress:
    with _turn:
        return _read(path)


@contextmanager
def changing_progress(path: Path) -> Iterator[Progress]:
    with _turn:
        progress = _read(path)
        progress.was_damaged = False
        yield progress
        _save(path, progress)


def _read(path: Path) -> Progress:
    """A file that cannot be read is set aside, and the student starts afresh."""
    if not path.exists():
        return Progress(1)
    try:
        return load(path, Progress, "")
    except InputError:
        path.replace(path.with_suffix(".damaged"))
        _save(path, fresh := Progress(1, was_damaged=True))
        return fresh


def _save(path: Path, progress: Progress) -> None:
    write_atomically(path, encode(progress) + b"\n")
