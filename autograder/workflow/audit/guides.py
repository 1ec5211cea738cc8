"""What a student earns on one part by looking only at the right answers to the others."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from autograder.answers import Choice, YesNo
from autograder.question import Part, Question

_MOST_PATTERNS = 8
"""With more patterns of answers than this, too few variants show each."""
_LEEWAY = 0.05
"""Four statements that are never all alike, so that every wrong method fails, give 57 %."""


class Guide(Struct):
    """The best way to answer one part from the others."""

    part: str
    rule: str
    score: float
    limit: float


def guess_limit(part: Part) -> float:
    """The most that a part may earn without thought."""
    if isinstance(part.answer, Choice):
        return 0.1 + 1 / len(part.answer.options)
    return 0.6 if isinstance(part.answer, YesNo) else 0.25


def guides(questions: Sequence[Question]) -> list[Guide]:
    columns = list(zip(*[question.parts for question in questions], strict=False))
    found = []
    for own in columns:
        others = [column for column in columns if column is not own]
        scores = {
            f"as in ({other[0].letter})": _copied(own, other)
            for other in others
            if type(other[0].answer) is type(own[0].answer)
        }
        verdicts = [other for other in others if isinstance(other[0].answer, YesNo | Choice)]
        if _is_choice(own):
            for guiding in [*[[other] for other in verdicts], verdicts]:
                if score := _predicted(own, guiding):
                    letters = ", ".join(f"({other[0].letter})" for other in guiding)
                    scores[f"by the pattern of {letters}"] = score
        if scores:
            best = max(scores, key=scores.__getitem__)
            limit = guess_limit(own[0]) + _LEEWAY
            found.append(Guide(own[0].letter, best, scores[best], limit))
    return found


def _is_choice(parts: Sequence[Part]) -> bool:
    return all(isinstance(part.answer, YesNo | Choice) for part in parts)


def _copied(own: Sequence[Part], other: Sequence[Part]) -> float:
    credits = []
    for part, guiding in zip(own, other, strict=True):
        value = part.answer.reading(guiding.answer.key_text())
        credits.append(0 if value is None else part.answer.mark(value).credit)
    return fmean(credits)


def _predicted(own: Sequence[Part], guiding: Sequence[Sequence[Part]]) -> float:
    """Each half of the variants is answered by what the other shows, so chance gains nothing."""
    patterns = [tuple(p.answer.key_text() for p in parts) for parts in zip(*guiding, strict=True)]
    if not 0 < len(set(patterns)) <= _MOST_PATTERNS:
        return 0
    pairs = list(zip(patterns, [part.answer.key_text() for part in own], strict=True))
    right = 0
    for seen, unseen in ((pairs[::2], pairs[1::2]), (pairs[1::2], pairs[::2])):
        keys = defaultdict[tuple[str, ...], Counter[str]](Counter)
        for pattern, key in seen:
            keys[pattern][key] += 1
        likeliest = {pattern: own.most_common(1)[0][0] for pattern, own in keys.items()}
        right += sum(likeliest.get(pattern) == key for pattern, key in unseen)
    return right / len(pairs)
