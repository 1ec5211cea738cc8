"""Tokens for the two formats with braces, BIF and Hugin."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from autograder.errors import InputError
from autograder.pgm.model_files.limits import MOST_ENTRIES, check_limit
from autograder.pgm.model_files.text import PlacedError, quoted


class Scanner:
    """`token` has two groups: a comment, or else a token. Spaces before them are its to skip."""

    def __init__(self, text: str, token: re.Pattern[str], marks: str) -> None:
        self._text, self._token, self._marks = text.rstrip(), token, frozenset(marks)
        self._position = self._counted = self._values = 0
        self._line = 1

    @property
    def place(self) -> str:
        """The line of the last token."""
        self._line += self._text.count("\n", self._counted, self._position)
        self._counted = self._position
        return f"line {self._line}"

    @contextmanager
    def placing_faults(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise PlacedError(f"{self.place}: {error}") from None

    def take(self) -> str:
        """The next token, with its quotes if it has any. Empty at the end of the text."""
        while match := self._token.match(self._text, self._position):
            self._position = match.end()
            if match[2] == '"':
                raise InputError("A quotation mark is never closed. Add the other one.")
            if match[2]:
                return match[2]
        return ""

    def take_raw(self, pattern: re.Pattern[str]) -> str | None:
        """The text that comes next, if it matches."""
        if match := pattern.match(self._text, self._position):
            self._position = match.end()
            return match[0]
        return None

    def expect(self, wanted: str) -> None:
        if (token := self.take()).lower() != wanted:
            self.unexpected(token, repr(wanted))

    def name(self, token: str, wanted: str = "a name") -> str:
        """The token without its quotes. It must not be a mark."""
        if not token or token in self._marks:
            self.unexpected(token, wanted)
        return token[1:-1].replace('\\"', '"') if token[0] == '"' else token

    def count(self, values: int) -> None:
        """Stop early in a file that holds far more values than a model may."""
        self._values += values
        check_limit(self._values, 2 * MOST_ENTRIES, "values")

    def unexpected(self, token: str, wanted: str) -> NoReturn:
        if not token:
            raise InputError(f"The file ends where {wanted} should be. It may be cut short.")
        raise InputError(f"Expected {wanted}, but found {quoted(token)}.")
