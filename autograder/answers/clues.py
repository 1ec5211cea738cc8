"""What feedback can say about a wrong number from the key alone. It changes no credit."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from autograder.answers import slips
from autograder.exact import exact_sum, trimmed

Same = Callable[[Fraction, Fraction], bool]
"""Whether a student who gave the first number meant the second."""

_FACTORS = {
    2: "Look for a 2 or a ½ that you left out or used twice.",
    **dict.fromkeys((10, 100, 1000), "Check the decimal point in each step."),
}
_MOST_ENTRIES_EXPLAINED = 3


def about_number(
    value: Fraction, key: Fraction, decimals: int, same: Same, subject: str = "Your number"
) -> str:
    if key and same(value, -key):
        return f"{subject} has the right size, but the wrong sign."
    if value and key and (same(value, 1 / key) or same(1 / value, key)):
        return f"{subject} is 1 divided by the right value. Check which way round you divided."
    if clue := _factor(value, key, same):
        return f"{subject} {clue}"
    direction = "too high" if value > key else "too low"
    if not decimals and abs(value - key) == 1:
        return f"{subject} is {direction} by 1."
    if decimals and 100 * abs(value - key) <= abs(key):
        return f"{subject} is only a little {direction}. Keep more decimals until the last step."
    if digits := slips.mistyped_digits(value, key, decimals):
        fault = "only one digit is wrong" if digits == 1 else "two of its digits are swapped"
        return f"{subject} is {direction}, but {fault}. Check your arithmetic and your copying."
    return f"{subject} is {direction}."


def _factor(value: Fraction, key: Fraction, same: Same) -> str:
    if value * key <= 0:
        return ""
    ratio = value / key
    is_larger = ratio > 1
    factor = round(ratio if is_larger else 1 / ratio)
    factor = next((known for known in _FACTORS if 20 * abs(factor - known) <= known), 0)
    scale = Fraction(factor or 1) ** (1 if is_larger else -1)
    if not factor or not (same(value, key * scale) or same(value / scale, key)):
        return ""
    if is_larger:
        return f"is {factor} times the right value. {_FACTORS[factor]}"
    return f"is the right value divided by {factor}. {_FACTORS[factor]}"


def about_probability(value: Fraction, key: Fraction, decimals: int, same: Same) -> str:
    # Near one half, any small error would pass for the complement.
    if same(value, 1 - key) and 50 * abs(value - key) > 1:
        return "Your number is 1 minus the right value, the probability of the opposite event."
    return about_number(value, key, decimals, same)


def about_entries(
    value: Sequence[Fraction], key: Sequence[Fraction], columns: int, decimals: int, same: Same
) -> str:
    """For a vector, which has one column, or a matrix, row after row."""
    if clue := _about_all_entries(value, key, columns, same):
        return clue
    wrong = [n for n in range(len(key)) if not same(value[n], key[n])]
    if len(wrong) <= _MOST_ENTRIES_EXPLAINED:
        clues = [about_number(value[n], key[n], decimals, same, _entry(n, columns)) for n in wrong]
    else:
        high = sum(value[n] > key[n] for n in wrong)
        counts = {"too high": high, "too low": len(wrong) - high}
        clues = [
            f"{count} of your entries {'is' if count == 1 else 'are'} {direction}."
            for direction, count in counts.items()
            if count
        ]
    return " ".join(filter(None, [_about_sums(value, key, columns, decimals), *clues]))


def _about_all_entries(
    value: Sequence[Fraction], key: Sequence[Fraction], columns: int, same: Same
) -> str:
    transposed = [entry for column in range(columns) for entry in key[column::columns]]
    if len(key) == columns**2 and all(map(same, value, transposed)):
        return "Your matrix is transposed: its rows should be the columns."
    if all(map(same, sorted(value), sorted(key))):
        return "You have the right numbers, but in the wrong order."
    if all(map(same, value, [-entry for entry in key])):
        return "Your entries have the right sizes, but the wrong signs."
    scale = sum(map(abs, value)) / Fraction(sum(map(abs, key)) or 1)
    is_scaled = scale and all(map(same, [entry / scale for entry in value], key))
    if not is_scaled or sum(map(bool, key)) < 2 or 50 * abs(scale - 1) < 1:
        return ""
    if _is_distribution(key):
        return (
            f"Your entries are in the right proportions, but they sum to {trimmed(scale, 3)}. "
            "Divide each by that sum, so that they sum to 1."
        )
    if scale > 1:
        return f"Each of your entries is about {trimmed(scale)} times the right one."
    return f"Each of your entries is the right one divided by about {trimmed(1 / scale)}."


def _about_sums(
    value: Sequence[Fraction], key: Sequence[Fraction], columns: int, decimals: int
) -> str:
    width = columns if columns > 1 else len(key)
    rows = [slice(start, start + width) for start in range(0, len(key), width)]
    if not all(_is_distribution(key[row]) for row in rows):
        return ""
    for number, row in enumerate(rows, start=1):
        total = exact_sum(value[row])
        if abs(total - 1) * 10**decimals > width:
            which = f"The entries of row {number}" if columns > 1 else "Your entries"
            return f"{which} sum to {trimmed(total, decimals)}, but they should sum to 1."
    return ""


def _is_distribution(entries: Sequence[Fraction]) -> bool:
    """Keys that stand for irrational numbers sum to 1 only nearly."""
    return min(entries) >= 0 and abs(exact_sum(entries) - 1) * 10**12 < 1


def _entry(position: int, columns: int) -> str:
    if columns == 1:
        return f"Entry {position + 1}"
    return f"The entry in row {position // columns + 1}, column {position % columns + 1}"
