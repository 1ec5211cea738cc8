"""A state for each of several variables."""

import json
import re
from collections.abc import Mapping

from autograder.answers.base import RIGHT, WRONG, AnswerType, UnreadableError, Verdict
from autograder.answers.nodes import spelled, unwrapped

Pairs = tuple[tuple[str, str], ...]

_PAIR = re.compile(r"([^\s:=,;]+) ?[:=] ?([^\s:=,;]+)")


class Assignment(AnswerType, frozen=True, tag="assignment"):
    """All or nothing. Bare states are taken in the order of `key`."""

    key: dict[str, str]
    states: tuple[str, ...] = ("0", "1")
    """Those that any of the variables can take."""

    shape = "assignment"
    example = 'a state for each variable, such as {"X": 1, "Y": 0}'
    wide = True

    def details(self) -> tuple[str, ...]:
        return (*self.key, "=", *self.states)

    def parse(self, text: str) -> Pairs:
        text = unwrapped(re.sub(r"^dict|(?:np|numpy)\.(?:str_|int\d*)\(([^()]*)\)", r"\1", text))
        text, names = text.replace('"', ""), tuple(self.key)
        if self.states == ("0", "1"):
            text = re.sub(r"(?:np\.)?\b(True|False)_?\b", lambda m: str(int(m[1] == "True")), text)
        if pairs := _PAIR.findall(text):
            if _PAIR.sub("", text).strip(" ,;"):
                raise UnreadableError("Expected only variables with their states.")
            pairs = [(spelled(name, names, "The answer has no variable"), s) for name, s in pairs]
        else:
            listed = re.findall(r"[^\s,;]+", text)
            listed = list(text) if len(listed) == 1 and len(text) == len(names) else listed
            pairs = list(zip(names, listed, strict=True)) if len(listed) == len(names) else []
        if sorted(name for name, _ in pairs) != sorted(names):
            raise UnreadableError(f"Expected one state for each of {', '.join(names)}.")
        states = {name: spelled(state, self.states, "There is no state") for name, state in pairs}
        return tuple((name, states[name]) for name in names)

    def write(self, value: Pairs | Mapping[str, str]) -> str:
        states = dict(value)
        return json.dumps({name: states[name] for name in self.key}, ensure_ascii=False)

    def display(self, value: Pairs) -> str:
        return ", ".join(f"{name} = {state}" for name, state in value)

    def key_value(self) -> Pairs:
        return tuple(self.key.items())

    def mark(self, value: Pairs | Mapping[str, str]) -> Verdict:
        return RIGHT if dict(value) == self.key else WRONG
