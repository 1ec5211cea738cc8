"""Which of a student's attempts counts, and whether it came in time."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct

from autograder.formats.shells import moment
from autograder.grading import forms
from autograder.lms.answer_sheets import POINTS, Cell, Layout
from autograder.lms.roster import Student
from autograder.workflow.decisions.log import Extend, Override, Release
from autograder.workflow.folder.cache import digest
from autograder.workflow.folder.schedule import Schedule
from autograder.workflow.marking.matching import Attempt
from autograder.workflow.marking.submissions import Submission


class Entered(Struct, gc=False):
    """What answer sheets say of one student."""

    cells: dict[str, list[Cell]]
    """Under each heading, those that stand. They may differ."""
    layout: Layout
    row: int
    """With `layout`, where to type what is still missing."""
    choices: str
    """The sheets with their ids, if there are several."""


class Work(Struct, gc=False):
    """What one student handed in, and all else that their result rests on."""

    student: Student
    variant: str
    """The one to mark against, or empty if the student has none."""
    overrides: list[Override]
    excused: bool = False
    files: list[Submission] = []
    counted: list[Submission] = []
    """Several if nothing says which is the last."""
    earlier: list[Submission] = []
    replaced: list[tuple[str, Submission]] = []
    """Earlier attempts at another of the student's variants, each with its code."""
    doubts: list[str] = []
    """Reasons not to mark it at all."""
    holds: list[str] = []
    """Reasons for staff to look, though it can be marked."""
    notes: list[str] = []
    handed_in: datetime | None = None
    late: bool = False
    days_late: int = 0
    feedback: dict[str, str] = {}
    """Its place in an archive for upload, for each system that takes one."""
    entered: Entered | None = None

    def evidence(self, part: str) -> list[str]:
        """Digests of what the part's mark rests on. The rest of a sheet may change freely."""
        if not self.entered:
            return [file.digest for file in self.counted]
        cells = [c for h in (part, part + POINTS) for c in self.entered.cells.get(h, [])]
        return sorted({digest(cell.heading, cell.text)[:12] for cell in cells})


class Calendar(NamedTuple):
    schedule: Schedule
    over: datetime | None
    """When the last extension, with its days for late work, ends."""
    release: Release | None
    held_at_release: frozenset[str]

    def keys_are_out(self, now: datetime) -> bool:
        return bool(self.release or (self.over and now >= self.over and not self.schedule.exam))


def settle(
    work: Work, attempts: Sequence[Attempt], extensions: Sequence[Extend], calendar: Calendar
) -> None:
    schedule = calendar.schedule
    if len({extension.until for extension in extensions}) > 1:
        work.holds.append("Two extensions differ: extend again.")
    work.excused = {extension.until for extension in extensions} == {None}
    deadline = schedule.deadline(extensions[-1].until if extensions else None)
    work.files = [attempt.file for attempt in attempts]
    everything, attempts = attempts, _without_those_passed_over(work, attempts)
    rank = _ranking(attempts, schedule)
    usable = [attempt for attempt in attempts if attempt.variant]
    last = max(map(rank, usable), default=None)
    for attempt in attempts:
        if not attempt.variant and (last is None or rank(attempt) >= last):
            # It may be the attempt that should count, unless it only came with a notebook.
            matters = last is not None and (
                rank(attempt) > last or ".ipynb" in attempt.file.name.lower()
            )
            (work.holds if matters else work.notes).append(
                f"{attempt.file.name} could not be used."
            )
    if counted := [attempt for attempt in usable if rank(attempt) == last]:
        _count(work, counted, usable)
        _time(work, counted, usable, rank, deadline, calendar)
        unsure = [a.origin for a in counted if a.origin and _may_bear_anothers_time(a, everything)]
        # With one time for two attempts, the worksheet may be older than the second.
        may_be_late = deadline and any(o.time and o.time == o.first_time for o in unsure)
        if unsure and (work.days_late or may_be_late):
            work.holds.append(
                "A Moodle worksheet gives only the time of the attempt that was then the last. Say "
                "when the one that counts came, with `assign --time`."
            )


def _may_bear_anothers_time(attempt: Attempt, attempts: Sequence[Attempt]) -> bool:
    if attempt.assigned and attempt.assigned.handed_in:
        return False
    by_moodle = [a for a in attempts if a.origin and a.origin.system == "moodle"]
    together = {a.file.digest for a in by_moodle if a.file.stored == attempt.file.stored}
    return attempt in by_moodle and any(
        a.variant and a.file.digest not in together for a in by_moodle
    )


def _without_those_passed_over(work: Work, attempts: Sequence[Attempt]) -> Sequence[Attempt]:
    if not (chosen := [attempt for attempt in attempts if attempt.assigned]):
        return attempts
    work.notes.append(f"Staff chose {' and '.join(attempt.file.name for attempt in chosen)}.")
    passed = {digest for attempt in chosen if attempt.assigned for digest in attempt.assigned.files}
    return [
        attempt for attempt in attempts if attempt.assigned or attempt.file.digest not in passed
    ]


def _time_of(attempt: Attempt) -> datetime | None:
    if attempt.assigned and attempt.assigned.handed_in:
        return attempt.assigned.handed_in
    return attempt.origin.time if attempt.origin else None


def _ranking(attempts: Sequence[Attempt], schedule: Schedule) -> Callable[[Attempt], Any]:
    """Later attempts rank higher, by the learning system's record. Without one, all are equal."""
    origins = [attempt.origin for attempt in attempts if attempt.origin]
    senders = {(o.system, tuple(who.keys or who.name for who in o.who)) for o in origins}
    if len(attempts) > 1 and len(senders) == len({system for system, _ in senders}):
        if all(map(_time_of, attempts)):
            return lambda attempt: schedule.instant(_time_of(attempt) or datetime.min)
        if len(senders) == 1 and sum(origin.order is not None for origin in origins) == len(
            attempts
        ):
            # Files that came in one download are one attempt.
            return lambda attempt: max(
                a.origin.order or 0
                for a in attempts
                if a.origin and a.file.stored == attempt.file.stored
            )
    return lambda attempt: 0


def _count(work: Work, counted: Sequence[Attempt], usable: Sequence[Attempt]) -> None:
    work.doubts += dict.fromkeys(attempt.doubt for attempt in counted if attempt.doubt)
    codes = list(dict.fromkeys(attempt.variant for attempt in counted if not attempt.doubt))
    if len(codes) > 1:
        work.doubts.append(f"The files are of two variants, {codes[0]} and {codes[1]}.")
    elif codes and codes[0] != work.variant:
        whose = (
            "of the file that staff chose"
            if counted[0].assigned
            else "that has since been replaced"
        )
        work.notes += [f"Marked against a variant {whose}."] * bool(work.variant)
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
    work.feedback = {
        a.origin.system: a.origin.feedback for a in counted if a.origin and a.origin.feedback
    }


def _time(
    work: Work,
    counted: Sequence[Attempt],
    usable: Sequence[Attempt],
    rank: Callable[[Attempt], Any],
    deadline: datetime | None,
    calendar: Calendar,
) -> None:
    schedule = calendar.schedule

    def is_late(attempt: Attempt) -> bool | None:
        if (time := _time_of(attempt)) and deadline:
            return schedule.instant(time) >= schedule.end(deadline)
        return attempt.origin.late if attempt.origin else None

    # Handing the same file in again makes it no later, unless it takes another's place again.
    contents = {attempt.file.digest for attempt in counted}
    others = [rank(a) for a in usable if a.file.digest not in contents]
    copies = [a for a in usable if a.file.digest in contents]
    same = [a for a in copies if all(rank(a) >= other for other in others)]
    times = [schedule.instant(time) for time in map(_time_of, same) if time]
    time, verdicts = min(times, default=None), {is_late(attempt) for attempt in same}
    work.handed_in = time and schedule.on_the_clock(time)
    work.late = True in verdicts and (False not in verdicts or len(work.counted) > 1)
    if work.late and time and deadline and (days := schedule.days_late(time, deadline)):
        work.days_late = days
        work.notes.append(f"Late: handed in {moment(schedule.on_the_clock(time))}.")
    elif work.late:
        work.notes.append("Marked late by the learning system, with no time: no penalty is taken.")
    elif deadline and not time and any(map(_is_on_a_worksheet, counted)):
        work.notes.append(
            "Moodle's worksheet has no time for it. If that is old, hand in a new one."
        )
    if all(attempt.assigned for attempt in counted):
        return
    firsts = [a.origin.first_time for a in counted if a.origin and a.origin.first_time]
    began_in_time = deadline and any(schedule.instant(t) < schedule.end(deadline) for t in firsts)
    if work.late and (began_in_time or any(is_late(attempt) is False for attempt in usable)):
        work.holds.append("The last attempt is late, and an earlier one was in time.")
    was_held = contents <= calendar.held_at_release and not (time and len(same) < len(copies))
    if not was_held and _after_the_keys(time, False in verdicts, deadline, calendar):
        work.holds.append("It may have come after the keys were out.")
    elif time and deadline and time >= schedule.closes(deadline):
        work.holds.append("It came when late work was no longer taken.")


def _is_on_a_worksheet(attempt: Attempt) -> bool:
    who = attempt.origin.who if attempt.origin and attempt.origin.system == "moodle" else ()
    return any("email" in dict(identity.keys) for identity in who)


def _after_the_keys(
    time: datetime | None, in_time: bool, deadline: datetime | None, calendar: Calendar
) -> bool:
    if not (release := calendar.release):
        return False
    if time:
        return time > release.time
    return not (in_time and deadline and release.time >= calendar.schedule.end(deadline))
