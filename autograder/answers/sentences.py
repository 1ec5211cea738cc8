"""What people write around an answer: a label before it, its working, and a full stop.

sentence = { label ("=" | ":" | "is") } side { "=" side } [ "." ]
"""

import re
from collections.abc import Callable

from autograder.answers.tokens import CLOSING, Token, Tokens, split
from autograder.answers.vocabulary import DOUBTS, NEUTRAL

_VERBS = ("is", "are", "equals")
_RELATIONS = {"=", ":", *_VERBS}
_IN_FORMULAS = {"word", "name", "*", "·", "/", "+", "-", "^", "|", '"', ".", "⊤", "frac"}
_BOX = re.compile(r"(\[ ?[xX✓✔]? ?\]|\( ?[xX✓✔]? ?\)|[☐☑☒]) ?")


def sides(tokens: Tokens, is_label: Callable[[Tokens], bool]) -> list[Tokens]:
    """What stands between the signs of equality, without the labels that it begins with."""
    tokens = _trimmed(tokens)
    if _RELATIONS.isdisjoint([t.text if t.kind == "word" else t.kind for t in tokens]):
        return [tokens]
    marked = [
        Token(":", token.text) if token.kind == "word" and token.text in _VERBS else token
        for token in tokens
    ]
    pieces = split(marked, "=", ":")
    count = start = 0
    while count < len(pieces) - 1 and (not pieces[count] or is_label(pieces[count])):
        start += len(pieces[count]) + 1
        count += 1
    return split(_trimmed(tokens[start:]), "=")


def _trimmed(tokens: Tokens) -> Tokens:
    """Without the full stop, and the quotes around all of it."""
    for _ in ("outside the quotes", "inside them"):
        goes_on = len(tokens) > 1 and tokens[-2].kind == ","  # A, B, ...
        if tokens and tokens[-1].kind in (".", "...") and not goes_on:
            tokens = tokens[:-1]
        is_quoted = len(tokens) > 1 and tokens[0].kind == tokens[-1].kind == '"'
        if not is_quoted or any(token.kind == '"' for token in tokens[1:-1]):
            break
        tokens = tokens[1:-1]
    return tokens


def outside_brackets(tokens: Tokens) -> list[Token]:
    found, depth = [], 0
    for token in tokens:
        depth += token.kind in CLOSING
        if not depth:
            found.append(token)
        depth -= token.kind in CLOSING.values()
    return found


def is_label(tokens: Tokens) -> bool:
    """Whether it names a quantity, as `Z`, `total`, `σ²` and `p(A, B) / p(B)` do."""
    outside = outside_brackets(tokens)
    if not outside or any(token.gap == "\n" for token in outside[1:]):
        return False
    for position, token in enumerate(outside):
        before = [earlier.kind for earlier in outside[max(position - 2, 0) : position]]
        is_exponent = token.kind == "number" and (before[-1:] == ["^"] or before == ["^", "-"])
        if not (token.kind in _IN_FORMULAS or is_exponent) or token.text.lower() in DOUBTS:
            return False
    return tokens[0].kind in ("word", "name", "|", "frac")


def is_neutral_label(tokens: Tokens) -> bool:
    return all(token.text.lower() in NEUTRAL for token in tokens)


def ticked(text: str) -> str:
    """What follows the one tick of `[x] True [ ] False`. Any other text stays as it is."""
    before, *boxes = _BOX.split(text)
    pairs = zip(boxes[::2], boxes[1::2], strict=True)
    chosen = [option for box, option in pairs if box.strip("[]() ☐")]
    return chosen[0].strip(" ,\n") if len(chosen) == 1 and not before and chosen[0] else text
