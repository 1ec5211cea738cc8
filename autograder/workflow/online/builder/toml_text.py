"""Edits to the text of a TOML file that leave every other line as it is.

tomlkit edits the values. It takes a comment above `[[question]]` for the end of the table before,
so the file is first cut into statements, and those are moved.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import InvalidStringError
from tomlkit.items import Array, Item

from autograder.errors import InputError

Keys = tuple[str, ...]

_TOKEN = re.compile(
    r'"""(?:\\.|[^\\])*?"{3,5}|'
    r"'''.*?'{3,5}|"
    r'"(?:\\.|[^"\\])*"|'
    r"'[^']*'|#[^\n]*|[][{}=\n]",
    re.DOTALL,
)
_LONGEST_LIST = 70


class _Statement(NamedTuple):
    text: str
    keys: Keys = ()
    """From the top of the file. A comment or an empty line has none."""
    header: Keys = ()
    """Of the table in which it stands, or which it begins."""
    question: int | None = None
    comment: str = ""

    @property
    def is_header(self) -> bool:
        return bool(self.keys) and self.keys == self.header

    @property
    def is_comment(self) -> bool:
        return bool(self.comment) and not self.keys


def _pieces(text: str) -> Iterator[tuple[str, str, str]]:
    """Each statement, with what it has before its equals sign, and its comment."""
    start, depth, key, comment = 0, 0, "", ""
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth:
            continue
        if token[0] == "=":
            key = text[start : token.start()]
        elif token[0].startswith("#"):
            comment = token[0]
        elif token[0] == "\n":
            yield text[start : token.end()], key, comment
            start, key, comment = token.end(), "", ""


def _keys(statement: str) -> Keys:
    keys: list[str] = []
    inner: Any = tomllib.loads(statement)
    while isinstance(inner, dict) and inner:
        [(key, inner)] = inner.items()
        keys.append(key)
    return tuple(keys)


def _statements(text: str) -> list[_Statement]:
    statements: list[_Statement] = []
    header: Keys = ()
    questions = 0
    for piece, key, comment in _pieces(text if text.endswith("\n") or not text else text + "\n"):
        keys = (*header, *_keys(f"{key}= 0")) if key else _keys(piece)
        if keys and not key:
            header = keys
            questions += len(keys) == 1 and keys[0].lower() == "question"
        is_in_question = bool(header) and header[0].lower() == "question"
        owner = questions - 1 if is_in_question else None
        statements.append(_Statement(piece, keys, header, owner, comment))
    return statements


def _string(text: str) -> Item:
    """In single quotes if that spares a formula its escapes."""
    is_tall, literal = "\n" in text, "\\" in text or '"' in text
    with suppress(InvalidStringError, tomllib.TOMLDecodeError):
        string = tomlkit.string("\n" * is_tall + text, literal=literal, multiline=is_tall)
        if tomllib.loads(f"text = {string.as_string()}")["text"] == text:
            return string
    # tomlkit has escapes that tomllib does not know.
    escaped = json.dumps(text, ensure_ascii=False)[1:-1].replace("\x7f", r"\u007f")
    return tomlkit.string(escaped, escape=False)


def _item(value: Any) -> Item:
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array.multiline(len(array.as_string()) > _LONGEST_LIST)
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _item(inner) for key, inner in value.items()})
        return table
    item: Item = tomlkit.item(value)
    return item


def as_toml(value: Any) -> str:
    return _item(value).as_string()


def _changes(
    old: Mapping[str, Any], new: Mapping[str, Any], at: Keys
) -> Iterator[tuple[Keys, Any]]:
    """None stands for a key that goes."""
    yield from (((*at, key), None) for key in old if key not in new)
    for key, value in new.items():
        if isinstance(value, dict) and value:
            if not isinstance(before := old.get(key, {}), dict):
                yield (*at, key), None
            yield from _changes(before if isinstance(before, dict) else {}, value, (*at, key))
        elif value != old.get(key):
            if isinstance(old.get(key), dict):
                yield (*at, key), None
            yield (*at, key), value


def _edited(statement: _Statement, keys: Keys, value: Any) -> str:
    """A statement that holds the value at these keys, perhaps in a table in braces."""
    document = tomlkit.parse(statement.text)
    table: Any = document
    *path, last = keys[len(statement.header) :]
    for key in path:
        if key not in table:
            table[key] = tomlkit.inline_table()
        table = table[key]
    if value is None:
        del table[last]
    elif isinstance(array := table.get(last), Array) and isinstance(value, list):
        # Its lines may have comments.
        del array[len(value) :]
        for n, entry in enumerate(value):
            if n == len(array):
                array.append(_item(entry))
            elif array[n] != entry:
                array[n] = _item(entry)
    else:
        table[last] = _item(value)
    return tomlkit.dumps(document)


def _begins(keys: Keys, start: Keys) -> bool:
    return keys[: len(start)] == start


def _with_value(text: str, question: int | None, keys: Keys, value: Any) -> str:
    statements = _statements(text)
    lines = [statement.text for statement in statements]
    own = {n: s for n, s in enumerate(statements) if s.keys and s.question == question}
    going = [n for n, s in own.items() if _begins(s.keys, keys)] if value is None else []
    holders = [n for n, s in own.items() if not s.is_header and _begins(keys, s.keys)]
    if going:
        for n in going:
            lines[n] = f"{own[n].comment}\n" if own[n].comment else ""
    elif holders:
        lines[holders[0]] = _edited(own[holders[0]], keys, value)
    else:
        header = max((s.header for s in own.values() if _begins(keys, s.header)), default=())
        last = max((n for n, s in own.items() if s.header == header), default=-1)
        key = ".".join(tomlkit.key(key).as_string() for key in keys[len(header) :])
        lines.insert(last + 1, f"{key} = {as_toml(value)}\n")
    return "".join(lines)


def _block(statements: list[_Statement], question: int) -> slice:
    """A question's lines, with the comments that touch it. One that touches two is the lower's."""
    own = [n for n, s in enumerate(statements) if s.keys and s.question == question]
    if not own:
        raise _too_unusual()
    start, end = own[0], own[-1] + 1
    while start and statements[start - 1].is_comment:
        start -= 1
    below = end
    while below < len(statements) and statements[below].is_comment:
        below += 1
    return slice(start, end if below < len(statements) and statements[below].keys else below)


def _too_unusual() -> InputError:
    return InputError("This cannot be written into the file as it is laid out. Edit it as text.")


class TomlText:
    """Each edit gives the new text, which is known to hold that change and no other."""

    def __init__(self, text: str) -> None:
        self.text, self.data = text, tomllib.loads(text)
        self._name = next((key for key in self.data if key.lower() == "question"), "question")
        self.questions: list[dict[str, Any]] = self.data.get(self._name, [])

    def with_settings(self, settings: Mapping[str, Any]) -> str:
        return self._checked(self._with_table(self.data, settings, (), None), settings)

    def with_question(self, position: int, table: Mapping[str, Any]) -> str:
        """The position after the last adds one."""
        questions: list[Any] = deepcopy(self.questions)
        if position == len(questions):
            gap = "\n" * (2 - self.text[-2:].count("\n")) if self.text else ""
            longer = self._with_questions(f"{self.text}{gap}[[{self._name}]]\n", [*questions, {}])
            return TomlText(longer).with_question(position, table)
        _block(_statements(self.text), position)
        text = self._with_table(questions[position], table, (self._name,), position)
        questions[position] = table
        return self._with_questions(text, questions)

    def without_question(self, position: int) -> str:
        statements = _statements(self.text)
        lines, block = [s.text for s in statements], _block(statements, position)
        has_gap = block.start > 0 and not lines[block.start - 1].strip()
        is_gap_left = not "".join(lines[block.stop : block.stop + 1]).strip()
        del lines[block.start - (has_gap and is_gap_left) : block.stop]
        questions = self.questions[:position] + self.questions[position + 1 :]
        return self._with_questions("".join(lines), questions)

    def with_swapped(self, upper: int) -> str:
        """The question at this position changes places with the next."""
        statements, questions = _statements(self.text), list(self.questions)
        lines = [statement.text for statement in statements]
        first, second = _block(statements, upper), _block(statements, upper + 1)
        lines[second], lines[first] = lines[first], lines[second]
        questions[upper : upper + 2] = questions[upper + 1], questions[upper]
        return self._with_questions("".join(lines), questions)

    def _with_table(
        self, old: Mapping[str, Any], new: Mapping[str, Any], at: Keys, question: int | None
    ) -> str:
        text = self.text
        try:
            for keys, value in _changes(old, new, at):
                text = _with_value(text, question, keys, value)
        except tomllib.TOMLDecodeError:
            raise _too_unusual() from None
        return text

    def _with_questions(self, text: str, questions: list[Any]) -> str:
        settings = {key: value for key, value in self.data.items() if key != self._name}
        return self._checked(text, settings | ({self._name: questions} if questions else {}))

    def _checked(self, text: str, expected: Mapping[str, Any]) -> str:
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(text) == expected:
                return text
        raise _too_unusual()
