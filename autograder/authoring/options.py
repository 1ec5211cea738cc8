"""A kind's options: the keyword parameters of its `draw` function."""

import json
from typing import Any, NamedTuple, get_args

import msgspec
from msgspec import Meta

from autograder.errors import InputError


def between(lowest: int, highest: int, description: str) -> Meta:
    """Annotates a whole-number option with its range and its catalogue entry."""
    return Meta(ge=lowest, le=highest, description=description)


def described(description: str) -> Meta:
    """Annotates a true-or-false or `Literal` option with its catalogue entry."""
    return Meta(description=description)


class Option(NamedTuple):
    default: Any
    annotation: Any

    @property
    def _meta(self) -> Meta:
        return next(a for a in get_args(self.annotation) if isinstance(a, Meta))

    @property
    def description(self) -> str:
        return self._meta.description or ""

    @property
    def extremes(self) -> tuple[Any, ...]:
        if isinstance(self.default, str):
            return get_args(get_args(self.annotation)[0])
        return (False, True) if isinstance(self.default, bool) else (self._meta.ge, self._meta.le)

    @property
    def allowed(self) -> str:
        if isinstance(self.default, bool | str):
            return " or ".join(json.dumps(value) for value in self.extremes)
        return f"a whole number from {self._meta.ge} to {self._meta.le}"

    def convert(self, value: Any, name: str) -> Any:
        try:
            return msgspec.convert(value, self.annotation, strict=False)
        except msgspec.ValidationError:
            raise InputError(f"{name} must be {self.allowed}, not {value!r}.") from None
