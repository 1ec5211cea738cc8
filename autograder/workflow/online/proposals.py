"""Decisions that staff have to see first: a preview, and then exactly that.

Each of the two may mark everyone again, so they run in the background.
"""

import secrets
from concurrent.futures import Future
from functools import cache, partial
from threading import Lock
from typing import NamedTuple

from autograder.workflow.online.links import Person
from autograder.workflow.online.marked import MarkKeeper
from autograder.workflow.online.steps import Outcome, Plan, take
from autograder.workflow.online.threads import in_thread

MOST_KEPT = 20
"""For each assignment. A preview lasts no longer than the server."""


class Origin(NamedTuple):
    """The addresses of the page on which a decision was asked for."""

    page: str
    form: str
    """With the form as it was filled in."""


class Run(NamedTuple):
    number: int
    outcome: Future[Outcome]
    applies: bool
    """Whether it was asked to. It makes a new preview instead if the last no longer holds."""


class Proposal:
    def __init__(self, keeper: MarkKeeper, author: Person, plan: Plan, origin: Origin) -> None:
        self.key, self.origin, self._turn = secrets.token_hex(8), origin, Lock()
        self.keeper, self.author, self._plan = keeper, author, plan
        self.run = Run(1, in_thread(partial(self._work, None)), applies=False)

    def go_on(self, seen: str) -> None:
        """Apply the preview of the run whose number was `seen` or, if it failed, make it again."""
        with self._turn:
            number, last, _ = self.run
            if seen != str(number) or not last.done():
                return
            preview = None if last.exception() else last.result()
            if not (preview and preview.is_applied):
                self.run = Run(number + 1, in_thread(partial(self._work, preview)), bool(preview))

    def _work(self, approved: Outcome | None) -> Outcome:
        self.keeper.update().result()  # Unlike `deciding`, this waits until long work has ended.
        with self.keeper.deciding() as marked:
            step = self._plan(marked)
            if not (approved and approved.marks_of == marked.time):
                preview = take(step, marked, self.author.name, dry_run=True)
                if not (approved and preview.effect == approved.effect):
                    return preview
            return take(step, marked, self.author.name, dry_run=False)


class Proposals:
    def __init__(self, keeper: MarkKeeper) -> None:
        self._keeper, self._turn = keeper, Lock()
        self._kept: list[Proposal] = []

    def propose(self, author: Person, plan: Plan, origin: Origin) -> Proposal:
        proposal = Proposal(self._keeper, author, plan, origin)
        with self._turn:
            self._kept = [*self._kept, proposal][-MOST_KEPT:]
        return proposal

    def find(self, key: str, author: Person) -> Proposal | None:
        """Only its author finds it, and only in the role that they had."""
        return next((p for p in self._kept if (p.key, p.author) == (key, author)), None)


@cache
def proposals(keeper: MarkKeeper) -> Proposals:
    return Proposals(keeper)
