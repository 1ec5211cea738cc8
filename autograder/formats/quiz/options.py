"""The options of a part that is turned into a choice.

Wrong methods tend to land next to the key, and to leave things out. Among them alone, the key
would be the longest option, or the one most like the others. So its rank in both respects is drawn
first, and the options are picked to fit.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import fsum
from typing import Any

from autograder.answers import Answer, Count, Matrix, NodeOrder, NodePath, Number
from autograder.exact import leading_zeros, trimmed
from autograder.formats.quiz.neighbours import neighbour
from autograder.rng import Rng

OPTIONS = 5
_SLIPS = 100
_TRIES = 120
_A_LINE = 80


def shown(answer: Answer, value: Any) -> str:
    """Numbers are rounded alike, lest an exact fraction stand out."""
    if isinstance(answer, Number):
        return _decimal(value, answer.decimals)
    if isinstance(answer, Matrix):
        entries, width = [_decimal(entry, answer.decimals) for entry in value], answer.columns
        rows = [", ".join(entries[n : n + width]) for n in range(0, len(entries), width)]
        return f"[{', '.join(rows)}]" if width == 1 else f"[[{'], ['.join(rows)}]]"
    return answer.display(value)


def _decimal(value: Fraction, decimals: int) -> str:
    zeros = leading_zeros(value)
    return trimmed(value, max(decimals + zeros * (zeros >= decimals), 1))


def options(
    answer: Answer, mistakes: Sequence[Any], given: Mapping[str, Any], rng: Rng
) -> list[Any]:
    """The key and some wrong answers, in random order."""
    key: Any = answer.key_value()
    longest = max(2 * len(shown(answer, key)), _A_LINE)
    known = [key, *[value for value in mistakes if len(shown(answer, value)) <= longest]]
    found = list(known)
    always: list[Any] = []
    if isinstance(answer, NodePath):
        # "None" is on offer whether or not it is right, and then the key tells no ends.
        always = [()]
        if all(given.get(end) in answer.nodes for end in "xy"):
            found.append(neighbour(answer, (given["x"], given["y"]), known, rng))
        found = [path for path in found if path] or [key]
    for _ in range(_SLIPS):
        found.append(neighbour(answer, rng.choice(found), known, rng))
    values = {
        shown(answer, value): value
        for value in [*reversed(found), *always, key]
        if value == key or answer.clearly_wrong(value)
    }
    fixed = list(dict.fromkeys(shown(answer, value) for value in [key, *always]))
    named = [text for text in values if text not in fixed and values[text] in mistakes]
    others = [text for text in values if text not in fixed and text not in named]
    members = {text: _members(answer, value) for text, value in values.items()}

    def likeness(texts: list[str]) -> list[Any]:
        if isinstance(answer, Number | Count):
            return [values[text] for text in texts]  # The key must not be the one in the middle.
        sets = [members[text] for text in texts]
        return [fsum([len(a & b) / (len(a | b) or 1) for b in sets]) for a in sets]

    return [values[text] for text in rng.shuffled(_disguised(fixed, named, others, likeness, rng))]


def _members(answer: Answer, value: Any) -> set[Any]:
    if isinstance(answer, Number | Count):
        return set()
    if isinstance(answer, Matrix | NodeOrder):
        return set(enumerate(value))
    return set(value)


def _disguised(
    fixed: list[str],
    named: list[str],
    others: list[str],
    likeness: Callable[[list[str]], list[Any]],
    rng: Rng,
) -> list[str]:
    """The key is the first of `fixed`."""
    everything = [*fixed, *named, *others]
    if len(everything) <= OPTIONS:
        return everything
    wanted, room = (rng.below(OPTIONS), rng.below(OPTIONS)), OPTIONS - len(fixed)

    def misfit(texts: list[str]) -> int:
        ranks = _rank([len(text) for text in texts], rng), _rank(likeness(texts), rng)
        return abs(ranks[0] - wanted[0]) + abs(ranks[1] - wanted[1])

    best, least = fixed, 2 * OPTIONS
    for attempt in range(_TRIES):
        # Named mistakes come with feedback, so the first attempts have the most of them.
        size = max(min(len(named), (_TRIES - attempt) * room // _TRIES), room - len(others))
        texts = [*fixed, *rng.sample(named, size), *rng.sample(others, room - size)]
        if (off := misfit(texts)) < least:
            best, least = texts, off
        if not least:
            break
    return best


def _rank(measures: Sequence[Any], rng: Rng) -> int:
    """Of the first, with ties broken at random."""
    return sum([measure < measures[0] for measure in measures]) + rng.below(
        measures.count(measures[0])
    )
