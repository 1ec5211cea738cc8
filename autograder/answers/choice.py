"""One of a few named options."""

import json
import re
from functools import lru_cache
from itertools import groupby, zip_longest

from autograder.answers.base import AnswerType, UnreadableError, unquoted
from autograder.answers.remarks import Remark
from autograder.answers.sentences import is_neutral_label, sides, ticked
from autograder.answers.tokens import tokenise, words
from autograder.answers.vocabulary import NEUTRAL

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
# These are apart because the synonyms above also decide how an author's options are labelled.
_RARER_SYNONYMS = {
    **dict.fromkeys(("cascade", "linear", "sequential", "causal chain"), "serial"),
    **dict.fromkeys(("common parent", "confounder"), "diverging"),
    **dict.fromkeys(("common child", "immorality", "inverted fork", "vstructure"), "converging"),
}


@lru_cache(maxsize=256)
def _meaning(text: str) -> str:
    plain = " ".join(re.sub(r"[-_]", " ", text.casefold().strip('"(). ')).split())
    plain = re.sub(r"^(?:graph|option|a|an) (?=\w)| (?:connection|node)$", "", plain)
    return _MEANING.get(plain, plain)


def _is_like(typed: str, known: str) -> bool:
    if len(known) < 6 or typed[:2] != known[:2] or not known.replace(" ", "").isalpha():
        return False
    if known.endswith("ging") and typed.removeprefix(known[:-3]) in ("e", "es", "ent", "ence"):
        return True
    start = next(n for n, (a, b) in enumerate(zip_longest(typed, known + " ")) if a != b)
    one, other = typed[start:], known[start:]
    is_swap = one[:2] == other[1::-1] and one[2:] == other[2:]
    return is_swap or one[1:] == other or one == other[1:]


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
        side, *others = sides(tokenise(ticked(text)), is_neutral_label)
        pieces = groupby(side, lambda token: token.kind in ("(", ")", "[", "]", "/", ","))
        named = {self._loose_option(words([*piece])) for is_sign, piece in pieces if not is_sign}
        option, *rivals = named or {""}
        if others or rivals or not option:
            raise UnreadableError(f"Expected one of: {', '.join(self.options)}.")
        return option

    def _option(self, text: str) -> str:
        meaning = _meaning(text)
        for option in self.options:
            if _meaning(option) == meaning:
                return option
        return ""

    def _loose_option(self, text: str) -> str:
        """With another ending, as in `convergent`, or with one slip of the finger."""
        if option := self._option(text):
            return option
        word = _meaning(text)
        if word in _RARER_SYNONYMS:
            return self._option(_RARER_SYNONYMS[word])
        meant = {_MEANING.get(known, known) for known in self._spellings() if _is_like(word, known)}
        return self._option(meant.pop()) if len(meant) == 1 else ""

    def _spellings(self) -> list[str]:
        return [*_MEANING, *map(_meaning, self.options)]

    def allows(self, value: str, remark: Remark) -> bool:
        """It names no other option, and does not deny this one."""
        if self.texts and not (remark.is_reason or NEUTRAL.issuperset(remark.words)):
            return False  # `A is observed` may be what an option says, and not option A.
        said = " {} ".format(" ".join(re.findall(r"[^\W_]+", remark.text.casefold())))
        said = said.replace(" not a ", " not ")
        for spelling in self._spellings():
            option = self._option(spelling)
            denials, mentions = said.count(f" not {spelling} "), said.count(f" {spelling} ")
            if option and (denials if option == value else mentions > denials):
                return False
        return remark.is_reason or not any(word.isdigit() for word in remark.words)

    def write(self, value: str) -> str:
        return json.dumps(value, ensure_ascii=False)

    def display(self, value: str) -> str:
        return value

    def key_value(self) -> str:
        return self.key
