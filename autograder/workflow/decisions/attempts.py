"""Which of a student's attempts counts."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from autograder.grading import forms
from autograder.workflow import reasons
from autograder.workflow.course.schedule import Schedule
from autograder.workflow.decisions.log import Assign
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.matching import Attempt


class Attempts:
    """One student's. `choice_of` gives the decision by which an attempt counts, if there is one."""

    def __init__(
        self,
        attempts: Sequence[Attempt],
        choice_of: Callable[[Attempt], Assign | None],
        schedule: Schedule,
    ) -> None:
        self.all, self.choice_of, self._schedule = attempts, choice_of, schedule
        self.chosen = list(filter(choice_of, attempts))
        passed_over = {d for c in map(choice_of, self.chosen) if c for d in c.files}
        self.open = [a for a in attempts if a in self.chosen or a.file.digest not in passed_over]
        self.rank = self._ranking()
        self.usable = [attempt for attempt in self.open if attempt.variant]
        self._last = max(map(self.rank, self.usable), default=None)
        self.counted = [attempt for attempt in self.usable if self.rank(attempt) == self._last]

    def given_time(self, attempt: Attempt) -> datetime | None:
        """The one that staff have given it."""
        choice = self.choice_of(attempt)
        return choice.handed_in if choice else None

    def time(self, attempt: Attempt) -> datetime | None:
        time = self.given_time(attempt) or (attempt.origin.time if attempt.origin else None)
        if not time and attempt in self.chosen:  # A learning system may have timed the same bytes.
            copies = [a for a in self.all if a.file.digest == attempt.file.digest]
            return min(
                filter(None, [self.time(a) for a in copies if a not in self.chosen]), default=None
            )
        return time and self._schedule.instant(time)

    def _ranking(self) -> Callable[[Attempt], Any]:
        """Later attempts rank higher, by a system's record. Without one, all are equal."""
        attempts, origins = self.open, [attempt.origin for attempt in self.open if attempt.origin]
        senders = {(o.system, tuple(who.keys or who.name for who in o.who)) for o in origins}
        if len(attempts) > 1 and len(senders) == len({system for system, _ in senders}):
            if all(map(self.time, attempts)):
                return self.time
            if len(senders) == 1 and sum(o.order is not None for o in origins) == len(attempts):
                # Files that came in one download are one attempt.
                return lambda attempt: max(
                    a.origin.order or 0
                    for a in attempts
                    if a.origin and a.file.stored == attempt.file.stored
                )
        return lambda attempt: 0

    def add_to(self, work: Work) -> None:
        work.files = [attempt.file for attempt in self.all]
        chosen = [attempt.file.label for attempt in self.chosen]
        if any(attempt in self.counted for attempt in self.chosen):
            work.notes.append(reasons.ChosenByStaff(chosen))
        elif self.chosen and not all(map(self._is_since_choice, self.counted)):
            work.holds.append(reasons.ChoiceOvertaken(chosen))
        for attempt in self.open:
            rank = self.rank(attempt)
            if not attempt.variant and (not self.usable or rank >= self._last):
                # It may be the attempt that should count, unless it only came with a notebook.
                matters = self.usable and (
                    rank > self._last or ".ipynb" in attempt.file.name.lower()
                )
                listed = work.holds if matters else work.notes
                listed.append(reasons.UnusableAttempt(attempt.file.label))
        if self.counted:
            self._count(work)

    def _is_since_choice(self, attempt: Attempt) -> bool:
        """Whether it is new work, and not work that staff had yet to see when they chose."""
        time, choices = self.time(attempt), filter(None, map(self.choice_of, self.chosen))
        return bool(time and all(time > choice.time for choice in choices))

    def _before_the_choice(self) -> list[Attempt]:
        """Those in the portal that staff passed over for a later one. Its receipt has promised
        that what it leaves out will be looked at.
        """
        times = {a.file.id: time for a in self.all if (time := _time_in_portal(a))}
        if not all(attempt.file.id in times for attempt in self.counted):
            return []
        first = min(times[attempt.file.id] for attempt in self.counted)
        passed_over = [a for a in self.all if a not in self.open and a.variant and not a.doubt]
        before = [a for a in passed_over if times.get(a.file.id, first) < first]
        return sorted(before, key=lambda attempt: times[attempt.file.id])

    def _count(self, work: Work) -> None:
        counted, before = self.counted, self._before_the_choice() if self.chosen else []
        usable = [*before, *sorted(self.usable, key=self.rank)]
        work.doubts += [attempt.doubt for attempt in counted if attempt.doubt]
        codes = list(dict.fromkeys(attempt.variant for attempt in counted if not attempt.doubt))
        if len(codes) > 1:
            work.doubts.append(reasons.SeveralVariants(codes))
        elif codes:
            work.variant = codes[0]
        contents = {attempt.file.digest: attempt.file for attempt in counted}
        work.counted = list(contents.values())
        earlier = [a for a in usable if a.variant == work.variant and a.file.digest not in contents]
        # A form starts from the earlier answers, so one that is gone was cleared on purpose.
        by_form = all(file.stored.endswith(forms.SUFFIX) for file in work.counted)
        work.earlier = [
            a.file for a in earlier if not (by_form and a.origin and a.origin.system == "portal")
        ]
        work.replaced = [
            (a.variant, a.file) for a in usable if a.variant != work.variant and not a.doubt
        ]
        if work.earlier or work.replaced:
            work.order = [attempt.file.id for attempt in usable]
        judged = {digest for override in work.overrides for digest in override.files} - {*contents}
        work.judged = [
            a.file
            for a in self.all
            if a.file.digest in judged and a.variant == work.variant and not a.doubt
        ]
        work.feedback = {
            a.origin.system: a.origin.feedback for a in counted if a.origin and a.origin.feedback
        }


def _time_in_portal(attempt: Attempt) -> datetime | None:
    origin = attempt.origin
    return origin.time if origin and origin.system == "portal" else None
