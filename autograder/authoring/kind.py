"""A kind of question: one `draw` function and its wording."""

import inspect
import runpy
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median_low
from traceback import extract_tb
from typing import Any, get_args

from jinja2 import TemplateSyntaxError

from autograder.authoring.conventions import Words
from autograder.authoring.draft import Draft, RedrawError, shortcomings
from autograder.authoring.freezing import freeze
from autograder.authoring.models import Needs, load_model, with_graph_as_model
from autograder.authoring.options import Option
from autograder.authoring.wording import Source, Wording
from autograder.document import Document, Paragraph
from autograder.errors import InputError, unknown
from autograder.pgm import Model
from autograder.question import Question, Slot
from autograder.rng import Rng

MOST_DRAWS = 5000
_DRAWS_FOR_A_PLAN = 200
_PILOT_DRAWS = 60


class Kind:
    def __init__(
        self,
        source: Path,
        course: Path | None = None,
        wordings: Sequence[Source] = (),
        is_own: bool = False,
    ) -> None:
        self.name, self.topic = source.stem.lower(), "course" if is_own else source.parent.name
        self._course, self._source, self._is_own = course, source, is_own
        self._own_files = {str(source)} if is_own else set()
        self._own_files |= {wording.file for wording in wordings}
        with self._blamed():
            module = runpy.run_path(str(source))
            if not callable(module.get("draw")):
                raise InputError("It needs a function draw(rng, *, options).")
            self._draw: Callable[..., Draft] = module["draw"]
            self._needs: Needs | None = None
            self.options = self._declared_options()
        self.description = inspect.cleandoc(module["__doc__"] or "")
        self.summary = self.description.partition("\n")[0]
        self.exempt: dict[str, str] = module.get("EXEMPT", {})
        """The audit's criteria that the mathematics rules out, each with the reason."""
        self.wording = Wording(source.with_suffix(".md"), wordings, is_own)
        elsewhere = module.get("OTHER_OPTIONS", ())
        self.mistakes = [name for name in self.wording.named("Mistake") if name not in elsewhere]
        """Those that are mistakes under the default options."""
        self._standards: dict[tuple[str, Model], int] = {}

    def _declared_options(self) -> dict[str, Option]:
        options: dict[str, Option] = {}
        _, *parameters = inspect.signature(self._draw, eval_str=True).parameters.values()
        for parameter in parameters:
            if parameter.default is parameter.empty:
                raise InputError(f"The option {parameter.name} of draw needs a default.")
            if needs := [a for a in get_args(parameter.annotation) if isinstance(a, Needs)]:
                self._needs = needs[0]
                options = options | needs[0].options | options
            else:
                bare = parameter.annotation is parameter.empty
                annotation = type(parameter.default) if bare else parameter.annotation
                options[parameter.name] = Option(parameter.default, annotation)
        self._parameters = {parameter.name for parameter in parameters}
        return options

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        """Turns a fault in the course's own code or wording into a message that says where."""
        try:
            yield
        except Exception as error:
            places = [(frame.filename, frame.lineno) for frame in extract_tb(error.__traceback__)]
            if isinstance(error, SyntaxError | TemplateSyntaxError):
                places.append((error.filename or "", error.lineno))
            folder = str(self._source.parent) if self._is_own else None
            own = [p for p in places if p[0] in self._own_files or str(Path(p[0]).parent) == folder]
            where = f"{own[-1][0]}, line {own[-1][1]}" if own else self._is_own and self._source
            if isinstance(error, InputError):
                raise InputError(f"{where or self.name}: {error}") from None
            if not where:
                raise
            message = getattr(error, "msg", None) or getattr(error, "message", None) or error
            raise InputError(f"{where}: {type(error).__name__}: {message}") from None

    def catalogue_entry(self) -> dict[str, Any]:
        entry = {"name": self.name, "topic": self.topic, "summary": self.summary}
        return {**entry, "options": self._with_defaults({}), "mistakes": self.mistakes}

    def _with_defaults(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {name: options.get(name, option.default) for name, option in self.options.items()}

    def settle(self, options: Mapping[str, Any], also_valid: Sequence[str] = ()) -> dict[str, Any]:
        """Check an instructor's options, and keep those that differ from the defaults."""
        settled, options = {}, with_graph_as_model(options) if self._needs else options
        for name in sorted(options):
            if name not in self.options:
                problem = unknown("option", name, [*self.options, *also_valid])
                problem = "This kind takes no model." if name in ("model", "graph") else problem
                raise InputError(f"{self.name}: {problem}")
            value = self.options[name].convert(options[name], f"{self.name}: {name}")
            if value != self.options[name].default:
                settled[name] = value
        if self._needs and "model" in settled:
            with self._blamed():
                self._needs.check(load_model(settled["model"], self._course))
        elif "tables" in settled and "tables" not in self._parameters:
            raise InputError(f"{self.name}: tables applies only together with a model.")
        if self._is_own:
            first, second = (self.draft(Rng("twice"), settled).given for _ in range(2))
            if repr(first) != repr(second):
                raise InputError(f"{self._source}: two draws from one seed differ. Use only rng.")
        return settled

    def draft(self, rng: Rng, options: Mapping[str, Any]) -> Draft:
        with self._blamed():
            options = self._with_defaults(options)
            if not (self._needs and options["model"]) or self._needs.whole:
                return next(self._drafts(rng, options))[1]
            standard, tried = self._standard(options), []
            for missed, draft in islice(self._drafts(rng, options), _PILOT_DRAWS):
                if missed <= standard:
                    return draft
                tried.append((missed, draft))
            return min(tried, key=lambda pair: pair[0])[1]

    def _standard(self, options: Mapping[str, Any]) -> int:
        """How many preferences the best tenth of the questions on this model miss.

        It is more if those are nearly all the same question.
        """
        model = load_model(options["model"], self._course)
        if (key := (str(options), model)) not in self._standards:
            pilots = (self._drafts(Rng("pilot", str(n)), options) for n in range(_PILOT_DRAWS))
            seen: set[str] = set()
            for missed, draft in sorted(map(next, pilots), key=lambda p: p[0])[: _PILOT_DRAWS // 2]:
                self._standards[key] = missed
                seen.add(repr(draft.given))
                if len(seen) >= _PILOT_DRAWS // 10:
                    break
        return self._standards[key]

    def _drafts(self, rng: Rng, options: Mapping[str, Any]) -> Iterator[tuple[int, Draft]]:
        """Instances that meet the requirements, each with the number of preferences missed."""
        unmet: Counter[str] = Counter()
        arguments = {name: options[name] for name in options if name in self._parameters}
        model = self._needs and options["model"] and load_model(options["model"], self._course)
        for number in range(1, MOST_DRAWS + 1):
            missed: list[str] = []
            token = shortcomings.set(missed if model else None)
            try:
                if self._needs:
                    arguments["model"] = self._needs.prepare(rng, model, options) if model else None
                draft = self._draw(rng, **arguments)
            except RedrawError as redraw:
                unmet[str(redraw)] += 1
                # A model may rule out what a steady coin has planned for this student.
                rng = rng.afresh() if model and number % _DRAWS_FOR_A_PLAN == 0 else rng
                continue
            finally:
                shortcomings.reset(token)
            if not isinstance(draft, Draft):
                raise InputError(f"draw has to return a Draft, not {draft!r:.40}.")
            draft.context.setdefault("model", arguments.get("model"))
            yield len(missed), draft
        if unmet.total() == MOST_DRAWS:
            changed = {n: v for n, v in options.items() if v != self.options[n].default}
            remedy = "Use another model." if model else "Move the options nearer to their defaults."
            remedy = remedy if changed else "Ask for less, or plant what is needed."
            raise InputError(
                f"{MOST_DRAWS} draws with {changed} gave no good question. "
                f"Most often it was not true that {unmet.most_common(1)[0][0]}. "
                f"{remedy}"
            )

    def typical_draft(self, rng: Rng, options: Mapping[str, Any]) -> Draft:
        """One with the median amount of work or, failing that, near it."""
        usual = median_low(self.draft(Rng("usual", str(n)), options).work for n in range(15))
        drafts: list[Draft] = []
        while len(drafts) < 15 and not (drafts and drafts[-1].work == usual):
            drafts.append(self.draft(rng, options))
        return min(drafts, key=lambda draft: abs(draft.work - usual))

    def question(self, rng: Rng, slot: Slot, number: int, typical: bool = False) -> Question:
        """Draw an instance and freeze it with its wording."""
        draft = (self.typical_draft if typical else self.draft)(rng, slot.options)
        options = self._with_defaults(slot.options)
        options.pop("tables", None)  # In wording, that is the helper.
        shared = {"words": Words.of(options), **options, **draft.context}
        story: str = getattr(shared["model"], "description", "")

        def render(section: str, own: dict[str, Any]) -> Document:
            document = self.wording.render(section, shared | own)
            return [Paragraph([story]), *document] if story and section == "Question" else document

        with self._blamed():
            return freeze(draft, slot, number, render, self.name)
