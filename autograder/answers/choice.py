"""One of a few named options."""

import json
import re
from functools import lru_cache

from autograder.answers.base import AnswerType, UnreadableError, unquoted

# Textbooks differ, so each vocabulary is accepted whichever one the question uses.
_SYNONYMS = (
    ("serial", "head to tail", "tail to head", "chain"),
    ("diverging", "tail to tail", "fork", "common cause"),
    ("converging", "head to head", "collider", "v structure", "common effect"),
    ("open", "free", "active", "unblocked"),
    ("fewer", "less"),
    ("blocked", "inactive", "closed"),
)
_MEANING = {word: words[0] for words in _SYNONYMS for word in words}


@lru_cache(maxsize=256)
def _meaning(text: str) -> str:
    plain = " ".join(re.sub(r"[-_]", " ", text.casefold().strip('"(). ')).split())
    plain = re.sub(r"^(?:graph|a|an) (?=\w)| (?:connection|node)$", "", plain)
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
        for option in self.options:
            if _meaning(option) == _meaning(text):
                return option
        if (words := unquoted(text)) in self.texts:
            return self.options[self.texts.index(words)]
        raise UnreadableError(f"Expected one of: {', '.join(self.options)}.")

    def write(self, value: str) -> str:
        return json.dumps(value, ensure_ascii=False)

    def display(self, value: str) -> str:
        return value

    def key_value(self) -> str:
        return self.key
