"""What there is to practise: each built-in kind, and the kinds as assignments use them."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from threading import Lock
from typing import Any

from msgspec.structs import replace

from autograder.answers import Function, Written
from autograder.authoring.bank import Bank
from autograder.authoring.kind import Kind
from autograder.authoring.markup import prose
from autograder.authoring.models import load_model
from autograder.document import Document
from autograder.errors import InputError
from autograder.question import Question
from autograder.rng import Rng
from autograder.slots import Slot
from autograder.workflow.course.cache import digest
from autograder.workflow.course.draws import content
from autograder.workflow.course.folder import CourseFolder

TOPICS = {
    "probability": "Probability",
    "structure": "Structure of Bayesian networks",
    "independence": "Independence and d-separation",
    "inference": "Inference",
    "undirected": "Undirected models",
    "continuous": "Continuous models",
    "families": "Model families",
}

TRIALS = 100
_drawing = Lock()  # Graphviz is not made for threads.


@dataclass(frozen=True, eq=False)
class Exercise:
    """A kind with its options. Questions are drawn from it without end."""

    name: str
    """What stands for it in an address."""
    kind: Kind
    slot: Slot
    _tests: dict[str, bool] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.kind.wording.line("Title") or self.kind.name.replace("_", " ").capitalize()

    @property
    def is_own_kind(self) -> bool:
        return self.kind.topic == "course"

    @property
    def detail(self) -> str:
        """What tells it from the other exercises of its kind."""
        options = {n: v for n, v in self.slot.options.items() if n not in ("model", "tables")}
        words = [f"{name} = {value}" for name, value in options.items()]
        if "model" in self.slot.options:
            words.append("on a model of the course")
        return ", ".join([*words, *self.slot.parts]).replace("_", " ")

    def tests(self, mistake: str) -> bool:
        """Whether its questions can show this mistake. That depends on its options and parts."""
        if mistake not in self._tests:
            self._tests[mistake] = mistake in self.kind.wording.named("Mistake") and any(
                can_show(question, mistake) for question in self.trials()
            )
        return self._tests[mistake]

    def trials(self) -> Iterator[Question]:
        """A sample of its questions, the same each time."""
        for trial in range(TRIALS):
            with suppress(InputError):
                yield _draw(self, f"trial {trial}")

    def question(self, draw: str) -> Question:
        return _drawn(self, draw)

    def hint(self, name: str) -> Document:
        """For a part or a mistake. It is the same for every draw, so it holds no key."""
        return prose(self.kind.wording.hint(name))

    @cached_property
    def is_usable(self) -> bool:
        """Whether it can be drawn, and then marked with no staff and no sandbox."""
        try:
            parts = self.question("trial").parts
        except InputError as error:
            logging.getLogger("autograder").error("Practice leaves a kind out. %s", error)
            return False
        return not any(isinstance(part.answer, Function | Written) for part in parts)


def _draw(exercise: Exercise, draw: str) -> Question:
    with _drawing:
        return exercise.kind.question(Rng("practice", draw), exercise.slot, 1)


_drawn = lru_cache(maxsize=256)(_draw)


def can_show(question: Question, mistake: str) -> bool:
    return any(mistake in part.mistakes for part in question.parts)


class Practice:
    def __init__(self, course: CourseFolder | None = None) -> None:
        settings = course.settings() if course else None
        self.allows_own = bool(settings and settings.practice.own_material)
        self._own_bank = Bank(course.root if course else None)
        self._of_slots: dict[tuple[str, str], list[Exercise]] = {}
        conventions, order = settings.conventions if settings else {}, list(TOPICS)
        built_in = [kind for kind in Bank().kinds() if kind.topic in TOPICS]
        self.kinds = {
            kind.name: Exercise(
                kind.name, kind, Slot.alone(kind.name, kind.settle(_known(kind, conventions)))
            )
            for kind in sorted(built_in, key=lambda kind: order.index(kind.topic))
        }
        """The built-in ones, with the course's conventions."""

    def like(self, slot: Slot, name: str) -> list[Exercise]:
        """Exercises of one of a question's kinds, the most alike first."""
        if (key := (content(slot), name)) not in self._of_slots:
            self._of_slots[key] = [e for e in self._candidates(slot, name) if e.is_usable]
        return list(filter(self._has_its_model, self._of_slots[key]))

    def _has_its_model(self, exercise: Exercise) -> bool:
        """The file may have been moved or broken since the exercise was tried."""
        try:
            if model := exercise.slot.options.get("model"):
                load_model(model, self._own_bank.course)
        except InputError:
            return False
        return True

    def _candidates(self, slot: Slot, name: str) -> Iterator[Exercise]:
        is_own = self._own_bank.has_own_kind(name)
        if not (is_own or name in self.kinds):
            return
        if self.allows_own and (slot.material or "model" in slot.options):
            try:
                kind = self._own_bank.kind(name, slot.wording)
                yield _exercise(kind, slot.options, slot.parts, slot.material)
            except InputError as error:
                logging.getLogger("autograder").error("Practice leaves a kind out. %s", error)
        if not is_own:
            plain = self.kinds[name]
            options = {n: v for n, v in slot.options.items() if n not in ("model", "tables")}
            if slot.parts or _known(plain.kind, options) != plain.slot.options:
                yield _exercise(plain.kind, options, slot.parts)
            yield plain


def _known(kind: Kind, options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in kind.options}


def _exercise(
    kind: Kind, options: Mapping[str, Any], parts: list[str], material: str = ""
) -> Exercise:
    # The record keeps options as JSON, in which a tuple is a list.
    typed = {n: kind.options[n].convert(v, n) for n, v in _known(kind, options).items()}
    slot = replace(Slot.alone(kind.name, typed), parts=parts, material=material)
    return Exercise(f"{kind.name}~{digest(typed, parts, material)[:8]}", kind, slot)
