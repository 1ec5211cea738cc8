"""The most probable assignment, from one pass of elimination.

Each entry carries the assignment that achieves it, as a number with one digit for each variable.
That needs no traceback, and it settles ties by the order of the variables and their states,
whatever the order of elimination.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from autograder.pgm.elimination import Factor, eliminate


@dataclass(slots=True)
class _Candidate:
    weight: int
    assignment: int

    def __mul__(self, other: "_Candidate | int") -> "_Candidate":
        if isinstance(other, int):
            return _Candidate(self.weight * other, self.assignment)
        return _Candidate(self.weight * other.weight, self.assignment + other.assignment)

    __rmul__ = __mul__

    def __ge__(self, other: "_Candidate") -> bool:
        return (self.weight, other.assignment) >= (other.weight, self.assignment)

    def __gt__(self, other: "_Candidate") -> bool:
        return not other >= self

    def __int__(self) -> int:
        return self.weight


def heaviest(factors: Sequence[Factor], sizes: Mapping[str, int]) -> tuple[int, dict[str, int]]:
    """The largest product of the factors, and the position of each variable's state there."""
    labels, place = [Factor((), np.array(_Candidate(1, 0)))], 1
    for name, size in reversed(list(sizes.items())):
        labels.append(Factor((name,), np.array([_Candidate(1, n * place) for n in range(size)])))
        place *= size
    best = eliminate([*factors, *labels], combine=np.maximum, overhead=8).item()
    positions, digits = dict.fromkeys(sizes, 0), best.assignment
    for name in reversed(positions):
        digits, positions[name] = divmod(digits, sizes[name])
    return best.weight, positions
