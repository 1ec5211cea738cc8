"""The TOML files that an instructor types."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import msgspec
from msgspec import Meta, Struct

from autograder.errors import InputError, unknown
from autograder.files import read_text
from autograder.grading.sandbox import Limits
from autograder.slots import Marking

S = TypeVar("S", bound=Struct)

MOST_QUESTIONS = 200

_EXAMPLES = {
    "points": "points = 3, or points = [1, 2] for the parts",
    "parts": 'parts = ["evidence", "posterior"]',
    "all_or_nothing": 'all_or_nothing = true, or all_or_nothing = "parts"',
    "credit": "credit.not-normalised = 0.5, with a share from 0 to 1",
    "duration": "duration = 90, in minutes",
}

Points = Annotated[float, Meta(ge=0, le=1000)]


class SandboxSettings(Limits, frozen=True, forbid_unknown_fields=True):
    python: str = ""
    """The interpreter or environment for students' code. By default, the one that runs us."""


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    percent_per_day: Annotated[float, Meta(ge=0, le=100)] = 0
    """Of the assignment's points, for each day that has begun."""
    days: Annotated[int, Meta(ge=0, le=366)] | None = None
    """For how long late work is taken. By default, until the penalty leaves nothing."""
    grace_minutes: Annotated[int, Meta(ge=0, le=10_000)] = 0


class PracticeSettings(Struct, frozen=True, forbid_unknown_fields=True):
    own_material: bool = False
    """Whether students may practise on the course's own kinds, wordings and models."""


class CourseSettings(Struct):
    title: str = "Probabilistic graphical models"
    time_zone: str = "UTC"
    paper: str = "a4"
    conventions: dict[str, Any] = {}
    sandbox: SandboxSettings = SandboxSettings()
    late: LatePolicy = LatePolicy()
    practice: PracticeSettings = PracticeSettings()


class Request(Struct):
    """One `[[question]]` table. Its other keys are options of the kind."""

    kind: str | list[str]
    id: str = ""
    wording: str = ""
    points: Points | Annotated[list[Points], Meta(min_length=1)] = 1
    count: Annotated[int, Meta(ge=1, le=MOST_QUESTIONS)] = 1
    parts: str | Annotated[list[str], Meta(min_length=1)] = ""
    all_or_nothing: bool | Literal["parts", "question"] = False
    credit: dict[str, Annotated[float, Meta(ge=0, le=1)]] = {}
    round_to: Points | None = None
    title: Annotated[str, Meta(max_length=200)] = ""
    minutes: Annotated[float, Meta(gt=0, le=1000)] | None = None
    working_cm: Annotated[float, Meta(ge=0, le=100)] | None = None

    @property
    def kinds(self) -> list[str]:
        return sorted({*_names(self.kind)})

    @property
    def part_names(self) -> list[str]:
        return _names(self.parts)

    @property
    def exact_points(self) -> Fraction:
        listed = self.points if isinstance(self.points, list) else [self.points]
        return sum(map(_exact, listed), Fraction(0))

    def marking(self, round_to: float) -> Marking:
        """`round_to` is the assignment's."""
        rule = self.all_or_nothing
        return Marking(
            weights=tuple(map(_exact, self.points)) if isinstance(self.points, list) else (),
            all_or_nothing="question" if rule is True else rule or "",
            credit={name: _exact(share) for name, share in sorted(self.credit.items())},
            step=_exact(round_to if self.round_to is None else self.round_to),
        )


def _names(typed: str | list[str]) -> list[str]:
    listed = typed.split(",") if isinstance(typed, str) else typed
    return [name.strip().lower() for name in listed if name.strip()]


def _exact(typed: float) -> Fraction:
    return Fraction(str(typed))


class AssignmentSettings(Struct):
    question: list[dict[str, Any]] = []
    title: str = ""
    intro: str = ""
    due: Any = None
    opens: Any = None
    exam: bool = False
    versions: Annotated[int, Meta(ge=0, le=26)] = 0
    late: LatePolicy | None = None
    round_to: Points = 0
    duration: Annotated[int, Meta(ge=1, le=1440)] | None = None
    cover_page: bool = False


def read_toml(path: Path, schema: type[S]) -> S:
    return parse_toml(read_text(path), path, schema)


def parse_toml(text: str, path: Path, schema: type[S]) -> S:
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}.{_toml_hint(text, str(error))}"
        ) from None
    table = lower_keys(table, str(path))
    table = {k: lower_keys(v, str(path)) if isinstance(v, dict) else v for k, v in table.items()}
    for key in table:
        if key not in schema.__struct_fields__:
            raise InputError(f"{path}: {unknown('setting', key, schema.__struct_fields__)}")
    return convert(table, schema, str(path))


def _toml_hint(text: str, error: str) -> str:
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1].strip() if number else ""
    if "\\" in line:
        return f"\n  {line}\nText with a backslash goes in single quotes, 'like this'."
    if re.search(r"\d:\d\d|\d[/.]\d+[/.]\d", line):
        return f"\n  {line}\nWrite a date as 2030-01-31T23:59:00, with the seconds."
    return (
        f'\n  {line}\nText goes in straight quotes, "like this"; decimals take a point.'
        if line
        else ""
    )


def plain_key(key: str) -> str:
    return key.lower().replace("-", "_")


def lower_keys(table: Mapping[str, Any], where: str) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        if (plain := plain_key(key)) in lowered:
            raise InputError(f"{where}: {plain} is set twice. Remove one.")
        lowered[plain] = value
    return lowered


def convert(table: Mapping[str, Any], schema: type[S], where: str) -> S:
    try:
        return msgspec.convert(table, schema, strict=False)
    except msgspec.ValidationError as error:
        problem, _, field = str(error).partition(" - at `$.")
        if field.startswith("question"):
            problem = "Begin each question with [[question]], in double brackets"
        if example := _EXAMPLES.get(re.split(r"\W", field)[0]):
            problem += f". Write it as in {example}"
        problem = problem.replace("Object missing required field", "Add the setting")
        raise InputError(f"{where}: {field.replace('`', ': ')}{problem}.") from None


def time_zone(name: str, where: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        problem = unknown("time zone", name, sorted(available_timezones()))
        raise InputError(f"{where}: {problem}") from None


def local_time(value: Any, zone: ZoneInfo, where: str) -> datetime | None:
    """The time on the course's clocks. A date alone means 23:59 on that day."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = (datetime if ":" in value else date).fromisoformat(value.strip())
    if isinstance(value, datetime):
        return value.astimezone(zone).replace(tzinfo=None) if value.tzinfo else value
    if isinstance(value, date):
        return datetime.combine(value, time(23, 59))
    if value is not None:
        raise InputError(f"{where}: write the date as 2030-01-31T23:59:00, not as {value!r}.")
    return None
