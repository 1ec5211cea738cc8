"""Plate diagrams, and the graphs that they stand for.

A plate is named by its size, such as N. Its nodes have that letter as their subscript, as `x_n`
does, and unroll to `x1`, `x2` and so on. Plates neither nest nor overlap.
"""

from collections.abc import Collection, Mapping
from itertools import product
from math import prod
from typing import NamedTuple

from autograder.pgm.graphs import DAG
from autograder.pgm.paths import Path, Statement


class PlateDiagram(NamedTuple):
    graph: DAG
    sizes: Mapping[str, int]
    """The number of copies of each plate."""

    def plate_of(self, node: str) -> str | None:
        index = node.partition("_")[2].upper()
        return index if index in self.sizes else None

    @property
    def plates(self) -> dict[str, list[str]]:
        return {p: [n for n in self.graph.nodes if self.plate_of(n) == p] for p in self.sizes}

    def copies(self, node: str) -> list[str]:
        if not (plate := self.plate_of(node)):
            return [node]
        return [f"{node.partition('_')[0]}{n + 1}" for n in range(self.sizes[plate])]

    @property
    def originals(self) -> dict[str, str]:
        """For each node of the unrolled graph, the node of the diagram that it is a copy of."""
        return {copy: node for node in self.graph.nodes for copy in self.copies(node)}

    def plates_around(self, nodes: Collection[str]) -> list[str]:
        return [plate for plate in self.sizes if plate in map(self.plate_of, nodes)]

    def repeats(self, nodes: Collection[str]) -> int:
        """How many copies there are of a node or an edge."""
        return prod(self.sizes[plate] for plate in self.plates_around(nodes))

    def unrolled(self) -> DAG:
        """An edge within a plate joins the nodes of one copy. Any other joins all to all."""
        edges: list[tuple[str, str]] = []
        for tail, head in self.graph.edges:
            ends = self.copies(tail), self.copies(head)
            within = self.plate_of(tail) == self.plate_of(head)
            edges += zip(*ends, strict=True) if within else product(*ends)
        return DAG(self.originals, edges)


def ancestral_paths(graph: DAG, statement: Statement) -> list[Path]:
    """The paths among the statement's nodes and their ancestors. No other can be open."""
    kept = set(graph.ancestral_set([*statement.x, *statement.y, *statement.observed]))
    return [path for path in statement.paths if kept.issuperset(path.nodes)]
