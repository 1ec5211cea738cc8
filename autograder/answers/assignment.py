"""A state for each of several variables."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from msgspec import UNSET, UnsetType

from autograder.answers.base import (
    RIGHT,
    TYPOGRAPHY,
    WRONG,
    AnswerType,
    UnreadableError,
    Verdict,
)
from autograder.answers.names import spelled
from autograder.answers.nodes import unwrapped

Pairs = tuple[tuple[str, str], ...]

_WRAPPERS = re.compile(r"^dict(?= ?\()|(?:np|numpy)\.(?:str_|int\d*)\(([^()]*)\)")


class Assignment(AnswerType, frozen=True, tag="assignment"):
    """All or nothing. Bare states are taken in the order of `key`."""

    key: dict[str, str]
    states: tuple[str, ...] = ("0", "1")
    """Those that any of the variables can take."""
    own_states: dict[str, tuple[str, ...]] | UnsetType = UNSET
    """Each variable's, where they differ: one may have `LOW` and another `Low`."""

    shape = "assignment"
    wide = True

    @classmethod
    def among(cls, key: Mapping[str, str], states: Mapping[str, Sequence[str]]) -> "Assignment":
        own = {name: tuple(states[name]) for name in key}
        pooled = tuple(dict.fromkeys(state for listed in own.values() for state in listed))
        return cls(dict(key), pooled, UNSET if {*own.values()} == {pooled} else own)

    @property
    def example(self) -> str:  # type: ignore[override]
        sample = '{"X": 1, "Y": 0}' if "".join(self.states).isdigit() else '{"X": "on", "Y": "low"}'
        return f"a state for each variable, such as {sample}"

    def details(self) -> tuple[str, ...]:
        return (*self.key, "=", *self.states)

    def parse(self, text: str) -> Pairs:
        text, names = unwrapped(_WRAPPERS.sub(r"\1", text)).replace('"', ""), tuple(self.key)
        if self.states == ("0", "1"):
            text = re.sub(r"(?:np\.)?\b(True|False)_?\b", lambda m: str(int(m[1] == "True")), text)
        words = _scanner((*names, *self.states)).findall(text)
        if signs := [n for n, word in enumerate(words) if word in (":", "=")]:
            if signs != list(range(1, len(words), 3)) or len(words) % 3:
                raise UnreadableError("Expected only variables with their states.")
            named = [_meant(word, names, "The answer has no variable") for word in words[::3]]
            pairs = list(zip(named, words[2::3], strict=True))
        else:
            listed = list(text) if len(words) == 1 and len(text) == len(names) else words
            pairs = list(zip(names, listed, strict=True)) if len(listed) == len(names) else []
        if sorted(name for name, _ in pairs) != sorted(names):
            raise UnreadableError(f"Expected one state for each of {', '.join(names)}.")
        return tuple((name, self._state(name, dict(pairs)[name])) for name in names)

    def _state(self, name: str, word: str) -> str:
        if self.own_states is not UNSET:
            with suppress(UnreadableError):
                return _meant(word, self.own_states[name], "")
        return _meant(word, self.states, "There is no state")

    def write(self, value: Pairs | Mapping[str, str]) -> str:
        states = dict(value)
        return json.dumps({name: states[name] for name in self.key}, ensure_ascii=False)

    def display(self, value: Pairs) -> str:
        return ", ".join(f"{name} = {state}" for name, state in value)

    def key_value(self) -> Pairs:
        return tuple(self.key.items())

    def mark(self, value: Pairs | Mapping[str, str]) -> Verdict:
        return RIGHT if dict(value) == self.key else WRONG


def _as_typed(name: str) -> str:
    """What is left of a name once an answer's typography, quotes and escapes are gone."""
    return " ".join(re.sub(r'["\\]', "", name.translate(TYPOGRAPHY)).split())


@lru_cache(maxsize=64)
def _scanner(known: tuple[str, ...]) -> re.Pattern[str]:
    """Finds words and the signs between them. A known name is one word, whatever it holds."""
    longest_first = sorted(filter(None, map(_as_typed, known)), key=len, reverse=True)
    loose = [r"[ \\]*".join(map(re.escape, re.findall(r"\w+|\S", n))) for n in longest_first]
    return re.compile(rf"(?:{'|'.join(loose)})(?![^\s:=,;])|[:=]|[^\s:=,;]+", re.IGNORECASE)


@lru_cache(maxsize=256)
def _meant(word: str, known: tuple[str, ...], lacking: str) -> str:
    """Spaces and capitals count only where they tell two names apart."""
    for tidy in (_as_typed, lambda name: _as_typed(name).replace(" ", "").casefold()):
        if len(alike := [name for name in known if tidy(name) == tidy(word)]) == 1:
            return alike[0]
    return spelled(word, known, lacking)
