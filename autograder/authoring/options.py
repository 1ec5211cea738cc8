"""A kind's options: the keyword parameters of its `draw` function."""

import json
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

import msgspec
from msgspec import Meta

from autograder.errors import InputError

_IN_WORDS = {
    int: "a whole number",
    float: "a number",
    tuple: "a list",
    list: "a list",
    dict: "a table",
}


def between(lowest: int, highest: int, description: str) -> Meta:
    """Annotates a whole-number option with its range and its catalogue entry."""
    return Meta(ge=lowest, le=highest, description=description)


def described(description: str) -> Meta:
    """Annotates any other option with its catalogue entry."""
    return Meta(description=description)


class Option(NamedTuple):
    default: Any
    annotation: Any

    @property
    def _meta(self) -> Meta:
        return next((a for a in get_args(self.annotation) if isinstance(a, Meta)), Meta())

    @property
    def choices(self) -> tuple[Any, ...]:
        bare = self.annotation
        bare = get_args(bare)[0] if get_origin(bare) is Annotated else bare
        return get_args(bare) if get_origin(bare) is Literal else (False, True) * (bare is bool)

    @property
    def description(self) -> str:
        return self._meta.description or ""

    @property
    def extremes(self) -> tuple[Any, ...]:
        bounds = self._meta.ge, self._meta.le
        return self.choices or ((self.default,) if None in bounds else bounds)

    @property
    def allowed(self) -> str:
        if self.choices:
            return " or ".join(json.dumps(value) for value in self.choices)
        if self._meta.ge is not None:
            return f"a whole number from {self._meta.ge} to {self._meta.le}"
        return _IN_WORDS.get(type(self.default), "text")

    def convert(self, value: Any, name: str) -> Any:
        try:
            return msgspec.convert(value, self.annotation, strict=False)
        except msgspec.ValidationError as error:
            if isinstance(value, dict | list) and isinstance(self.default, dict | tuple | list):
                problem = (
                    str(error).partition(" - at ")[0].replace("`", "").replace("object", "a table")
                )
                raise InputError(f"{name}: {problem}. {self.description}".strip()) from None
            raise InputError(f"{name} must be {self.allowed}, not {value!r}.") from None
