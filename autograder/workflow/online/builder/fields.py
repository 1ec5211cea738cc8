"""The fields of a form, each of which shows a value of a TOML table and reads a new one."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec.inspect import FloatType, IntType, Metadata, Type, UnionType, type_info

from autograder.errors import InputError
from autograder.workflow.course.toml_files import local_time, plain_key
from autograder.workflow.online.builder.toml_text import Keys, as_toml

Widget = Literal[
    "line", "text", "lines", "number", "points", "select", "checks", "date", "mistakes", "toml"
]
Texts = dict[str, list[str]]
"""By the name of each field. Most fields have one text."""

LONGEST_TEXT = 20_000
_NUMBER = re.compile(r"-?\d{1,20}|(-?\d{0,20}\.\d{1,20})")


class FieldError(InputError):
    def __init__(self, problems: Mapping[str, str]) -> None:
        super().__init__(problems)
        self.problems = problems
        """By the name of the field."""

    def __str__(self) -> str:
        return " ".join(self.problems.values())


def alternatives(annotation: Any) -> list[Type]:
    """The types that a value may have."""
    found = [type_info(annotation)]
    for type_ in found:
        found += type_.types if isinstance(type_, UnionType) else ()
        found += [type_.type] if isinstance(type_, Metadata) else ()
    return found


@dataclass(frozen=True)
class Field:
    keys: Keys
    label: str
    widget: Widget = "line"
    hint: str = ""
    default: Any = None
    """It is never written."""
    annotation: Any = Any
    choices: Mapping[str, Any] = field(default_factory=dict)
    """By their words. For a line of text, they are only suggestions."""
    is_needed: bool = False
    zone: ZoneInfo | None = None

    @property
    def name(self) -> str:
        return ".".join(self.keys)

    @property
    def number(self) -> IntType | FloatType | None:
        """It has the bounds."""
        types = alternatives(self.annotation)
        return next((t for t in types if isinstance(t, IntType | FloatType)), None)

    @property
    def is_whole(self) -> bool:
        return isinstance(self.number, IntType)

    def value_in(self, table: Any) -> Any:
        for key in self.keys:
            table = table.get(_as_spelt(table, key)) if isinstance(table, dict) else None
        return table

    def fitted(self, table: Mapping[str, Any]) -> "Field":
        """With a widget that can show what the file has."""
        value = self.value_in(table)
        if self.widget in ("line", "text") and isinstance(value, dict | list):
            return replace(self, widget="toml", hint="As it is written in TOML.", choices={})
        if self.widget in ("line", "lines") and isinstance(value, str) and "\n" in value.strip():
            return replace(self, widget="text", hint="")
        if self.widget == "select" and self.default is None:
            return replace(self, choices={"": None, **self.choices})
        if self.widget == "select" and value not in (None, *self.choices.values()):
            return replace(self, choices={**self.choices, str(value): value})
        if self.widget == "checks":  # In the order of the file.
            return replace(
                self, choices={name: name for name in (*self.show(value), *self.choices)}
            )
        return self

    def show(self, value: Any) -> list[str]:
        listed = [] if value is None else value if isinstance(value, list | tuple) else [value]
        match self.widget:
            case "select":
                chosen = self.default if value is None else value
                return [words for words, own in self.choices.items() if own == chosen][:1]
            case "checks":
                return re.findall(r"[^,\s]+", ",".join(map(str, listed)).lower())
            case "mistakes":
                rows = value.items() if isinstance(value, dict) else ()
                return [
                    str(text).strip()
                    for name, row in rows
                    if isinstance(row, dict)
                    for text in (name, row.get("answer", ""), row.get("feedback", ""))
                ]
            case "date" if self.zone:
                with suppress(InputError, OverflowError):
                    if time := local_time(value, self.zone, ""):
                        return [time.isoformat(timespec="minutes")]
                return [""]
            case "toml":
                return ["" if value is None else as_toml(value)]
        return [(", " if self.widget == "points" else "\n").join(map(str, listed)).strip()]

    def tidied(self, texts: Sequence[str]) -> list[str]:
        """What a browser has sent, in the form that `show` gives."""
        texts = [text.replace("\r\n", "\n").strip() for text in texts]
        if self.widget == "mistakes":
            return [text for row in _rows(texts) if any(row) for text in row]
        return list(filter(None, texts)) if self.widget == "checks" else texts[:1]

    def read(self, texts: list[str]) -> Any:
        """None if it is to be left out of the file."""
        if sum(map(len, texts)) > LONGEST_TEXT:
            raise InputError(f"This is longer than the limit of {LONGEST_TEXT:,} characters.")
        if not any(texts):
            return None
        value = self._parsed(texts)
        try:
            converted = msgspec.convert(value, self.annotation, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(self._wanted(str(error))) from None
        return None if converted == self.default else value

    def _parsed(self, texts: list[str]) -> Any:
        text = texts[0]
        match self.widget:
            case "number":
                return self._number(text)
            case "points":
                if re.search(r",\S", text):  # It may part two numbers, or be a decimal comma.
                    raise InputError("Write decimals as in 1.5, and several parts as in 1, 2, 3.")
                numbers = [self._number(number) for number in re.split(r",?\s+", text)]
                return numbers if len(numbers) > 1 else numbers[0]
            case "lines":
                return [line.strip() for line in text.split("\n") if line.strip()]
            case "select" if text not in self.choices:
                raise InputError(f"Choose one of: {', '.join(list(self.choices)[:12])}.")
            case "select":
                return self.choices[text]
            case "checks":
                return texts
            case "mistakes":
                return _mistakes(texts)
            case "date":
                with suppress(ValueError):
                    return datetime.fromisoformat(text if ":" in text else f"{text}T23:59")
                raise InputError("Give a date and a time, as in 2030-01-31 23:59.")
            case "toml":
                with suppress(tomllib.TOMLDecodeError, RecursionError):
                    return tomllib.loads(f"value = {text}")["value"]
                raise InputError('Write this as in TOML, such as [1, 2] or "words".')
        return text

    def _number(self, text: str) -> float:
        if not (found := _NUMBER.fullmatch(text)):
            raise InputError(f"{self._wanted('Give a number')} Decimals take a point, as in 1.5.")
        return float(text) if found[1] else int(text)

    def _wanted(self, otherwise: str) -> str:
        if (number := self.number) and number.le is not None and self.widget != "toml":
            start = (
                f"above {number.gt:g}, up" if number.gt is not None else f"from {number.ge or 0:g}"
            )
            return f"Give a {'whole ' * self.is_whole}number {start} to {number.le:g}."
        return otherwise.partition(" - at ")[0].replace("`", "") + "."


def _rows(texts: Sequence[str]) -> list[tuple[str, str, str]]:
    return list(zip(texts[::3], texts[1::3], texts[2::3], strict=False))


def _mistakes(texts: Sequence[str]) -> dict[str, dict[str, str]]:
    rows = _rows(texts)
    if not all(map(all, rows)):
        raise InputError("A mistake needs a name, an answer and feedback.")
    if len({name for name, _, _ in rows}) < len(rows):
        raise InputError("Give each mistake a name of its own.")
    return {name: {"answer": answer, "feedback": feedback} for name, answer, feedback in rows}


def _as_spelt(table: Mapping[str, Any], key: str) -> str:
    return next((own for own in table if plain_key(own) == plain_key(key)), key)


def _put(table: dict[str, Any], keys: Keys, value: Any) -> None:
    key = _as_spelt(table, keys[0])
    if keys[1:]:
        inner = table[key] if isinstance(table.get(key), dict) else {}
        _put(inner, keys[1:], value)
        value = inner or None
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value


class Form:
    """The fields of one table, in groups under their headings."""

    def __init__(self, table: dict[str, Any], groups: Mapping[str, Sequence[Field]]) -> None:
        self._table = table
        self.groups = {
            heading: [own.fitted(table) for own in fields]
            for heading, fields in groups.items()
            if fields
        }
        self._fields = {own.name: own for fields in self.groups.values() for own in fields}
        self.shown = {name: own.show(own.value_in(table)) for name, own in self._fields.items()}
        self.typed: Texts = {}
        """Only what differs from what its page showed."""
        self.problems: dict[str, str] = {}

    def take(self, sent: Texts, shown_then: Texts) -> None:
        """A field that was not touched keeps what the file has now, whoever has written that."""
        for name, own in self._fields.items():
            then = shown_then.get(name, self.shown[name])
            if name in sent and (texts := own.tidied(sent[name])) != then:
                self.typed[name] = texts
                if self.shown[name] not in (then, texts):
                    now = ", ".join(self.shown[name]) or "nothing"
                    self.problems[name] = f"Someone has changed this meanwhile, to: {now}"

    def texts(self, name: str) -> list[str]:
        return self.typed.get(name, self.shown[name])

    def table(self) -> dict[str, Any]:
        """With what was typed."""
        table, problems = deepcopy(self._table), {}
        for name, own in self._fields.items():
            try:
                if own.is_needed and not any(self.texts(name)):
                    raise InputError("Fill this in.")
                if name in self.typed:
                    _put(table, own.keys, own.read(self.typed[name]))
            except InputError as error:
                problems[name] = str(error)
        if problems:
            raise FieldError(problems)
        return table
