"""When work is due, what lateness costs, and when keys may go out."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction
from math import ceil
from typing import NamedTuple
from zoneinfo import ZoneInfo

from autograder.workflow.course.folder import CourseFolder
from autograder.workflow.course.settings import Settings
from autograder.workflow.course.toml_files import LatePolicy

_DAY = timedelta(days=1)


class Schedule(NamedTuple):
    """A time without an offset is on the course's clocks."""

    zone: ZoneInfo
    due: datetime | None
    opens: datetime | None
    exam: bool
    late: LatePolicy

    @classmethod
    def of(cls, course: CourseFolder, settings: Settings) -> "Schedule":
        late = settings.late or course.settings().late
        return cls(course.zone(), settings.due, settings.opens, settings.exam, late)

    def instant(self, time: datetime) -> datetime:
        """Python compares times of one zone by their clock faces, so this is in UTC."""
        return (time if time.tzinfo else time.replace(tzinfo=self.zone)).astimezone(UTC)

    def on_the_clock(self, time: datetime) -> datetime:
        return time.astimezone(self.zone).replace(tzinfo=None) if time.tzinfo else time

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

    def last_minute(self, deadline: datetime) -> datetime:
        """The one before `closes`, on the course's clocks."""
        return self.on_the_clock(self.closes(deadline) - timedelta(minutes=1))

    @property
    def takes_late_work(self) -> bool:
        return bool(self.late.percent_per_day or self.late.days)
