"""Parting an answer from what is said about it: `I get 0.31 (2 d.p.), by Bayes' rule`.

text   = [ lead-in ] answer, with asides in brackets [ tail ] [ reason ]
reason = ("because" | "since" | "due to" | "#") any words but second thoughts

All other remarks are made of known words. This only proposes where to cut. The type of answer then
reads what is left, and checks that no remark adds to it or contradicts it.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from autograder.answers.vocabulary import (
    APPROXIMATELY,
    DENIABLE,
    FILLERS,
    KNOWN,
    LINKS,
    RELATIVES,
    SECOND_THOUGHTS,
    word_set,
)

_MOST_CUTS = 3
_LONGEST_REMARK = 30
"""In words and signs."""
_PAUSES = {",", ";", ":", ".", "!", "-", "\n"}
_ENDS_CLAUSE = {",", ";", ".", "\n", "so", "thus", "hence", "therefore"}
_BEGINS_CLAUSE = _PAUSES | word_set("it they as at by using from via with for given")
# After other words, as in `all nodes - A`, a dash may subtract.
_BEFORE_DASH = {"answer", "ans", "result", "solution", "total", "path", "order", "cycle", "cliques"}
_SIGNS = {"->", "<-", "→", "←", "⊥", "⫫", "|", "{", "}", "(", ")"}
_ARTICLE_BEFORE = RELATIVES | word_set(
    "valid possible topological directed minimal cycle path loop set total common shared"
)
_WORD = re.compile(
    r"(?:no|not)(?: an?| d ?-?)? ?(?:" + "|".join(sorted(DENIABLE)) + r")\b|e\.g\.?|i\.e\.?"
    r"|[^\W\d]\w*(?:-[^\W\d]{2,})*|\d+|->|<-|\S|\n",
    re.IGNORECASE,
)
_SYMBOL = re.compile(r"[A-Z]_?\d*")
_REASON = re.compile(
    r"(?:\((?:because|since)\b([^()]*)\)\.?|\b(?:because|since|due to|bc)\b(.*)"
    r"|(?<= )(?:#|//(?= ))(.*))$",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"(?<=[^\s,;:=(\[{+*/&-]) ?(?:\(([^()]+)\)|\[([^][]+)\])")
_PLACES = (
    r"(?:\d|one|two|three|four|five|six)[ -]?(?:d\.? ?p|s\.? ?f|decimals?(?: places?| digits)?"
    r"|places|digits|sig(?:nificant|\.)? ?(?:fig(?:ure)?s?|digits))\b\.?"
)
_VERB_PHRASES = (
    r"equal to|(?:comes|works) (?:out )?(?:to|at|as)|(?:amounts|evaluates|simplifies|reduces) to"
    r"|factori[sz]es (?:as|into)|(?:is |are )?given by|consists of|condition(?:ing)? on|^given"
    r"|^start(?:ing)? with"
)
# Each is replaced, in this order, before anything is cut.
_RESPELLINGS = (
    (r"^\$([^$]+)\$$", r"\1"),
    (r'(?<=[a-z])"(?:s|re|m)\b', " is"),
    (r'(?<=[a-z]{2})n"t\b', " not"),
    (r'(?<=\b[Ii])"(?:d|ve)\b|(?<=[Bb]ayes)"', ""),
    (rf"(?<=[ (])(?:(?:rounded|correct) )?(?:to |at )?{_PLACES}", "rounded"),
    (r'^(-?0)(?:[.,] | [.,] ?|")(?=\d+$)', r"\1."),
    (r"(?i)\b(?:a )?(total|probability|chance|value) of(?= [-\d.])", r"\1"),
    (r"\b(?:sums?|adds?)(?: up)? to (?:1|one)\b(?![.,]\d)", "normalised"),
    (rf"(?i)\b(?:{_VERB_PHRASES})\b", "is"),
    (r"(?i)\bno\. of\b|^# ?(?=[a-z])", "number "),
    (r"(?i)^(?:not a dag|not acyclic|cyclic)\b", "cycle"),
    (r"\bnot unique\b", "possible"),
    (r"^<([^<>]+)>$", r"(\1)"),
    (r" as well as ", " and "),
    (r"(?<![^\s,=\[{])<(?![-=])([^<>,]+,[^<>]*[^<>=-])>", r"(\1)"),
    (r"\(([^()]+?),? (?=(?:because|since) [^()]*\)\.?$)", r"(\1) ("),
    (r"(?<=\d\.)(\d+)!+$", r"\1"),  # After a whole number, it may be a factorial.
    (r"(?:\s*(?:[:;]-?[)D]|(?<![\d!])!+|[?✓✔✅☺🙂😊👍□∎]|\bQED))+$", ""),
    (r"^(\*{1,2}|_{1,2})([^*]+)\1\.?$", r"\2"),
    (r"(?<![\w)\]*])\*\*([^*]+)\*\*(?![\w(])", r"\1"),
)
_PART_LETTER = re.compile(r"\(?([a-z])\) (?=\S)")
_LOOKALIKES = str.maketrans("АВСЕНКМРТХаосерхΑΒΕΖΗΚΜΝΡΤΧ【】。", "ABCEHKMPTXaocepxABEZHKMNPTX[].")
_STYLED_LETTER = re.compile("[\U0001d400-\U0001d7ff]")


class Remark(NamedTuple):
    text: str
    words: tuple[str, ...]
    """In small letters, but for names and symbols. `not blocked` is one word."""
    is_clause: bool = True
    """Whether brackets, a pause or a word such as `so` set it off from the answer."""
    is_reason: bool = False


class Cut(NamedTuple):
    answer: str
    remarks: tuple[Remark, ...]


class _Word(NamedTuple):
    text: str
    kind: str
    """`known`, `name`, `number`, `pause`, `sign` or `unknown`."""
    start: int
    end: int


@lru_cache(maxsize=256)
def respelled(text: str) -> str:
    """Without emphasis, exclamations and letters that only look like Latin ones."""
    if not text.isascii():
        text = _STYLED_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
        text = text.translate(_LOOKALIKES)
    for pattern, plain in _RESPELLINGS:
        text = re.sub(pattern, plain, text)
    return text


@lru_cache(maxsize=256)
def cuts(text: str, names: tuple[str, ...], *, may_be_negative: bool) -> Sequence[Cut]:
    """`names` are those of the nodes or states, if the answer is a list of them."""
    cutter = _Cutter(frozenset(name.casefold() for name in names), may_be_negative)
    if (letter := _PART_LETTER.match(text)) and (text[0] != "(" or letter[1] not in cutter.names):
        text = text[letter.end() :]
        cutter.remarks.append(Remark(letter[0], (letter[1].upper(),) * (not names)))
    text = _ASIDE.sub(cutter.without_aside, cutter.without_reason(text))
    words = cutter.words(text)
    found = []
    for first in cutter.beginnings(words):
        for last in cutter.endings(words, first):
            around = []
            if lead_in := words[:first]:
                around.append(_remark(text, lead_in, is_clause=lead_in[-1].text in _ENDS_CLAUSE))
            if tail := words[last:]:
                around.append(_remark(text, tail, is_clause=tail[0].text in _BEGINS_CLAUSE))
            answer = text[words[first].start : words[last - 1].end]
            found.append(Cut(answer, (*cutter.remarks, *around)))
    return found


def _remark(text: str, words: Sequence[_Word], *, is_clause: bool = True) -> Remark:
    """Pauses are left out, but for a dash between two names, which is an edge."""
    kept = [
        word.text
        for n, word in enumerate(words)
        if word.kind != "pause"
        or (word.text == "-" and 0 < n < len(words) - 1 and words[n + 1].kind == "name")
    ]
    return Remark(text[words[0].start : words[-1].end], tuple(kept), is_clause)


class _Cutter:
    def __init__(self, names: frozenset[str], may_be_negative: bool) -> None:
        self.names = names
        self.may_be_negative = may_be_negative
        self.remarks: list[Remark] = []
        """Those that have been taken out of the text."""

    def words(self, text: str) -> list[_Word]:
        found = list(_WORD.finditer(text))
        following = [word[0].lower() for word in found[1:]]
        return [
            _Word(*self._classified(word[0], after), *word.span())
            for word, after in zip(found, [*following, ""], strict=False)
        ]

    def _classified(self, typed: str, after: str) -> tuple[str, str]:
        word = typed.casefold()
        is_plain_word = after in {"a": _ARTICLE_BEFORE, "i": LINKS - {"is", "are"}}.get(word, ())
        if is_plain_word:
            return "the" if word == "a" else "we", "known"  # Neither is a node here.
        if word in self.names or _SYMBOL.fullmatch(typed):
            return typed, "name"
        if word.startswith(("no ", "not ")):
            return "not " + re.split("[ -]", word)[-1], "known"
        if word[:3] in ("e.g", "i.e"):
            return f"{word[:3]}.", "known"
        if word in _PAUSES or word in _SIGNS:
            return word, "pause" if word in _PAUSES else "sign"
        pieces = word.split("-")
        if KNOWN.issuperset(pieces) and self.names.isdisjoint(set(pieces) - {"d"}):
            return pieces[-1], "known"
        return typed if typed.isupper() else word, "number" if word.isdigit() else "unknown"

    def without_reason(self, text: str) -> str:
        if not (found := _REASON.search(text)):
            return text
        reason = "".join(found.groups("")).strip()
        words = self.words(reason)
        if not words or not SECOND_THOUGHTS.isdisjoint([word.text.lower() for word in words]):
            return text
        self.remarks.append(_remark(reason, words)._replace(is_reason=True))
        return text[: found.start()].rstrip("-,;:. \n")

    def without_aside(self, found: re.Match[str]) -> str:
        inside = found[1] or found[2]
        words = self.words(inside)
        kinds = {word.kind for word in words}
        is_about_symbols = not self.names and "name" in kinds and found[0][0] == " "
        if "unknown" in kinds or not ("known" in kinds or is_about_symbols):
            return found[0]
        if self.names and words[0].text in ("and", "with", "add"):
            return found[0]
        self.remarks.append(_remark(inside, words))
        return ""

    def beginnings(self, words: Sequence[_Word]) -> list[int]:
        """Where the answer may begin."""
        found = []
        for n, word in enumerate(words[:-1][:_LONGEST_REMARK]):
            is_first_node = self.names and not n and word.kind == "name"
            if is_first_node or self._is_no_remark(words, n):
                break
            if self._ends_lead_in(words[: n + 1], words[n + 1 : n + 3]):
                found.append(n + 1)
        return [0, *found[-_MOST_CUTS:]]

    def _is_no_remark(self, words: Sequence[_Word], position: int) -> bool:
        """At an unknown word, or where a list of nodes has a sign or goes from one to the next."""
        kind, *later = [word.kind for word in words[position : position + 4]]
        goes_on = later[:2] == ["pause", "name"] or later == ["pause", "pause", "name"]
        is_listing = kind == "sign" or (kind == "name" and goes_on)
        return kind == "unknown" or (bool(self.names) and is_listing)

    def _ends_lead_in(self, lead_in: Sequence[_Word], rest: Sequence[_Word]) -> bool:
        last, after = lead_in[-1], rest[0]
        if not any(word.kind == "known" for word in lead_in):
            return False
        if last.text == "-":
            is_dash = last.end < after.start or last.start == lead_in[-2].end
            return is_dash and lead_in[-2].text in _BEFORE_DASH and not self.may_be_negative
        may_be_dash = after.text == "-" and after.end < rest[-1].start
        if may_be_dash and last.text not in LINKS | APPROXIMATELY | {":"}:
            return False
        if last.end == after.start and last.text not in (":", ","):
            return False
        if last.kind == "pause":
            return last.text == ":" or self._is_no_member(lead_in)
        return last.kind == "known" and last.text in FILLERS and last.text != "in"

    def endings(self, words: Sequence[_Word], first: int) -> list[int]:
        """Where the answer may end."""
        found = []
        for n in range(len(words) - 1, first, -1)[:_LONGEST_REMARK]:
            if self._is_no_remark(words, n):
                break
            if self._begins_tail(words[n - 1], words[n:]):
                found.append(n)
        return [len(words), *found[-_MOST_CUTS:]] if words else []

    def _begins_tail(self, before: _Word, tail: Sequence[_Word]) -> bool:
        first = tail[0]
        if first.text == "!" and before.kind == "number":
            return False
        if before.kind == "pause" or before.text == "and":
            return False
        if first.kind == "sign":
            return not self.names and before.end < first.start and first.text not in "(){}|"
        kinds = {word.kind for word in tail[1:]}
        if first.kind != "known" and kinds.isdisjoint(("known", "sign")):
            return False
        if first.kind != "pause":
            if first.text in _BEGINS_CLAUSE and (not self.names or "name" not in kinds):
                return self._is_no_member(tail)
            is_denied = before.text.lower() == "no"  # no answer, no arrows
            return first.text in FILLERS | {"as"} and not is_denied and self._is_no_member(tail)
        if self.names:
            is_list_going_on = first.text != "." and tail[1].kind == "name"
        else:
            is_list_going_on = tail[1].kind == "number"
        return not is_list_going_on and tail[1].text != "and" and self._is_no_member(tail)

    def _is_no_member(self, remark: Sequence[_Word]) -> bool:
        """`A, B, the parents of C` may be three things. `A, B, which are its parents` is two."""
        words = {word.text for word in remark}
        return not self.names or RELATIVES.isdisjoint(words) or not LINKS.isdisjoint(words)
