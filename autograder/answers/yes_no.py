"""Yes or no."""

from autograder.answers.base import AnswerType, UnreadableError
from autograder.answers.sentences import is_neutral_label, sides
from autograder.answers.tokens import tokenise

# After the English words come TRUE and FALSE as spreadsheets in other languages save them.
_YES = """true yes t y true_ ✓ ✔
    wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz истина"""
_NO = """false no f n false_
    falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis ложь"""
_WORDS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_WRAPPING = {"(", ")", "[", "]", '"', ".", "!", ",", "bool", "bool_"}


class YesNo(AnswerType, frozen=True, tag="yes/no"):
    key: bool

    shape = "yes/no"
    example = "True or False"

    def parse(self, text: str) -> bool:
        if (plain := _WORDS.get(text.lower())) is not None:
            return plain
        side, *others = sides(tokenise(text.lower()), is_neutral_label)
        words = [token.text for token in side if _WRAPPING.isdisjoint((token.kind, token.text))]
        meant = {_WORDS.get(word) for word in words}
        # `Yes, true` says it twice. `No, false` could also deny that it is false.
        if others or meant not in ({True}, {False}) or (meant == {False} and len(words) > 1):
            raise UnreadableError("Expected True or False.")
        return meant == {True}

    def write(self, value: bool) -> str:
        return str(value)

    def python(self, value: bool, typed: str) -> str:
        return str(value)

    def key_value(self) -> bool:
        return self.key
