"""Calls a kind's `draw` function until an instance makes a good question."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.authoring.draft import Draft, RedrawError, shortcomings
from autograder.authoring.models import load_model
from autograder.authoring.signature import Signature
from autograder.errors import InputError
from autograder.pgm import Model
from autograder.rng import Rng

MOST_DRAWS = 5000
_DRAWS_FOR_A_PLAN = 200
_PILOT_DRAWS = 60


class Redraws:
    def __init__(
        self, draw: Callable[..., Draft], signature: Signature, course: Path | None
    ) -> None:
        self._draw, self._signature, self._needs = draw, signature, signature.needs
        self._course = course
        self._standards: dict[tuple[str, Model], int] = {}

    def draft(self, rng: Rng, options: Mapping[str, Any]) -> Draft:
        """The first that meets the requirements and, on a model, enough of the preferences."""
        options = self._signature.with_defaults(options)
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
        arguments = {name: options[name] for name in options if name in self._signature.parameters}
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
            changed = {n: v for n, v in options.items() if v != self._signature.options[n].default}
            remedy = "Use another model." if model else "Move the options nearer to their defaults."
            remedy = remedy if changed else "Ask for less, or plant what is needed."
            raise InputError(
                f"{MOST_DRAWS} draws with {changed} gave no good question. "
                f"Most often it was not true that {unmet.most_common(1)[0][0]}. "
                f"{remedy}"
            )
