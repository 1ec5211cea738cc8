"""Statistics that need only running counts, so a class can stream past."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, quantiles

from autograder.workflow.report.data import Distribution

FEWEST_TO_CORRELATE = 20
FEWEST_IN_A_GROUP = 5


class Correlation:
    """Pearson's, by Welford's updates."""

    def __init__(self) -> None:
        self.count = 0
        self._x = self._y = self._xx = self._yy = self._xy = 0.0

    def add(self, x: float, y: float) -> None:
        self.count += 1
        dx, dy = x - self._x, y - self._y
        self._x += dx / self.count
        self._y += dy / self.count
        self._xx += dx * (x - self._x)
        self._yy += dy * (y - self._y)
        self._xy += dx * (y - self._y)

    def value(self) -> float | None:
        if self.count < FEWEST_TO_CORRELATE or min(self._xx, self._yy) < 1e-12:
            return None
        return self._xy / math.sqrt(self._xx * self._yy)


def mean(shares: Counter[float]) -> float:
    return fmean(list(shares), list(shares.values()))


def distribution(shares: Counter[float]) -> Distribution | None:
    if not (each := list(shares.elements())):
        return None
    tenths = Counter(min(int(10 * share), 9) for share in each)
    quartiles = quantiles(each, method="inclusive") if len(each) > 1 else each * 3
    return Distribution(len(each), mean(shares), quartiles, [tenths[n] for n in range(10)])


def chance_of_difference(groups: Sequence[Counter[float]]) -> float | None:
    """That the means would differ this much if the students were shuffled among the groups.

    This is the chi-square limit of that permutation test, so scores need not be normal. A test of
    ranks would miss that one kind gives part marks where another gives none.
    """
    groups = [group for group in groups if group.total() >= FEWEST_IN_A_GROUP]
    if len(groups) < 2:
        return None
    if len(pooled := sum(groups, Counter[float]())) == 1:
        return 1.0
    centre = mean(pooled)
    spread = sum(count * (share - centre) ** 2 for share, count in pooled.items())
    between = sum(group.total() * (mean(group) - centre) ** 2 for group in groups)
    return _chi_square_tail((pooled.total() - 1) * between / spread, len(groups) - 1)


def _chi_square_tail(statistic: float, degrees: int) -> float:
    if not (half := statistic / 2):
        return 1.0
    powers = [degrees / 2 - n for n in range(1, degrees // 2 + 1)]
    terms = [math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers]
    return min(1.0, sum(terms) + degrees % 2 * math.erfc(math.sqrt(half)))
