"""The bullets and numbers of a list, and names for its sets as in `C1 = {A, B}, C2 = {B, C}`."""

import re
from itertools import pairwise

from autograder.answers.base import UnreadableError
from autograder.answers.tokens import CLOSING, END, Token, Tokens

_NUMBERED_NAME = re.compile(r"(?:[A-Za-z]|[cC]lique|[eE]dge|[sS]et)_?[\d₀-₉]+")
_NUMBERED_NOUNS = ("clique", "edge", "set", "step", "cluster")
_BULLETS = ("-", "*", "•", "·", "number")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


def without_numbering(tokens: Tokens) -> list[Token]:
    """What had a number or a name of its own stays apart from what stands before it."""
    bullet = tokens[0].kind if tokens and tokens[0].kind in _BULLETS else ""
    if [token.kind for token in tokens[:3]] == ["(", "number", ")"]:
        bullet = "number"
        tokens = [
            t for t, after in pairwise([*tokens, END]) if (t.kind, after.kind) != ("(", "number")
        ]
    padded, position = [*tokens, END, END, END], 0
    kept: list[Token] = []
    numbers = []
    while (token := padded[position]) is not END:
        if skipped := _numbering(padded[position : position + 4], bullet, is_first=not position):
            if token.kind == "number":
                numbers.append(token.text.rstrip("."))
            position += skipped
            while kept and kept[-1].kind in (",", ";"):
                kept.pop()
            if padded[position] is not END:
                padded[position] = padded[position]._replace(gap="\n" if kept else "")
        else:
            kept.append(token)
            position += 1
    # Markdown numbers a list by itself, so every number may be 1.
    if len(set(numbers)) > 1 and numbers != sorted(set(numbers), key=lambda n: (len(n), n)):
        raise UnreadableError("Its items are not in the order of their numbers.")
    return kept


def _numbering(ahead: Tokens, bullet: str, *, is_first: bool) -> int:
    """How many of these tokens only number or name what follows."""
    first, second, third, fourth = ahead
    if first.kind == "word" and first.text.lower() in _NUMBERED_NOUNS and second.kind == "number":
        return 3 if third.kind in ("=", ":") and fourth is not END else 0
    if second.kind in ("=", ":") and first.kind != "number":
        if first.kind == "word" and _NUMBERED_NAME.fullmatch(first.text):
            # `X1: A, B` could also list the neighbours of a node that the graph does not have.
            return 2 if third.kind in CLOSING or first.text[0] in "CcKE" else 0
        is_letter = is_first and first.kind == "name" and second.kind == "="
        return 2 if is_letter and third.kind in CLOSING else 0
    if first.kind != bullet:
        return 0
    if bullet != "number":
        return 1 if (is_first or first.gap == "\n") and second.gap else 0
    if second.text in _ORDINAL_ENDINGS:
        return 3 if third.kind == ":" else 2
    is_dash = second.kind == "-" and not third.text.isdigit()
    return 2 if second.kind in (")", ":") or is_dash else int(first.text[-1] == ".")
