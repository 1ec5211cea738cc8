"""Yes or no."""

import re

from autograder.answers.base import AnswerType, UnreadableError

_WORDS = dict.fromkeys(("true", "yes", "t", "y"), True) | dict.fromkeys(
    ("false", "no", "f", "n"), False
)
_WRAPPED = re.compile(r'(?:(?:np\.|numpy\.)?(?:bool_?\()?|[( "]*)(?P<word>[a-z]+)_?[) ".!,]*')


class YesNo(AnswerType, frozen=True, tag="yes/no"):
    key: bool

    shape = "yes/no"
    example = "True or False"

    def parse(self, text: str) -> bool:
        match = _WRAPPED.fullmatch(text.lower())
        if not match or match["word"] not in _WORDS:
            raise UnreadableError("Expected True or False.")
        return _WORDS[match["word"]]

    def write(self, value: bool) -> str:
        return str(value)

    def python(self, value: bool, typed: str) -> str:
        return str(value)

    def key_value(self) -> bool:
        return self.key
