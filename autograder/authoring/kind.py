"""A kind of question: one `draw` function and its wording."""

import inspect
import json
import runpy
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from autograder.authoring.conventions import Words
from autograder.authoring.draft import Ask, Draft, RedrawError
from autograder.authoring.literals import python_literal
from autograder.authoring.options import Option
from autograder.authoring.wording import Wording
from autograder.document import Document
from autograder.errors import InputError, unknown
from autograder.exact import exact_text
from autograder.question import Mistake, Part, Question, Slot
from autograder.rng import Rng

MOST_DRAWS = 5000

Render = Callable[[str, dict[str, Any]], Document]
"""From the title of a section of wording, and what it sees."""


class Kind:
    def __init__(self, source: Path) -> None:
        self.name, self.topic = source.stem, source.parent.name
        module = runpy.run_path(str(source))
        self.description = inspect.cleandoc(module["__doc__"])
        self.summary = self.description.partition("\n")[0]
        self._draw: Callable[..., Draft] = module["draw"]
        self.options = {
            name: Option(parameter.default, parameter.annotation)
            for name, parameter in inspect.signature(self._draw).parameters.items()
            if parameter.kind is parameter.KEYWORD_ONLY
        }
        self.exempt: dict[str, str] = module.get("EXEMPT", {})
        """The audit's criteria that the mathematics rules out, each with the reason."""
        self._wording = Wording(source.with_suffix(".md"))
        elsewhere = module.get("OTHER_CONVENTIONS", ())
        self.mistakes = [name for name in self._wording.named("Mistake") if name not in elsewhere]
        """Those that are mistakes under the default conventions."""

    def catalogue_entry(self) -> dict[str, Any]:
        options = {name: option.default for name, option in self.options.items()}
        entry = {"name": self.name, "topic": self.topic, "summary": self.summary}
        return {**entry, "options": options, "mistakes": self.mistakes}

    def settle(self, options: Mapping[str, Any], also_valid: Sequence[str] = ()) -> dict[str, Any]:
        """Check an instructor's options, and keep those that differ from the defaults."""
        settled = {}
        for name in sorted(options):
            if name not in self.options:
                problem = unknown("option", name, [*self.options, *also_valid])
                raise InputError(f"{self.name}: {problem}")
            value = self.options[name].convert(options[name], f"{self.name}: {name}")
            if value != self.options[name].default:
                settled[name] = value
        return settled

    def draft(self, rng: Rng, options: Mapping[str, Any]) -> Draft:
        unmet: Counter[str] = Counter()
        for _ in range(MOST_DRAWS):
            try:
                return self._draw(rng, **options)
            except RedrawError as redraw:
                unmet[str(redraw)] += 1
            except InputError as error:
                raise InputError(f"{self.name}: {error}") from None
        raise InputError(
            f"{self.name}: {MOST_DRAWS} draws with {dict(options)} gave no good question. "
            f"Most often it was not true that {unmet.most_common(1)[0][0]}. "
            "Move the options nearer to their defaults."
        )

    def question(self, rng: Rng, slot: Slot, number: int) -> Question:
        """Draw an instance and freeze it with its wording."""
        options = {name: option.default for name, option in self.options.items()} | slot.options
        draft = self.draft(rng, slot.options)
        shared = {"words": Words.of(options), **options, **draft.context}
        return freeze(
            draft, slot, number, lambda part, own: self._wording.render(part, shared | own)
        )


def freeze(draft: Draft, slot: Slot, number: int, render: Render) -> Question:
    letters = list(ascii_lowercase) if len(draft.parts) > 1 else [""]
    return Question(
        id=f"q{number}",
        slot=slot,
        given=json.loads(json.dumps(draft.given, default=exact_text)),
        python=python_literal(draft.given),
        prompt=render("Question", {"letters": letters}),
        parts=[_part(*part, render) for part in zip(letters, draft.parts, strict=False)],
        solution=render("Solution", {"letters": letters}),
    )


def _part(letter: str, ask: Ask, render: Render) -> Part:
    context = {**ask.context, "answer": ask.answer}
    mistakes = {
        name: Mistake(
            [ask.answer.write(value) for value in values],
            render(f"Mistake: {name}", {**context, "values": values}),
        )
        for name, values in ask.mistakes.items()
    }
    prompt = render(f"Part: {ask.wording}", context)
    exhibits = [render("Case", {**context, **case}) for case in ask.cases]
    return Part(letter, prompt, ask.answer, mistakes, ask.follows, exhibits)


@cache
def _sources() -> dict[str, Path]:
    bank = Path(str(files("autograder.question_bank")))
    return {source.stem: source for source in sorted(bank.glob("*/[a-z]*.py"))}


@cache
def load_kind(name: str) -> Kind:
    if name not in _sources():
        raise InputError(unknown("kind", name, _sources()))
    return Kind(_sources()[name])


def all_kinds() -> list[Kind]:
    return [load_kind(name) for name in _sources()]
