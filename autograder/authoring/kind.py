"""A kind of question: one `draw` function and its wording."""

import inspect
import runpy
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import Any

from msgspec.structs import replace

from autograder.authoring.blame import blamed
from autograder.authoring.choosing import ChosenParts
from autograder.authoring.conventions import Words
from autograder.authoring.draft import Draft
from autograder.authoring.freezing import freeze
from autograder.authoring.models import load_model
from autograder.authoring.redraws import Redraws
from autograder.authoring.signature import Signature
from autograder.authoring.wording import Source, Wording
from autograder.document import Document, Paragraph
from autograder.errors import InputError
from autograder.question import Question
from autograder.rng import Rng
from autograder.slots import Slot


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
        files = {wording.file for wording in wordings}
        self._blamed = partial(blamed, self.name, source if is_own else None, files)
        with self._blamed():
            module = runpy.run_path(str(source))
            if not callable(module.get("draw")):
                raise InputError("It needs a function draw(rng, *, options).")
            self._signature = Signature(module["draw"])
        self.options = self._signature.options
        self._redraws = Redraws(module["draw"], self._signature, course)
        self.description = inspect.cleandoc(module["__doc__"] or "")
        self.summary = self.description.partition("\n")[0]
        self.exempt: dict[str, str] = module.get("EXEMPT", {})
        """The audit's criteria that the mathematics rules out, each with the reason."""
        self.wording = Wording(source.with_suffix(".md"), wordings, is_own)
        elsewhere = module.get("OTHER_OPTIONS", ())
        self.mistakes = [name for name in self.wording.named("Mistake") if name not in elsewhere]
        """Those that are mistakes under the default options."""
        self.parts = self.wording.named("Part")
        self.optional_parts: Sequence[str] = module.get("OPTIONAL_PARTS", ())
        """Those that are asked only where an assignment lists them."""

    def catalogue_entry(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "topic": self.topic,
            "summary": self.summary,
            "options": self._signature.with_defaults({}),
            "mistakes": self.mistakes,
            "parts": self.parts,
            "optional_parts": list(self.optional_parts),
        }

    def settle(self, options: Mapping[str, Any], also_valid: Sequence[str] = ()) -> dict[str, Any]:
        """Check an instructor's options, and keep those that differ from the defaults."""
        settled = self._signature.settle(self.name, options, also_valid)
        if (needs := self._signature.needs) and "model" in settled:
            with self._blamed():
                needs.check(load_model(settled["model"], self._course))
        if self._is_own:
            first, second = (self.draft(Rng("twice"), settled).given for _ in range(2))
            if repr(first) != repr(second):
                raise InputError(f"{self._source}: two draws from one seed differ. Use only rng.")
        return settled

    def draft(self, rng: Rng, options: Mapping[str, Any]) -> Draft:
        with self._blamed():
            return self._redraws.draft(rng, options)

    def typical_draft(self, rng: Rng, options: Mapping[str, Any]) -> Draft:
        """One with the median amount of work or, failing that, near it."""
        usual = median_low(self.draft(Rng("usual", str(n)), options).work for n in range(15))
        drafts: list[Draft] = []
        while len(drafts) < 15 and not (drafts and drafts[-1].work == usual):
            drafts.append(self.draft(rng, options))
        return min(drafts, key=lambda draft: abs(draft.work - usual))

    def chosen_parts(self, draft: Draft, slot: Slot) -> ChosenParts:
        left_out = () if slot.has_optional_parts else self.optional_parts
        chosen = ChosenParts(draft.parts, slot.parts, left_out)
        if (listed := len(slot.marking.weights)) not in (0, len(chosen.asked)):
            names = ", ".join(ask.wording for ask in chosen.asked)
            raise InputError(
                f"points lists {listed}, but {self.name} has {len(chosen.asked)} here ({names}). "
                "Give one number for each part, or one in all."
            )
        return chosen

    def question(self, rng: Rng, slot: Slot, number: int, typical: bool = False) -> Question:
        """Draw an instance and freeze it with its wording."""
        draft = (self.typical_draft if typical else self.draft)(rng, slot.options)
        options = self._signature.with_defaults(slot.options)
        options.pop("tables", None)  # In wording, that is the helper.
        chosen = self.chosen_parts(draft, slot)
        helpers = {"words": Words.of(options), "asks": chosen.asks, "label": chosen.label}
        shared = {**helpers, **options, **draft.context, "letters": chosen.letters}
        story: str = getattr(shared["model"], "description", "")

        def render(section: str, own: dict[str, Any]) -> Document:
            document = self.wording.render(section, shared | own)
            return [Paragraph([story]), *document] if story and section == "Question" else document

        with self._blamed():
            question = freeze(draft, chosen, slot, number, render)
        question = replace(question, chosen=self.name if self.name != slot.kind else "")
        if draft.same_for_all and not self._is_own:  # Only its author knows what it is about.
            return question
        title, revise = self.wording.line("Title"), self.wording.line("Revise")
        return replace(question, kind_title=title, revise=revise)
