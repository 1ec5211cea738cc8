"""How the markers' key words the partial credit for entries and members."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

from msgspec.structs import replace

from autograder.answers import (
    Answer,
    Assignment,
    EdgeSet,
    Factorisation,
    Matrix,
    NodeSet,
    SetOfSets,
)
from autograder.exact import trimmed
from autograder.slots import Marking

_NEAR_MISSES = {
    "1\xa0missing": (1, 0),
    "1\xa0extra": (0, 1),
    "1\xa0of\xa0each": (1, 1),
    "2\xa0missing": (2, 0),
    "2\xa0extra": (0, 2),
}


def partial_credit(answer: Answer, keys: Sequence[Any], points: Fraction, marking: Marking) -> str:
    """`keys` are the right answers. Rounded scores do not add up, so with a step each is listed."""
    if marking.all_or_nothing:
        return ""
    if isinstance(answer, NodeSet | EdgeSet) and answer.has_to:
        half = trimmed(marking.score(points, Fraction(1, 2)))
        return answer.has_to.rule.replace("half", f"[{half}]")
    if isinstance(answer, Matrix | Assignment):
        return _for_entries(answer, points, marking)
    if not isinstance(answer, NodeSet | EdgeSet | SetOfSets | Factorisation):
        return ""
    by_size = {}
    for key in filter(None, keys):
        alone: Any = answer if answer.is_unique() else replace(answer, key=key, alternatives=())
        by_size[len(key)] = _for_members(alone, key, points, marking)
    if len(by_size) > 1:
        return "; ".join(f"if the nearest has {size}: {by_size[size]}" for size in sorted(by_size))
    return "".join(by_size.values())


def _for_entries(answer: Matrix | Assignment, points: Fraction, marking: Marking) -> str:
    right: Any = answer.key_value()
    wrong = [entry + 10**6 if isinstance(answer, Matrix) else (entry[0], "") for entry in right]
    spoilt: list[Any] = [(*wrong[:n], *right[n:]) for n in range(1, len(right) + 1)]
    scores = [marking.score(points, answer.mark(value).credit) for value in spoilt]
    if not scores[0]:
        return ""
    if not marking.step:
        return f"each wrong entry\xa0−{trimmed(points - scores[0])}"
    listed = [f"{n}\xa0[{trimmed(score)}]" for n, score in enumerate(scores, start=1) if score]
    return f"wrong entries: {', '.join(listed)}, more\xa0[0]"


def _for_members(answer: Any, key: Any, points: Fraction, marking: Marking) -> str:
    def scores(missing: int, extra: int) -> list[Fraction]:
        """The lowest and the highest, since it can matter which members are missing."""
        kept = combinations(key, len(key) - missing)
        values = [(*members, *_strangers(answer)[:extra]) for members in kept]
        found = sorted(marking.score(points, answer.mark(value).credit) for value in values)
        return list(dict.fromkeys([found[0], found[-1]]))

    if not marking.step:
        missing = "\xa0to\xa0−".join(trimmed(points - score) for score in scores(1, 0)[::-1])
        extra = trimmed(points - scores(0, 1)[0])
        return f"each missing\xa0−{missing}, each extra\xa0−{extra}"
    by_score = defaultdict[str, list[str]](list)
    for name, (missing_count, extra_count) in _NEAR_MISSES.items():
        if missing_count <= len(key):
            earned = "\xa0to\xa0".join(map(trimmed, scores(missing_count, extra_count)))
            by_score[earned].append(name)
    return ", ".join(f"{' or '.join(names)}\xa0[{earned}]" for earned, names in by_score.items())


def _strangers(answer: Answer) -> list[Any]:
    """Two members that no key has."""
    if isinstance(answer, Factorisation):
        return [(node, answer.nodes) for node in answer.nodes[:2]]
    return ["", " "] if isinstance(answer, NodeSet) else [("", " "), ("", "  ")]
