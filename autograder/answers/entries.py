"""A vector or a matrix given piece by piece: `p1 = 0.3, p2 = 0.7`, `row 1: 1 2; row 2: 3 4`."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from autograder.answers.sentences import is_label
from autograder.answers.tokens import CLOSING, tokenise

_BULLET = re.compile(r"(?:^|(?<=\n))[*•] ")
_NUMBERED = re.compile(r"(?:^|(?<=\d),?\s)\(?(\d)\) (?=[-\d.])")
_ORDINALS = ("first", "second", "third", "fourth")
_ORDINAL_ROW = re.compile(rf"(?i)\b({'|'.join(_ORDINALS)}) row(?: is| ?[:=])? ")
_ADJACENT_ROWS = re.compile(r"\) ?\(")
_INDEX = re.compile(r"\d+|[^\W\d]+|\S")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_LABEL = re.compile(
    r'(?:[^\W\d]\w*+(?: \d++|\{\w+\}|\([^()]*\)|\[[^][]*\])*+|"?\d+"?(?= ?:)) ?[=:≈]'
)
_ROW = re.compile(r"(?i)r(?:ow)?[ _]?\d")
_SEPARATORS = ("\n", ";", "|", " / ", ", ", ",")


def pieces(text: str, height: int, columns: int) -> Iterator[list[str]]:
    """Each way to part the text into rows or entries that leaves no doubt of their order."""
    text = _ORDINAL_ROW.sub(lambda row: f"; row {_ORDINALS.index(row[1].lower()) + 1}: ", text)
    text = _ADJACENT_ROWS.sub(");(", _NUMBERED.sub(r"; \1: ", _BULLET.sub("", text))).removesuffix(
        "."
    )
    if (label := _LABEL.match(text)) and is_label(tokenise(label[0][:-1])):
        yield from _parted(text[label.end() :].lstrip(), height, columns)
    yield from _parted(text, height, columns)


def _parted(text: str, height: int, columns: int) -> Iterator[list[str]]:
    is_set = text[:1] == "{"
    if _is_bracketed(text):
        text = text[1:-1]
    for separator in _SEPARATORS:
        found = [piece.strip(" ,;|\n") for piece in _outside_brackets(text, separator)]
        found = [piece.removeprefix("and ") for piece in found if piece]
        labels = [label[0] for piece in found if (label := _LABEL.match(piece))]
        if len(labels) == len(found) and _are_in_order(labels, height, columns):
            yield [_LABEL.sub("", piece, count=1).strip() for piece in found]
        elif labels or len(found) != height:
            continue
        elif not is_set:
            yield found
        # A set has no order. What holds a number twice, or holds rows, is no set.
        elif len(set(found)) < height or found[0][0] == "{":
            yield [piece.replace("{", "[").replace("}", "]") for piece in found]


def _are_in_order(labels: Sequence[str], height: int, columns: int) -> bool:
    if len(labels) == height:
        return _count_up(labels) and (columns == 1 or all(map(_ROW.match, labels)))
    places = [f"{row + 1}{column + 1}" for row in range(height) for column in range(columns)]
    return [re.sub(r"\D", "", label.translate(_SUBSCRIPTS)) for label in labels] == places


def _is_bracketed(text: str) -> bool:
    """Whether its first bracket closes at its end."""
    depths = accumulate([(sign in "([{") - (sign in ")]}") for sign in text[:-1]])
    return text[-1:] == CLOSING.get(text[:1]) and all(depths)


def _outside_brackets(text: str, separator: str) -> list[str]:
    found: list[str] = []
    depth = 0
    for piece in text.split(separator):
        if depth:
            found[-1] += separator + piece
        else:
            found.append(piece)
        depth += sum(map(piece.count, "([{")) - sum(map(piece.count, ")]}"))
    return found


def _count_up(labels: Sequence[str]) -> bool:
    """Whether they are alike but for one number or letter, which goes up by one."""
    parted = [_INDEX.findall(label[:-1].translate(_SUBSCRIPTS)) for label in labels]
    if len(set(map(len, parted))) > 1:
        return False
    varying = [column for column in zip(*parted, strict=True) if len(set(column)) > 1]
    if len(varying) != 1 or not all(len(i) == 1 or i.isdecimal() for i in varying[0]):
        return False
    indices = [int(index) if index.isdecimal() else ord(index) for index in varying[0]]
    return all(later == earlier + 1 for earlier, later in pairwise(indices))
