"""Whether the attempt that counts came in time, and before the keys were out."""

from datetime import datetime
from typing import NamedTuple

from autograder.lms.origins import Origin
from autograder.workflow import reasons
from autograder.workflow.decisions.attempts import Attempts
from autograder.workflow.decisions.in_force import Decisions
from autograder.workflow.decisions.work import Work
from autograder.workflow.intake.matching import Attempt


def _is_on_a_worksheet(origin: Origin) -> bool:
    return origin.system == "moodle" and any("email" in dict(who.keys) for who in origin.who)


class Untimed(NamedTuple):
    """What is known of work that has no time, by the digests of its files."""

    needs_no_time: set[str]
    before_keys: set[str]


class Timing:
    """Of the work of a student who has an attempt that counts."""

    def __init__(
        self, work: Work, attempts: Attempts, decisions: Decisions, untimed: Untimed
    ) -> None:
        self._untimed = untimed
        self._work, self._attempts, self._decisions = work, attempts, decisions
        self._schedule, self._deadline = decisions.schedule, decisions.deadline(work.student.id)
        self._contents = {file.digest for file in work.counted}
        # Handing the same file in again makes it no later, unless it takes another's place again.
        others = [attempts.rank(a) for a in attempts.usable if a.file.digest not in self._contents]
        copies = [a for a in attempts.usable if a.file.digest in self._contents]
        same = [a for a in copies if all(attempts.rank(a) >= other for other in others)]
        self._came_back = len(same) < len(copies)
        self._time = min(filter(None, map(attempts.time, same)), default=None)
        self._verdicts = set(map(self._is_late, same))

    def _is_late(self, attempt: Attempt) -> bool | None:
        if (time := self._attempts.time(attempt)) and self._deadline:
            return time >= self._schedule.end(self._deadline)
        return attempt.origin.late if attempt.origin else None

    def add_to_work(self) -> None:
        work, time, deadline = self._work, self._time, self._deadline
        work.handed_in = time and self._schedule.on_the_clock(time)
        is_also_in_time = False in self._verdicts and len(work.counted) == 1
        work.late = True in self._verdicts and not is_also_in_time
        if work.late and time and deadline:
            work.days_late = self._schedule.days_late(time, deadline)
        elif deadline and not time:
            self._without_time(deadline)
        if work.days_late:
            work.notes.append(
                reasons.Late(work.handed_in) if work.handed_in else reasons.DaysLate(work.days_late)
            )
        elif work.late and not work.holds:
            work.notes.append(reasons.LateWithoutPenalty())
        if self._may_have_anothers_time():
            work.holds.append(reasons.TimeOfAnotherAttempt())
        if not all(map(self._attempts.choice_of, self._attempts.counted)):
            work.holds += self._holds()

    def _without_time(self, deadline: datetime) -> None:
        """No penalty is guessed, and none is waived: under a late policy, staff decide."""
        work, rulings = self._work, self._decisions.times_if_late
        origins = [attempt.origin for attempt in self._attempts.counted if attempt.origin]
        if not work.late and (not origins or False in self._verdicts):
            return
        if not self._schedule.takes_late_work:
            if not work.late and any(map(_is_on_a_worksheet, origins)):
                work.notes.append(reasons.NotOnWorksheet())
        elif all(file in rulings for file in self._contents):
            if work.late:
                came = self._schedule.instant(max(rulings[file] for file in self._contents))
                work.days_late = self._schedule.days_late(came, deadline)
        elif not self._contents <= self._untimed.needs_no_time:
            work.holds.append(reasons.LateWithoutTime() if work.late else reasons.NoTimeGiven())

    def _may_have_anothers_time(self) -> bool:
        """Moodle's worksheet has one time for each student. If it was downloaded before their
        second upload, that time belongs to the first.
        """
        by_moodle = [a for a in self._attempts.all if a.origin and a.origin.system == "moodle"]
        for attempt in self._attempts.counted:
            origin = attempt.origin
            if origin and attempt in by_moodle and not self._attempts.given_time(attempt):
                together = {
                    a.file.digest for a in by_moodle if a.file.stored == attempt.file.stored
                }
                has_others = any(a.variant and a.file.digest not in together for a in by_moodle)
                has_one_time = self._deadline and origin.time and origin.time == origin.first_time
                if has_others and (self._work.days_late or has_one_time):
                    return True
        return False

    def _holds(self) -> list[reasons.Reason]:
        holds: list[reasons.Reason] = []
        if self._work.late and self._began_in_time():
            holds.append(reasons.EarlierAttemptInTime())
        if self._may_be_after_the_keys():
            holds.append(reasons.AfterKeys())
        elif self._time and self._deadline and self._time >= self._schedule.closes(self._deadline):
            holds.append(reasons.AfterClosing())
        return holds

    def _began_in_time(self) -> bool:
        schedule, deadline = self._schedule, self._deadline
        firsts = [a.origin.first_time for a in self._attempts.counted if a.origin]
        if deadline and any(t and schedule.instant(t) < schedule.end(deadline) for t in firsts):
            return True
        return any(self._is_late(attempt) is False for attempt in self._attempts.usable)

    def _may_be_after_the_keys(self) -> bool:
        if not (release := self._decisions.first_release_to(self._work.student.id)):
            return False
        if self._contents <= release.held and not (self._time and self._came_back):
            return False
        if self._time:
            return self._time > release.time
        if self._contents <= self._untimed.before_keys:
            return False
        is_in_time = False in self._verdicts and self._deadline
        return not (
            is_in_time and self._deadline and release.time >= self._schedule.end(self._deadline)
        )
