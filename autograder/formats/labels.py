"""What every format says around a question's own words: its heading, points and hints."""

from fractions import Fraction

from autograder.exact import trimmed
from autograder.question import Part, Question, Variant


def exactly(points: Fraction) -> str:
    """`0.5`, or `2/3` where two decimals would not add up to the question's points."""
    return trimmed(points) if 100 % points.denominator == 0 else _as_fraction(points)


def _as_fraction(points: Fraction) -> str:
    # An instructor who typed 0.333 does not mean 333/1000.
    return str(points) if points.denominator <= 100 else trimmed(points, 4)


def in_points(points: Fraction) -> str:
    number = exactly(points)
    is_singular = number == "1" or ("/" in number and points < 1)
    return f"{number} {'point' if is_singular else 'points'}"


def in_minutes(minutes: float) -> str:
    return f"{minutes:g} {'minute' if minutes == 1 else 'minutes'}"


def heading(question: Question) -> str:
    return f"Question {question.number}: {question.title}".removesuffix(": ")


def worth(question: Question) -> str:
    """Its points, and whether there is partial credit."""
    points, rule = in_points(question.slot.points), question.slot.marking.all_or_nothing
    if rule == "parts" and len(question.parts) > 1:
        return f"{points}, each part all or nothing"
    return f"{points}, all or nothing" if rule else points


def part_worth(question: Question, part: Part) -> str:
    """Empty unless the part earns points of its own."""
    if len(question.parts) == 1 or question.slot.marking.all_or_nothing == "question":
        return ""
    return in_points(question.points(part))


def repeats_hint(question: Question, part: Part) -> bool:
    """Whether an earlier part has already said how to write such an answer."""
    hint = part.answer.hint
    return next(other for other in question.parts if other.answer.hint == hint) is not part


def estimated_minutes(variant: Variant) -> float:
    """For a whole exam. It is 0 unless the record has an estimate for every question."""
    minutes = [slot.room.minutes if slot.room else 0 for slot in variant.slots]
    return sum(minutes) if all(minutes) else 0


FILTERS = {
    "estimated_minutes": estimated_minutes,
    "exactly": exactly,
    "minutes": in_minutes,
    "heading": heading,
    "worth": worth,
    "part_worth": part_worth,
    "repeats_hint": repeats_hint,
}
