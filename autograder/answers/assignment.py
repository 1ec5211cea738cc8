"""A state for each of several variables."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from msgspec import UNSET, UnsetType

from autograder.answers.base import (
    RIGHT,
    TYPOGRAPHY,
    WRONG,
    AnswerType,
    UnreadableError,
    Verdict,
    unquoted,
)
from autograder.answers.names import spelled
from autograder.answers.remarks import Remark
from autograder.answers.sentences import is_label, outside_brackets, sides
from autograder.answers.tokens import CLOSING, END, Token, Tokens, check_brackets, tokenise

Pairs = tuple[tuple[str, str], ...]

_PAIR = r'(?:"\w+"|\w+) ?[:=] ?(?:"\w+"|\w+)'
_PLAIN = re.compile(rf"\{{{_PAIR}(?:, {_PAIR})*\}}|{_PAIR}(?:, {_PAIR})*")
_WORD = re.compile(r"\w+")
_WRAPPERS = {"dict", "list", "tuple", "array", "str_", "int8", "int16", "int32", "int64"}
_PUNCTUATION = {'"', ",", ";", "&", "∧", *CLOSING, *CLOSING.values()}
_TRUTHS = {"true": "1", "false": "0", "true_": "1", "false_": "0"}
_TRUTHS |= {"t": "1", "f": "0", "yes": "1", "no": "0", "on": "1", "off": "0"}
_TRUTHS |= {"one": "1", "zero": "0"}
_WITH_PROBABILITY = re.compile(
    r",? \(?(?:with )?(?:a )?prob(?:ability|\.)?(?: of)?[ =≈:]+0?\.\d+\)?\.?$"
)
_FOR_VARIABLES = re.compile(r"^(\([^()]+\)) for (\([^()]+\))$")
_LITERAL = r"(¬ ?|[~!]|not )?([^\W\d]\w*+)"
_LITERALS = rf"[({{]?{_LITERAL}(?:(?:, ?| ?[∧&] ?){_LITERAL})*[)}}]?"
_SMALL_DIGITS = str.maketrans("⁰¹²³₀₁₂₃", "01230123")


class Assignment(AnswerType, frozen=True, tag="assignment"):
    """Right states earn a share, beyond those that a guess would get. One state for all is a guess.

    Bare states are taken in the order of `key`.
    """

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

    @property
    def hint(self) -> str:  # type: ignore[override]
        sample = "X = 1, Y = 0" if "".join(self.states).isdigit() else "X = on, Y = low"
        return f"Give each variable its state, like {sample}."

    def details(self) -> tuple[str, ...]:
        return (*self.key, "=", *self.states)

    def parse(self, text: str) -> Pairs:
        names = tuple(self.key)
        if _PLAIN.fullmatch(text):
            words = _WORD.findall(text)
            if tuple(words[::2]) == names and set(words[1::2]).issubset(self.states):
                return tuple(
                    [(n, self._state(n, s)) for n, s in zip(names, words[1::2], strict=True)]
                )
        tokens = tokenise(self._with_signs(text), _pattern((*names, *self.states)))
        check_brackets(tokens)
        pairs = self._pairs(sides(tokens, _is_label))
        if sorted(name for name, _ in pairs) != sorted(names):
            raise UnreadableError(f"Expected one state for each of {', '.join(names)}.")
        return tuple((name, self._state(name, dict(pairs)[name])) for name in names)

    def _with_signs(self, text: str) -> str:
        """`A0`, `a^0`, `A* = 0` and `¬A` become `A = 0`, where all states are digits."""
        if not all(name.isalnum() and name[0].isalpha() for name in self.key):
            return text
        text = _FOR_VARIABLES.sub(r"\2 = \1", _WITH_PROBABILITY.sub("", text))
        variable = rf"(?i:\b({'|'.join(self.key)}))"
        text = re.sub(rf"\b[xX]_(?=(?:{'|'.join(self.key)})\b)", "", text)
        text = re.sub(rf"{variable}\^?\*(?= ?[=,)])", r"\1", text)
        if not "".join(self.states).isdigit():
            return text
        if self.states == ("0", "1") and re.fullmatch(_LITERALS, unquoted(text)):
            literals = re.findall(_LITERAL, text)
            if any(negation for negation, _ in literals):
                return ", ".join(f"{name} = {int(not negation)}" for negation, name in literals)
        if any(name[-1].isdigit() for name in self.key):
            return text
        text = re.sub(rf"(?<=\d) ?[/|] ?(?={variable})", ", ", text.translate(_SMALL_DIGITS))
        return re.sub(rf"{variable}(?:[_^]| - |-)?(\d)(?![\d.]| ?[=:])", r"\1=\2 ", text)

    def names(self) -> tuple[str, ...]:
        return (*self.key, *self.states)

    def allows(self, value: Pairs, remark: Remark) -> bool:
        named = {name.casefold() for name in self.names()}
        return all(word[0].isalpha() and word.casefold() not in named for word in remark.words)

    def _pairs(self, written: list[Tokens]) -> list[tuple[str, str]]:
        """From `A=1, B=0`, `[(A, 1), (B, 0)]`, `(A, B) = (1, 0)`, `1 -> 0` or `10`."""
        names = tuple(self.key)
        items = _items([token for side in written for token in (Token("=", "="), *side)][1:])
        signs = [n for n, token in enumerate(items) if token.kind in (":", "=", "->", "-")]
        words = [token.text for token in items if token.kind not in (":", "=", "->", "-")]
        kinds = {items[n].kind for n in signs}
        if signs == list(range(1, len(items), 3)) and len(items) % 3 == 0 and "-" not in kinds:
            variables, states = words[::2], words[1::2]
        elif len(words) == 2 * len(names) and signs == [len(names)] and kinds == {"="}:
            variables, states = words[: len(names)], words[len(names) :]
        elif len(words) == 2 * len(names) and not signs:
            variables, states = words[::2], words[1::2]
        elif not signs or (kinds <= {"->", "-"} and signs == list(range(1, len(items) - 1, 2))):
            states = list(words[0]) if len(words) == 1 and len(words[0]) == len(names) else words
            return list(zip(names, states, strict=True)) if len(states) == len(names) else []
        elif kinds == {"="} and (shared := self._sharing(items)):
            return shared
        else:
            raise UnreadableError("Expected only variables with their states.")
        named = [_meant(word, names, "The answer has no variable") for word in variables]
        return list(zip(named, states, strict=True))

    def _sharing(self, items: Tokens) -> list[tuple[str, str]]:
        """From `A = 0, B = C = 1` and `B and C are 1, A is 0`."""
        variables = {name.casefold(): name for name in self.key}
        if len(variables) < len(self.key) or variables.keys() & map(str.casefold, self.states):
            return []
        pairs, waiting = [], []
        for before, item in pairwise([END, *items]):
            if item.text.casefold() in variables:
                waiting.append(variables[item.text.casefold()])
            elif item.kind != "=":
                if not waiting or before.kind != "=":
                    return []
                pairs += [(name, item.text) for name in waiting]
                waiting = []
        return [] if waiting else pairs

    def _state(self, name: str, word: str) -> str:
        if self.states == ("0", "1"):
            word = _TRUTHS.get(word.lower(), word)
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
        given = dict(value)
        if not (wrong := [name for name in self.key if given.get(name) != self.key[name]]):
            return RIGHT
        states = self.own_states or dict.fromkeys(self.key, self.states)
        missed_by_chance = sum(1 - Fraction(1, len(own)) for own in states.values())
        if len(wrong) >= missed_by_chance or len({*given.values()}) == 1:
            return WRONG
        remark = f"All is right but {', '.join(wrong)}."
        return Verdict(1 - len(wrong) / Fraction(missed_by_chance), remark)


def _as_typed(name: str) -> str:
    """What is left of a name once an answer's typography, quotes and escapes are gone."""
    return " ".join(re.sub(r'["\\]', "", name.translate(TYPOGRAPHY)).split())


@lru_cache(maxsize=64)
def _pattern(known: tuple[str, ...]) -> str:
    """A known name is one token, whatever it holds and however it is spaced."""
    longest_first = sorted(filter(_as_typed, known), key=len, reverse=True)
    pieces = [re.findall(r'\w+|[^\s"\\]', name.translate(TYPOGRAPHY)) for name in longest_first]
    loose = [r'[ "\\]*'.join(map(re.escape, name)) for name in pieces]
    return rf"(?:{'|'.join(loose)})(?!\w|\.\d)"


def _is_label(tokens: Tokens) -> bool:
    """`z*` and `best` are labels. `A` is a variable, and so may be a word such as `z_1`."""
    outside = outside_brackets(tokens)
    is_variable = any(t.kind == "name" or t.text[-1].isdigit() or "_" in t.text for t in outside)
    return is_label(tokens) and not is_variable


def _items(tokens: Tokens) -> list[Token]:
    """The variables, the states and the signs that pair them."""
    items = []
    for token in tokens:
        word = token.text if token.kind == "word" else ""
        if word in ("is", "are") or token.kind == "==":
            items.append(Token("=", token.text))
        elif token.kind not in _PUNCTUATION and word != "and" and word not in _WRAPPERS:
            items.append(token)
    return items


@lru_cache(maxsize=256)
def _meant(word: str, known: tuple[str, ...], lacking: str) -> str:
    """Spaces and capitals count only where they tell two names apart."""
    for tidy in (_as_typed, lambda name: _as_typed(name).replace(" ", "").casefold()):
        if len(alike := [name for name in known if tidy(name) == tidy(word)]) == 1:
            return alike[0]
    return spelled(word, known, lacking)
