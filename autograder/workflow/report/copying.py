"""Wrong answers that are another variant's keys, and the chance that they are so by coincidence.

Variants are drawn independently, and so are the questions of one variant. So whatever an honest
student answers, a classmate's keys are a random draw from the class's keys, question by question.
That gives the chance of each match with no model of how students err. A pair's surprise is about
minus the logarithm of that chance. Adding up, over all pairs, the chances of all matches that
would be as surprising bounds the chance that an honest class has any.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from autograder.workflow.report.data import Copying, Match, OtherVersion
from autograder.workflow.report.key_index import EXACT, KeyIndex, Place, Variants, Wrong

MOST_CHANCE = 0.005
FEWEST_MATCHES = 3
_MOST_PARTS = 4
"""Of one question; the rarest are weighed. Every subset of them is a way to match."""
_STEPS_PER_BIT = 4

Spread = dict[int, float]
"""The chance of each amount of surprise."""

Held = dict[Wrong, Variants]
"""Wrong answers, each with the variants whose key it is."""


class Sheet(NamedTuple):
    """One student's answers."""

    student: str
    variant: int
    wrong: list[Wrong]
    right: list[Place]


class _Way(NamedTuple):
    """Some wrong answers to one question, and the variants whose keys they all are."""

    holders: Variants
    surprise: int
    chance: float
    """That a variant matches these answers and no others of the question."""


def _ways(index: KeyIndex, held: Held) -> list[_Way]:
    rarest = sorted(held, key=lambda answer: len(held[answer]))[:_MOST_PARTS]
    answers, ways = [answer for answer in held if answer in rarest], dict[frozenset[int], _Way]()
    others = max(1, min(index.asking(answer.place) for answer in answers) - 1)
    for size in range(len(answers), 0, -1):
        for chosen in combinations(range(len(answers)), size):
            some = [answers[n] for n in chosen]
            holders = reduce(_common, sorted([held[answer] for answer in some], key=len))
            each = [min(1, len(held[answer]) / others) for answer in some]
            # Parts of one question depend on each other, so their chances do not just multiply.
            together = index.agreement(some) if size > 1 else 0
            chance = min(*each, max(math.prod(each), together, (len(holders) - 1) / others))
            larger = sum(way.chance for parts, way in ways.items() if parts.issuperset(chosen))
            surprise = _surprise_of(some, chance)
            ways[frozenset(chosen)] = _Way(holders, surprise, max(0, chance - larger))
    return list(ways.values())


def _surprise_of(answers: Sequence[Wrong], chance: float) -> int:
    """Less for what honest students often give: a wrong count or set, or a round number.

    This only ranks matches. Their chances are worked out apart from it, and hold for any ranking.
    """
    computed = [answer.value for answer in answers if answer.asked < EXACT]
    round_ones = sum(all(round(float(x), 2) == x for x in value) for value in computed)
    bits = -math.log2(chance) * (1 if computed else 0.5) - round_ones
    return round(_STEPS_PER_BIT * max(0, bits))


def _spread(questions: Iterable[Sequence[_Way]]) -> Spread:
    """Against one variant drawn at random."""
    spread = {0: 1.0}
    for ways in questions:
        none = max(0, 1 - sum(way.chance for way in ways))
        after = defaultdict(float, {surprise: none * p for surprise, p in spread.items()})
        for way in ways:
            for surprise, p in spread.items() if way.chance else ():
                after[surprise + way.surprise] += way.chance * p
        spread = after
    return spread


def _tail(spread: Spread, surprise: int) -> float:
    return sum(p for amount, p in spread.items() if amount >= surprise)


def _common(few: Variants, many: Variants) -> Variants:
    return few[np.isin(few, many, kind="table")] if len(few) else few


def _held(index: KeyIndex, sheet: Sheet) -> Held:
    return {answer: holders for answer in sheet.wrong if len(holders := index.holders(answer))}


def _weigh(index: KeyIndex, sheet: Sheet) -> tuple[Spread, int, Variants]:
    """The spread, and the surprise against the variants with enough matches that fit best."""
    held = _held(index, sheet)
    if sum(len(answer.value) for answer in held) < FEWEST_MATCHES:
        return {}, 0, np.empty(0, np.intp)
    by_question = groupby(held.items(), lambda item: item[0].place.question)
    questions = [_ways(index, dict(own)) for _, own in by_question]
    sources = _sources(index, sheet, held)
    surprises = np.zeros(len(sources), int)
    for ways in questions if len(sources) else ():
        best = np.zeros(index.variants, np.int16)
        for way in sorted(ways, key=lambda way: way.surprise):
            best[way.holders] = way.surprise
        surprises += best[sources]
    most = int(surprises.max(initial=0))
    return _spread(questions), most, sources[surprises == most]


def _sources(index: KeyIndex, sheet: Sheet, held: Held) -> Variants:
    """The other variants with enough matches. Each entry of a matrix counts as one."""
    counts = np.zeros(index.variants, np.int16)
    for answer, holders in held.items():
        counts[holders] += min(len(answer.value), FEWEST_MATCHES)
    counts[sheet.variant] = 0
    return np.flatnonzero(counts >= FEWEST_MATCHES)


def _matches(held: Held, source: int) -> list[Match]:
    return [
        Match(a.name, a.shown, len(holders)) for a, holders in held.items() if source in holders
    ]


def likely_copying(
    index: KeyIndex, sheets: Iterable[Sheet], owners: Mapping[int, Sequence[str]]
) -> list[Copying]:
    """For individual variants. The least likely to be chance comes first."""
    # Students who match as well or better are left out of a student's sum, as in Holm's method.
    # Otherwise one who copied everything would hide one who copied a little.
    pooled: defaultdict[int, Spread] = defaultdict(lambda: defaultdict(float))
    others, suspects, found = index.variants - 1, [], []
    for sheet in sheets:
        spread, surprise, sources = _weigh(index, sheet)
        chance = others * _tail(spread, surprise) if len(sources) else 1
        pool = pooled[surprise if chance < 1 else -1]
        for amount, p in spread.items():
            pool[amount] += p
        if chance <= MOST_CHANCE:
            suspects.append((sheet, surprise, sources.tolist(), chance))

    @cache
    def among_the_rest(surprise: int) -> float:
        return others * sum(_tail(pooled[level], surprise) for level in pooled if level < surprise)

    for sheet, surprise, best, own in suspects:
        if (chance := own + among_the_rest(surprise)) <= MOST_CHANCE:
            held = _held(index, sheet)
            matches = _matches(held, best[0])
            whose = [who for s in best if _matches(held, s) == matches for who in owners[s]]
            found.append(Copying(sheet.student, whose, matches, chance))
    return sorted(found, key=lambda copying: (copying.chance, copying.student))


def other_versions(
    index: KeyIndex, sheets: Iterable[Sheet], names: Sequence[str]
) -> Iterator[OtherVersion]:
    """For shared versions: students whom another version's keys fit better than their own."""
    for sheet in sheets:
        held = _held(index, sheet)
        fits = {source: _matches(held, source) for source in _sources(index, sheet, held).tolist()}
        for source in sorted(fits, key=lambda source: -len(fits[source]))[:1]:
            own_fit = sum(index.differ(place, sheet.variant, source) for place in sheet.right)
            if len(fits[source]) > max(own_fit, FEWEST_MATCHES - 1):
                own = names[sheet.variant]
                yield OtherVersion(sheet.student, own, names[source], fits[source])
