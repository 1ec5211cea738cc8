"""One of a few named options."""

import json
import re
from functools import lru_cache
from itertools import groupby

from autograder.answers.base import AnswerType, UnreadableError, unquoted
from autograder.answers.sentences import is_neutral_label, sides
from autograder.answers.tokens import tokenise, words

# Textbooks differ, so each vocabulary is accepted whichever one the question uses.
_SYNONYMS = (
    ("serial", "head to tail", "tail to head", "chain"),
    ("diverging", "tail to tail", "fork", "common cause"),
    ("converging", "head to head", "collider", "v structure", "common effect"),
    ("open", "free", "active", "unblocked"),
    ("fewer", "less"),
    ("blocked", "inactive", "closed"),
)
_MEANING = {word: alike[0] for alike in _SYNONYMS for word in alike}


@lru_cache(maxsize=256)
def _meaning(text: str) -> str:
    plain = " ".join(re.sub(r"[-_]", " ", text.casefold().strip('"(). ')).split())
    plain = re.sub(r"^(?:graph|option|a|an) (?=\w)| (?:connection|node)$", "", plain)
    return _MEANING.get(plain, plain)


class Choice(AnswerType, frozen=True, tag="choice", omit_defaults=True):
    key: str
    options: tuple[str, ...]
    texts: tuple[str, ...] = ()
    """What each option says, if `options` are only their labels."""

    shape = "choice"
    example = "one of the options, in quotes"

    def details(self) -> tuple[str, ...]:
        return self.options

    def parse(self, text: str) -> str:
        if option := self._option(text):
            return option
        if (typed := unquoted(text.replace("\n", " "))) in self.texts:
            return self.options[self.texts.index(typed)]
        # `Answer: collider (head-to-head)` names one option twice.
        side, *others = sides(tokenise(text), is_neutral_label)
        pieces = groupby(side, lambda token: token.kind in ("(", ")", "[", "]", "/", ","))
        option, *rivals = {self._option(words([*p])) for is_sign, p in pieces if not is_sign} or {
            ""
        }
        if others or rivals or not option:
            raise UnreadableError(f"Expected one of: {', '.join(self.options)}.")
        return option

    def _option(self, text: str) -> str:
        meaning = _meaning(text)
        for option in self.options:
            if _meaning(option) == meaning:
                return option
        return ""

    def write(self, value: str) -> str:
        return json.dumps(value, ensure_ascii=False)

    def display(self, value: str) -> str:
        return value

    def key_value(self) -> str:
        return self.key
