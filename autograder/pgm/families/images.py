"""A Markov random field on a grid. `Z23` is the label in row 2 and column 3, `X23` its observation.

A label stands for a square patch of pixels, and an observation for the sum of a patch. In
denoising a patch is a single pixel; in super-resolution it is larger.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from autograder.pgm.families.hidden_markov import leaders
from autograder.pgm.networks import MarkovNetwork, Potential

Site = tuple[int, int]
"""Row and column, from 1."""
Patch = Sequence[Sequence[int]]


def node(layer: str, site: Site) -> str:
    return f"{layer}{site[0]}{site[1]}"


class ImageField(NamedTuple):
    rows: int
    columns: int
    patches: Sequence[Patch]
    """One for each label. Their sums differ."""
    smoothness: int
    """The factor for each two pixels that touch across an edge of the grid and are equal."""
    fidelity: int
    """The factor for a patch whose sum is the observed one."""

    @property
    def sites(self) -> list[Site]:
        return list(product(range(1, self.rows + 1), range(1, self.columns + 1)))

    @property
    def labels(self) -> range:
        return range(len(self.patches))

    @property
    def sums(self) -> list[int]:
        return [sum(map(sum, patch)) for patch in self.patches]

    def neighbours(self, site: Site) -> list[Site]:
        row, column = site
        around = [(row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column)]
        return [(r, c) for r, c in around if 0 < r <= self.rows and 0 < c <= self.columns]

    def corners(self, site: Site) -> list[Site]:
        """The sites that touch this one diagonally, and so are not its neighbours."""
        return [(r, c) for r, c in self.sites if abs(r - site[0]) == abs(c - site[1]) == 1]

    def grid(self, values: Mapping[Site, int]) -> list[list[int]]:
        flat = [values[site] for site in self.sites]
        return [flat[start : start + self.columns] for start in range(0, len(flat), self.columns)]

    def phi(self, label: int, observation: int) -> int:
        return self.fidelity if sum(map(sum, self.patches[label])) == observation else 1

    def psi(self, site: Site, label: int, neighbour: Site, its_label: int) -> int:
        if neighbour < site:
            return self.psi(neighbour, its_label, site, label)
        one, other = self.patches[label], self.patches[its_label]
        if site[0] == neighbour[0]:
            touching = [(left[-1], right[0]) for left, right in zip(one, other, strict=True)]
        else:
            touching = list(zip(one[-1], other[0], strict=True))
        return prod(self.smoothness for a, b in touching if a == b)

    def factors(
        self,
        site: Site,
        labels: Mapping[Site, int],
        observation: int,
        without: Collection[Site] = (),
    ) -> list[list[int]]:
        """For each label of the site: phi, and then psi with each neighbour."""
        near = [other for other in self.neighbours(site) if other not in without]
        return [
            [self.phi(k, observation), *[self.psi(site, k, other, labels[other]) for other in near]]
            for k in self.labels
        ]

    def network(self) -> MarkovNetwork:
        states: dict[str, list[str]] = {}
        potentials = []
        for site in self.sites:
            z, x = node("Z", site), node("X", site)
            states |= {z: [str(k) for k in self.labels], x: [str(s) for s in self.sums]}
            fits = [self.phi(k, seen) for k in self.labels for seen in self.sums]
            potentials.append(Potential([z, x], fits))
            for other in self.neighbours(site):
                if site < other:
                    links = [self.psi(site, j, other, k) for j in self.labels for k in self.labels]
                    potentials.append(Potential([z, node("Z", other)], links))
        return MarkovNetwork(states, potentials)


class NeighbourPair(NamedTuple):
    """Two neighbouring sites whose labels are free, while all others keep theirs."""

    field: ImageField
    sites: tuple[Site, Site]
    labels: Mapping[Site, int]
    observations: Mapping[Site, int]

    def named(self, labels: Sequence[int]) -> dict[str, str]:
        return {node("Z", site): str(k) for site, k in zip(self.sites, labels, strict=True)}

    def known(self, without: Collection[Site]) -> dict[str, str]:
        """Every observation, and the labels of all but some sites."""
        labels = {node("Z", s): str(k) for s, k in self.labels.items() if s not in without}
        return labels | {node("X", s): str(x) for s, x in self.observations.items()}

    def outer_factors(self) -> list[list[list[int]]]:
        """For each site and each label: phi, and then psi with each fixed neighbour."""
        return [
            self.field.factors(s, self.labels, self.observations[s], self.sites) for s in self.sites
        ]

    def scores(self, evidence: bool = True) -> dict[tuple[int, int], list[int]]:
        """For each two labels: each one's outer factors multiplied, and the psi between them."""
        one, other = (
            [prod(row if evidence else row[1:]) for row in rows] for rows in self.outer_factors()
        )
        return {
            (j, k): [one[j], other[k], self.field.psi(self.sites[0], j, self.sites[1], k)]
            for j, k in product(self.field.labels, repeat=2)
        }

    def best(self, evidence: bool = True) -> list[tuple[int, ...]]:
        scores = self.scores(evidence)
        return [list(scores)[n] for n in leaders([prod(score) for score in scores.values()])]

    def best_separately(self, without: Collection[Site] = ()) -> list[tuple[int, ...]]:
        """Each site's best label, while all its neighbours keep theirs."""
        factors = [
            self.field.factors(s, self.labels, self.observations[s], without) for s in self.sites
        ]
        return list(product(*[leaders([prod(row) for row in rows]) for rows in factors]))
