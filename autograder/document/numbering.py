"""Numbering a graph's nodes by their place in it, so that graphs of one shape come out equal."""

from collections.abc import Sequence


def standard_numbers(nodes: int, edges: Sequence[tuple[int, int]], directed: bool) -> list[int]:
    """Colour refinement, with ties broken one at a time.

    It is always a renumbering. Rarely, two graphs of one shape get different ones.
    """
    around: list[list[tuple[int, int]]] = [[] for _ in range(nodes)]
    for tail, head in edges:
        around[tail].append((head, 0))
        around[head].append((tail, 2 * nodes * directed))
    colours, classes = [0] * nodes, 1
    while classes < nodes:
        marks = [
            (colour, *sorted([colours[other] + way for other, way in near]))
            for colour, near in zip(colours, around, strict=True)
        ]
        if len(set(marks)) == classes:
            tied = min(colour for colour in colours if colours.count(colour) > 1)
            marks[colours.index(tied)] += (-1,)
        rank = {mark: position for position, mark in enumerate(sorted(set(marks)))}
        colours, classes = [rank[mark] for mark in marks], len(rank)
    return colours
