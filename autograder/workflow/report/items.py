"""How the class did on the whole, on each question and on each part."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import asdict

from autograder.slots import Slot
from autograder.workflow.course.names import QuestionNames
from autograder.workflow.report.data import Comparison, Group, Item, QuestionItem
from autograder.workflow.report.papers import Answered, Paper
from autograder.workflow.report.statistics import Correlation, chance_of_difference, mean

SIGNIFICANCE = 0.05

Groups = defaultdict[str, Counter[float]]
"""How many students of each group earned each share."""


def _sums(parts: Iterable[Answered]) -> tuple[float, float]:
    score = points = 0.0
    for part in parts:
        if part.counts:
            score, points = score + part.score, points + part.points
    return score, points


def _share(score: float, points: float) -> float:
    # Rounded, so that equal scores tie however their floats were added up.
    return round(score / points, 9)


class _Tally:
    def __init__(self) -> None:
        self.shares: Counter[float] = Counter()
        self.states: Counter[str] = Counter()
        self.correlation = Correlation()

    def add(self, parts: Sequence[Answered], whole: tuple[float, float]) -> float | None:
        """Returns the student's share, if it is settled and counts."""
        states, counted = {part.state for part in parts}, [part for part in parts if part.counts]
        if "review" in states or not counted:
            self.states[next(s for s in ("review", "credited", "dropped") if s in states)] += 1
            return None
        score, points = _sums(counted)
        # A question that carries no points still has a difficulty.
        right = sum(part.state == "correct" for part in counted)
        share = _share(score, points) if points else _share(right, len(counted))
        self.shares[share] += 1
        self.states["blank"] += all(part.state == "blank" for part in counted)
        if whole[1] - points > 1e-9:
            self.correlation.add(share, _share(whole[0] - score, whole[1] - points))
        return share

    def item(self, name: str, kind: str) -> Item:
        counts = [self.states[state] for state in ("blank", "review", "dropped", "credited")]
        earned = mean(self.shares) if self.shares else None
        return Item(name, kind, self.shares.total(), earned, self.correlation.value(), *counts)


class _Question:
    def __init__(self, name: str, kind: str, current: bool) -> None:
        self.name, self.kind, self.current, self.whole = name, kind, current, _Tally()
        self.parts: defaultdict[tuple[str, str], _Tally] = defaultdict(_Tally)
        self.by_kind: Groups = defaultdict(Counter)
        self.by_version: Groups = defaultdict(Counter)


class Items:
    def __init__(self, slots: Sequence[Slot], names: QuestionNames) -> None:
        self._names = names
        self._texts = {slot.id: slot.options.get("text", "") for slot in slots}
        self.totals: Counter[float] = Counter()
        self._by_version: Groups = defaultdict(Counter)
        self._questions = {s.id: _Question(names.name(s.id), s.kind, True) for s in slots}

    def add(self, paper: Paper, is_graded: bool, version: str) -> None:
        """`version` is empty for a variant of the student's own."""
        whole = _sums(part for parts in paper.questions.values() for part in parts)
        if is_graded and whole[1]:
            self.totals[_share(*whole)] += 1
            self._by_version[version][_share(*whole)] += 1
        for id_, parts in paper.questions.items():
            kind = parts[0].place.kind
            if id_ not in self._questions:
                self._questions[id_] = _Question(self._names.name(id_), kind, False)
            question = self._questions[id_]
            if (share := question.whole.add(parts, whole)) is not None:
                question.by_kind[kind][share] += 1
                question.by_version[version][share] += 1
            for part in parts:
                question.parts[kind, part.place.letter].add([part], whole)

    def questions(self) -> Iterator[QuestionItem]:
        for id_, question in self._questions.items():
            parts = [
                tally.item(self._names.name(id_, letter), kind)
                for (kind, letter), tally in sorted(question.parts.items())
            ]
            whole = question.whole.item(question.name, question.kind)
            yield QuestionItem(
                **asdict(whole),
                identity=id_,
                current=question.current,
                parts=parts,
                text=self._texts.get(id_, ""),
            )

    def comparisons(self) -> list[Comparison]:
        questions = self._questions.values()
        splits = [
            ("total", "versions", self._by_version),
            *[(question.name, "versions", question.by_version) for question in questions],
            *[(question.name, "kinds", question.by_kind) for question in questions],
        ]
        found = [_compare(*split) for split in splits if len(split[2]) > 1]
        tests = sum(comparison.chance is not None for comparison in found)
        for comparison in found:
            if comparison.chance is not None:
                comparison.chance = min(1.0, comparison.chance * tests)
                comparison.differs = comparison.chance < SIGNIFICANCE
        return found


def _compare(of: str, between: str, shares: Mapping[str, Counter[float]]) -> Comparison:
    groups = [Group(name, shares[name].total(), mean(shares[name])) for name in sorted(shares)]
    return Comparison(
        of, between, groups, chance_of_difference(list(shares.values())), differs=False
    )
