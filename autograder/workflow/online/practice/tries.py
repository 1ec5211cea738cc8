"""A student's way through one question: a hint, two tries, and then the solution."""

from collections.abc import Mapping
from typing import NamedTuple

from autograder.answers import (
    Answer,
    Assignment,
    EdgeSet,
    Factorisation,
    NodeSet,
    SetOfSets,
    UnreadableError,
)
from autograder.answers.base import LONGEST_ANSWER
from autograder.document import Document
from autograder.grading.marking import mark_questions
from autograder.grading.marks import Mark
from autograder.grading.reading import Reading
from autograder.question import Part, Question
from autograder.workflow.online.practice.exercises import Exercise
from autograder.workflow.online.practice.progress import Progress, Work, is_right

TRIES = 2


class Guidance(NamedTuple):
    """What a part shows before the solution. None of it holds the key."""

    part: Part
    typed: str
    unreadable: str
    """Why, if it is."""
    mark: Mark | None
    """Of the last try."""
    fault: str
    mistakes: list[tuple[str, Document]]
    hint: Document


class Sitting:
    """One question, with the student's work on it."""

    def __init__(self, exercise: Exercise, draw: str, progress: Progress) -> None:
        self.exercise, self.draw, self.progress = exercise, draw, progress
        self.question = exercise.question(draw)
        self.work: Work = progress.work_on(f"{exercise.name}/{draw}")

    @property
    def marks(self) -> list[Mark]:
        """Of what is typed now."""
        return _marks(self.question, self.work.typed)

    @property
    def has_hints(self) -> bool:
        return any(self.exercise.hint(part.name) for part in self.question.parts)

    def act(self, action: str, form: Mapping[str, str]) -> None:
        """Once the solution is out, a form that comes again changes nothing."""
        work = self.work
        if work.is_over:
            return
        names = map(self.question.name, self.question.parts)
        work.typed = {name: form.get(name, "").strip()[: LONGEST_ANSWER + 1] for name in names}
        work.held = ""
        if action == "hint":
            work.has_hint = True
        elif action == "solution":
            work.is_over = True
        else:
            self._check(allows_blanks=action == "anyway")

    def _check(self, allows_blanks: bool) -> None:
        work, marks = self.work, self.marks
        # What cannot be read is not wrong, so the student gets to put it another way.
        if any(mark.status == "review" for mark in marks):
            work.held = "unreadable"
        elif not any(work.typed.values()):
            work.held = "empty"
        elif work.typed in work.checked:
            work.held = "unchanged"
        elif not (allows_blanks or all(work.typed.values())):
            work.held = "blanks"
        else:
            work.checked.append(work.typed)
            work.is_over = all(map(is_right, marks)) or len(work.checked) >= TRIES
            self.progress.record(self.question, self.draw, marks, work)

    def guidance(self) -> list[Guidance]:
        question, work, guidance = self.question, self.work, []
        tried = _marks(question, work.checked[-1]) if work.checked else []
        hinted: set[str] = set()
        for number, part in enumerate(question.parts):
            typed, mark = work.typed.get(question.name(part), ""), tried[number] if tried else None
            wants_hint = work.has_hint or bool(mark and not is_right(mark) and not mark.mistakes)
            hint = self.exercise.hint(part.name) if wants_hint and part.name not in hinted else []
            hinted |= {part.name} if hint else set()
            mistakes = [(name, self.exercise.hint(name)) for name in mark.mistakes] if mark else []
            doubt = _read(part.answer, typed).doubt
            fault = _fault(part.answer, mark) if mark else ""
            guidance.append(Guidance(part, typed, doubt, mark, fault, mistakes, hint))
        return guidance


def _marks(question: Question, typed: Mapping[str, str]) -> list[Mark]:
    names = {question.name(part): part.answer for part in question.parts}
    readings = {name: _read(answer, typed.get(name, "")) for name, answer in names.items()}
    return mark_questions([question], readings)[0]


def _read(answer: Answer, text: str) -> Reading:
    """There are no staff to settle a doubt, so the student has to."""
    if not text:
        return Reading()
    try:
        value = answer.read(text)
    except UnreadableError as error:
        return Reading([text], doubt=str(error))
    if answer.mark(value).for_staff:
        return Reading([text], doubt=f"It can be taken in two ways. {answer.hint}")
    return Reading([text], value)


def _fault(answer: Answer, mark: Mark) -> str:
    """What is known of a wrong answer. Feedback names a set's wrong members; this counts them."""
    if mark.read is None or mark.status == "correct":
        return ""
    if not isinstance(answer, NodeSet | EdgeSet | SetOfSets | Factorisation | Assignment):
        return mark.explanation
    if getattr(answer, "has_to", None):  # Its remark is about the answer's own flaw.
        return mark.explanation
    if not answer.is_unique():
        return ""
    given, key = set(answer.read(mark.read)), set(answer.key_value())
    if isinstance(answer, Assignment):
        return f"Right values: {len(given & key)} of {len(key)}."
    if isinstance(answer, Factorisation):
        return f"Right factors: {len(given & key)} of your {len(given)}. It needs {len(key)}."
    missing, extra = len(key - given), len(given - key)
    faults = [f"{missing} missing"] if missing else []
    faults += [f"{extra} too many"] if extra else []
    return f"You have {' and '.join(faults)}."
