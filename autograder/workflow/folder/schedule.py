"""When work is due, what lateness costs, and when keys may go out."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from math import ceil
from typing import NamedTuple
from zoneinfo import ZoneInfo

from autograder.workflow.folder.course import Assignment
from autograder.workflow.folder.record import load_release
from autograder.workflow.folder.settings import (
    AssignmentSettings,
    LatePolicy,
    local_time,
    read_toml,
    time_zone,
)

_DAY = timedelta(days=1)


class Schedule(NamedTuple):
    """A time without an offset is on the course's clocks."""

    zone: ZoneInfo
    due: datetime | None
    opens: datetime | None
    exam: bool
    late: LatePolicy

    def instant(self, time: datetime) -> datetime:
        """Python compares times of one zone by their clock faces, so this is in UTC."""
        return (time if time.tzinfo else time.replace(tzinfo=self.zone)).astimezone(UTC)

    def on_the_clock(self, time: datetime) -> datetime:
        return time.astimezone(self.zone).replace(tzinfo=None) if time.tzinfo else time

    def deadline(self, extension: datetime | None) -> datetime | None:
        """An extension never takes time away, though the class's deadline may move past it."""
        return self.due and max(self.due, extension or self.due)

    def end(self, deadline: datetime, days_later: int = 0) -> datetime:
        """The first instant that is too late. All of the deadline's minute is in time."""
        minute = deadline.replace(second=0, microsecond=0) + days_later * _DAY
        return self.instant(minute) + timedelta(minutes=1 + self.late.grace_minutes)

    def days_late(self, time: datetime, deadline: datetime) -> int:
        """Days that have begun. One on which the clocks change is a day like any other."""
        days = max(
            0, (self.on_the_clock(time) - deadline).days - 1 - self.late.grace_minutes // 1440
        )
        while self.instant(time) >= self.end(deadline, days):
            days += 1
        return days

    def penalty(self, days_late: int) -> Fraction:
        """As a share of the points."""
        return min(days_late * Fraction(str(self.late.percent_per_day)) / 100, Fraction(1))

    def closes(self, deadline: datetime) -> datetime:
        """When even late work is no longer taken."""
        percent, days = self.late.percent_per_day, self.late.days
        return self.end(
            deadline, min(ceil(100 / percent), 366) if days is None and percent else days or 0
        )

    def over(self, extensions: Iterable[datetime]) -> datetime | None:
        """When nobody can hand in any more."""
        return self.due and self.closes(max([self.due, *extensions]))


def schedule(assignment: Assignment) -> Schedule:
    """From the files as they are now, since dates are policy and draw nothing."""
    course, path = assignment.course.settings(), assignment.file
    zone = time_zone(course.time_zone, str(assignment.course.root / "course.toml"))
    if not path.is_file():
        cover = load_release(assignment).cover
        return Schedule(zone, cover.due, None, cover.exam, course.late)
    settings = read_toml(path, AssignmentSettings)
    due = local_time(settings.due, zone, f"{path}: due")
    opens = local_time(settings.opens, zone, f"{path}: opens")
    return Schedule(
        zone, due, opens, settings.exam or settings.versions > 0, settings.late or course.late
    )
