"""Wrong answers that are another variant's keys, and the chance that they are so by coincidence.

Variants are drawn independently, and so are the questions of one variant. So whatever an honest
student answers, a classmate's keys are a random draw from the class's keys, question by question.
That gives the chance of each match with no model of how students err. A pair's surprise is about
minus the logarithm of that chance. Adding up, over all pairs, the chances of all matches that
would be as surprising bounds the chance that an honest class has any.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from autograder.workflow.report.data import Copying, Match, OtherVersion
from autograder.workflow.report.key_index import EXACT, KeyIndex, Place, Wrong

MOST_CHANCE = 0.005
FEWEST_MATCHES = 3
_MOST_PARTS = 4
"""Of one question; the rarest are weighed. Every subset of them is a way to match."""
_STEPS_PER_BIT = 4

Spread = dict[int, float]
"""The chance of each amount of surprise."""


class Sheet(NamedTuple):
    """One student's answers."""

    student: str
    variant: int
    wrong: list[Wrong]
    right: list[Place]


class _Way(NamedTuple):
    """Some wrong answers to one question, and the variants whose keys they all are."""

    holders: frozenset[int]
    surprise: int
    chance: float
    """That a variant matches these answers and no others of the question."""


def _ways(index: KeyIndex, answers: Sequence[Wrong]) -> list[_Way]:
    held = {answer: index.holders(answer) for answer in answers}
    rarest = sorted(held, key=lambda answer: len(held[answer]))[:_MOST_PARTS]
    answers, ways = [answer for answer in answers if answer in rarest], dict[frozenset[int], _Way]()
    others = max(1, min(index.asking(answer.place) for answer in answers) - 1)
    for size in range(len(answers), 0, -1):
        for chosen in combinations(range(len(answers)), size):
            some = [answers[n] for n in chosen]
            holders = held[some[0]].intersection(*[held[answer] for answer in some[1:]])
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


class _Weighed(NamedTuple):
    sheet: Sheet
    spread: Spread
    surprise: int
    """Against the `sources`, which fit best; 0 if none has enough matches."""
    sources: list[int]


def _weigh(index: KeyIndex, sheet: Sheet) -> _Weighed:
    wrong = [answer for answer in sheet.wrong if index.holders(answer)]
    if sum(map(_size, wrong)) < FEWEST_MATCHES:
        return _Weighed(sheet, {}, 0, [])
    questions = [_ways(index, list(own)) for _, own in groupby(wrong, lambda a: a.place.identity)]
    surprises = {
        source: sum(
            max([way.surprise for way in ways if source in way.holders], default=0)
            for ways in questions
        )
        for source in _sources(index, sheet)
    }
    best = max(surprises.values(), default=0)
    sources = [source for source, surprise in surprises.items() if surprise == best]
    return _Weighed(sheet, _spread(questions), best, sources)


def _size(answer: Wrong) -> int:
    """Each entry of a matrix counts toward `FEWEST_MATCHES`."""
    return 1 if isinstance(answer.value, str) else len(answer.value)


def _sources(index: KeyIndex, sheet: Sheet) -> list[int]:
    """The other variants with enough matches."""
    counts: Counter[int] = Counter()
    for answer in sheet.wrong:
        for _ in range(min(_size(answer), FEWEST_MATCHES)):
            counts.update(index.holders(answer))
    return sorted(v for v, n in counts.items() if n >= FEWEST_MATCHES and v != sheet.variant)


def _matches(index: KeyIndex, sheet: Sheet, source: int) -> list[Match]:
    return [
        Match(answer.name, answer.shown, len(holders))
        for answer in sheet.wrong
        if source in (holders := index.holders(answer))
    ]


def likely_copying(
    index: KeyIndex, sheets: Iterable[Sheet], owners: Mapping[int, Sequence[str]]
) -> list[Copying]:
    """For individual variants. The least likely to be chance comes first."""
    # Students who match better are left out of a student's sum, as in Holm's method. Otherwise one
    # who copied everything would hide one who copied a little.
    lower: Spread = defaultdict(float)
    matched, found = [], []
    for weighed in (_weigh(index, sheet) for sheet in sheets):
        if weighed.sources and _tail(weighed.spread, weighed.surprise) * (index.variants - 1) < 1:
            matched.append(weighed)
        else:
            _pool(lower, weighed.spread)
    for surprise, tied in groupby(sorted(matched, key=_surprise), _surprise):
        rest, equals = _tail(lower, surprise), list(tied)
        for sheet, spread, _, sources in equals:
            chance = (index.variants - 1) * (rest + _tail(spread, surprise))
            if chance <= MOST_CHANCE:
                matches = _matches(index, sheet, sources[0])
                same = [s for s in sources if _matches(index, sheet, s) == matches]
                whose = [student for source in same for student in owners[source]]
                found.append(Copying(sheet.student, whose, matches, chance))
            _pool(lower, spread)
    return sorted(found, key=lambda copying: (copying.chance, copying.student))


def _surprise(weighed: _Weighed) -> int:
    return weighed.surprise


def _pool(pooled: Spread, spread: Spread) -> None:
    for surprise, chance in spread.items():
        pooled[surprise] += chance


def other_versions(
    index: KeyIndex, sheets: Iterable[Sheet], names: Sequence[str]
) -> Iterator[OtherVersion]:
    """For shared versions: students whom another version's keys fit better than their own."""
    for sheet in sheets:
        fits = {source: _matches(index, sheet, source) for source in _sources(index, sheet)}
        for source in sorted(fits, key=lambda source: -len(fits[source]))[:1]:
            own_fit = sum(index.differ(place, sheet.variant, source) for place in sheet.right)
            if len(fits[source]) > max(own_fit, FEWEST_MATCHES - 1):
                own = names[sheet.variant]
                yield OtherVersion(sheet.student, own, names[source], fits[source])
