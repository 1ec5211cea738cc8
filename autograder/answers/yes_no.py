"""Yes or no."""

import re
from typing import ClassVar

from autograder.answers.base import AnswerType, UnreadableError
from autograder.answers.remarks import Remark
from autograder.answers.sentences import is_neutral_label, sides, ticked
from autograder.answers.tokens import tokenise
from autograder.answers.vocabulary import NEUTRAL

# After the English words come yes and no in other languages, and what spreadsheets save in them.
_YES = """true yes t y true_ ✓ ✔ ✅ ☑ ⊤ yep yeah yup ture tru treu holds
    ja oui sí si sim tak evet да 是 对 はい 네
    wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz истина"""
_NO = """false no f n false_ nope nah flase fasle fals untrue
    nein non não nee nej nie hayır нет 否 错 いいえ
    falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis ложь"""
_WORDS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_WRAPPING = {"(", ")", "[", "]", '"', ".", "!", ",", "/", "bool", "bool_"}
# A lone `correct` is not among them: a marker may type it to say that the student is.
_PHRASES = (
    (r"^(no|false)\W+(?:it|they|this|that) (?:is|are|does|do) not(?: hold| true)?\b", r"\1"),
    (r"\b(?:does not hold|is incorrect|is not correct)\b", "is false"),
    (r"\b(?:does hold|is correct)\b", "is true"),
    (r"^(yes|true)\W+(?:correct|(?:it|this|that|the \w+) (?:holds|is true))\b", r"\1"),
)
_CONDITIONS = {"given", "for", "with", "when", "where", "once", "after", "only", "in", "at", "on"}
# Statements claim independence. So these may show that a yes or a no was meant the other way.
_AGAINST_YES = {"dependent", "connected", "not independent", "not separated", "false", "no"}
_AGAINST_NO = {"independent", "separated", "not dependent", "not connected", "true", "yes"}
_AGAINST_NO |= {"⊥", "⫫"}


class YesNo(AnswerType, frozen=True, tag="yes/no"):
    key: bool

    shape = "yes/no"
    example = "True or False"
    words: ClassVar[str] = " ".join([*filter(str.isascii, _WORDS), "hold correct incorrect"])
    """Every answer in plain ASCII has one of them. A notebook's own check looks for them."""

    def parse(self, text: str) -> bool:
        if (plain := _WORDS.get(text.lower())) is not None:
            return plain
        text = ticked(text.lower())
        for phrase, short in _PHRASES:
            text = re.sub(phrase, short, text)
        side, *others = sides(tokenise(text), is_neutral_label)
        words = [token.text for token in side if _WRAPPING.isdisjoint((token.kind, token.text))]
        meant = {_WORDS.get(word) for word in words}
        # `Yes, true` says it twice. `No, false` could also deny that it is false.
        if others or meant not in ({True}, {False}) or (meant == {False} and len(words) > 1):
            raise UnreadableError("Expected True or False.")
        return meant == {True}

    def allows(self, value: bool, remark: Remark) -> bool:
        against = _AGAINST_YES if value else _AGAINST_NO
        words = {word.lower() for word in remark.words}
        if len(words) == 1 and _WORDS.get(min(words), value) != value:
            return False
        if not remark.is_clause:
            # In `blocked is true` and `Y is observed`, the verdict is on something else.
            return words <= NEUTRAL and not remark.text.lower().startswith("is it")
        if not remark.is_reason and not _CONDITIONS.isdisjoint(remark.words[:1]):
            return False
        has_digits = any(word.isdigit() for word in words)
        return against.isdisjoint(words) and (remark.is_reason or not has_digits)

    def write(self, value: bool) -> str:
        return str(value)

    def python(self, value: bool, typed: str) -> str:
        return str(value)

    def key_value(self) -> bool:
        return self.key
