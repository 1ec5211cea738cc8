"""Decisions that may change the whole class's marks: first a preview, and then exactly that.

Each step marks everyone again, so it runs in the background.
"""

import secrets
from concurrent.futures import Future
from datetime import datetime
from functools import cache, partial
from threading import Lock
from typing import NamedTuple

from autograder.workflow.online.decision_log import logged
from autograder.workflow.online.marked import MarkKeeper
from autograder.workflow.online.threads import in_thread
from autograder.workflow.staff.amending import Action
from autograder.workflow.staff.decide import Decided, Staff

MOST_KEPT = 20
"""For each assignment. A preview lasts no longer than the server."""


class Amending(NamedTuple):
    part: str
    action: Action
    answer: str
    reason: str

    def make(self, staff: Staff) -> Decided:
        return staff.amend(self.part, self.action, self.answer, reason=self.reason)


class Withdrawing(NamedTuple):
    decision: str
    reason: str

    def make(self, staff: Staff) -> Decided:
        return staff.withdraw(self.decision, reason=self.reason)


class Outcome(NamedTuple):
    decided: Decided
    what: str
    replaces: list[str]
    """Like `what`, in words."""
    marks_of: datetime
    """The time of the marks from which it started."""
    is_applied: bool = False
    has_changed: bool = False
    """Whether it was to be applied, but would no longer do what the preview said."""

    @property
    def effect(self) -> object:
        """What it adds to each score. That stays the same while staff mark other questions."""
        changes = {
            new.student: (new.score - old.score, new.max - old.max, old.status != new.status)
            for old, new in self.decided.changes
        }
        return self.what, self.replaces, changes


class Step(NamedTuple):
    number: int
    outcome: Future[Outcome]
    applies: bool


class Proposal:
    def __init__(
        self, keeper: MarkKeeper, author: str, request: Amending | Withdrawing, origin: str
    ) -> None:
        """`origin` is the address of the page on which it was made."""
        self.key, self.origin = secrets.token_hex(8), origin
        self.keeper, self.author, self.request = keeper, author, request
        self._turn = Lock()
        self.step = Step(1, in_thread(partial(self._run, None)), applies=False)

    def go_on(self, seen: str) -> None:
        """Apply the preview of the step whose number was `seen` or, if it failed, make it again."""
        with self._turn:
            number, last, _ = self.step
            if seen != str(number) or not last.done():
                return
            preview = None if last.exception() else last.result()
            if not (preview and preview.is_applied):
                self.step = Step(number + 1, in_thread(partial(self._run, preview)), bool(preview))

    def _run(self, approved: Outcome | None) -> Outcome:
        self.keeper.update().result()  # Unlike `deciding`, this waits until long work has ended.
        with self.keeper.deciding() as marked:
            state = marked.state

            def decide(dry_run: bool) -> Outcome:
                staff = Staff(state.assignment, self.author, dry_run=dry_run, state=state)
                decided = self.request.make(staff)
                (decision,) = decided.decisions
                replaced = [old for old in state.decisions.log if old.id in decision.replaces]
                what, *replaces = [line.what for line in logged(state, [decision, *replaced])]
                return Outcome(decided, what, replaces, marked.time, is_applied=not dry_run)

            if not approved:
                return decide(dry_run=True)
            if approved.marks_of != marked.time:
                preview = decide(dry_run=True)
                if preview.effect != approved.effect:
                    return preview._replace(has_changed=True)
            return decide(dry_run=False)


class Proposals:
    def __init__(self, keeper: MarkKeeper) -> None:
        self._keeper, self._turn = keeper, Lock()
        self._kept: list[Proposal] = []

    def propose(self, author: str, request: Amending | Withdrawing, origin: str) -> Proposal:
        """Asking again for what is still being worked out starts nothing."""
        with self._turn:
            for known in self._kept:
                is_same = (known.author, known.request) == (author, request)
                if is_same and not known.step.outcome.done():
                    return known
            proposal = Proposal(self._keeper, author, request, origin)
            self._kept = [*self._kept, proposal][-MOST_KEPT:]
            return proposal

    def find(self, key: str, author: str) -> Proposal | None:
        return next((p for p in self._kept if (p.key, p.author) == (key, author)), None)


@cache
def proposals(keeper: MarkKeeper) -> Proposals:
    return Proposals(keeper)
