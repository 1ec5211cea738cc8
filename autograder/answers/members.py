"""Credit for a set that is partly right."""

from collections.abc import Collection, Sequence
from fractions import Fraction

from autograder.answers.base import RIGHT, Verdict


def mark_members(
    given: Sequence[str],
    keys: Sequence[Sequence[str]],
    candidates: int,
    plain: Collection[str] = (),
) -> Verdict:
    """Against the right answer that it comes nearest to.

    The question itself shows whether a `plain` member belongs. The others are the candidates.
    """
    verdicts = [(_against(given, sorted(key), candidates, plain), sorted(key)) for key in keys]
    verdict, nearest = max(verdicts, key=lambda pair: pair[0].credit)
    if len(keys) == 1 or verdict.credit == 1:
        return verdict
    remark = f"The nearest right answer is {', '.join(nearest)}. {verdict.remark}"
    return verdict._replace(remark=remark)


def _against(
    given: Sequence[str], key: Sequence[str], candidates: int, plain: Collection[str]
) -> Verdict:
    """The share of the right candidates that is named, less a share for each other fault.

    Listing every candidate earns nothing, and neither does listing none.
    """
    missing = [member for member in key if member not in given]
    extra = [member for member in given if member not in key]
    if not missing and not extra:
        return RIGHT
    sought = [member for member in key if member not in plain]
    found = Fraction(sum(member in given for member in sought), len(sought) or 1)
    others = len(extra) + sum(member in plain for member in missing)
    cost = Fraction(others, min(candidates - len(sought), len(sought) + 1) or 1)
    faults = {"Missing": missing, "Too many": extra}
    remark = " ".join(f"{fault}: {', '.join(which)}." for fault, which in faults.items() if which)
    return Verdict(max(found - cost, Fraction(0)), remark)


def is_near(given: Collection[object], key: Collection[object]) -> bool:
    """Whether a set is a flawed try at the key. One member in the place of another is."""
    return bool(given) and len({*given} ^ {*key}) <= max(2, len(key) // 2)
