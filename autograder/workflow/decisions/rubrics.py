"""Marks that rest on the lines of a rubric, and so follow a change of those lines."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from msgspec.structs import replace

from autograder.exact import exact_sum, trimmed
from autograder.workflow.decisions.log import Line, Override, RubricLine


def share_of(lines: Iterable[Line], base: Fraction) -> Fraction:
    """Of the part's points. No lines give more than all of them, or less than none."""
    total = exact_sum([base, *[line.share for line in lines]])
    return min(max(total, Fraction(0)), Fraction(1))


def starting_share(lines: Sequence[Line]) -> Fraction:
    """What ticks add to. A part whose `lines` only deduct is marked down from full marks."""
    shares = [line.share for line in lines]
    return Fraction(bool(shares) and min(shares) < 0 and max(shares) <= 0)


class Rubrics:
    """What staff have decided about the lines of each part."""

    def __init__(self, in_force: Sequence[RubricLine]) -> None:
        self._by_part: dict[tuple[str, str], dict[str, RubricLine]] = {}
        for decision in in_force:
            part = decision.question, decision.letter
            self._by_part.setdefault(part, {})[decision.line.id] = decision

    def lines(self, part: tuple[str, str], own: Sequence[Line]) -> list[Line]:
        """The question's `own` lines as they stand now, and then those that staff have added."""
        added = [d for d in self._by_part.get(part, {}).values() if d.place]
        added.sort(key=lambda decision: (decision.place, decision.line.id))
        return self._as_they_stand(part, [*own, *[Line(decision.line.id) for decision in added]])

    def place(self, part: tuple[str, str], line: str) -> int:
        """That of a line which staff have added, or else the first that is free."""
        decided = self._by_part.get(part, {})
        if line in decided:
            return decided[line].place
        return 1 + max((decision.place for decision in decided.values()), default=0)

    def ticked(self, override: Override) -> list[Line]:
        return self._as_they_stand((override.question, override.letter), override.lines)

    def _as_they_stand(self, part: tuple[str, str], lines: Sequence[Line]) -> list[Line]:
        decided = self._by_part.get(part, {})
        current = [decided[line.id].line if line.id in decided else line for line in lines]
        return [line for line in current if line.text]

    def rescored(self, override: Override) -> Override:
        if not override.lines:
            return override
        share = share_of(self.ticked(override), override.base)
        return replace(override, score=share * override.out_of)

    def explained(self, override: Override) -> Override:
        """With the ticked lines below its comment, as the student reads them."""
        if not (lines := self.ticked(override)):
            return override
        if override.base:
            text = "To begin with" if override.base == 1 else "Adjustment"
            lines.insert(0 if override.base == 1 else len(lines), Line("", text, override.base))
        listed = [f"- {line.text} ({percent(line.share)})" for line in lines]
        heading = "These lines apply to your answer, each with its share of the points:"
        return replace(override, comment="\n".join([override.comment, "", heading, *listed]))


def percent(share: Fraction) -> str:
    return f"{'−' if share < 0 else '+'}{trimmed(100 * abs(share), 1)} %"
