from collections import defaultdict
from itertools import combinations, product

import pytest

from autograder.pgm import DAG
from autograder.pgm.structure.equivalence import (
    Reason,
    compelled_edges,
    equivalence_class,
    equivalent,
    independences,
    with_reversed,
)

LABELLED_DAGS = [1, 3, 25, 543, 29281]
EQUIVALENCE_CLASSES = [1, 2, 11, 185, 8782]


def labelled_dags(nodes):
    pairs = list(combinations(nodes, 2))
    for ways in product((0, 1, -1), repeat=len(pairs)):
        forward = DAG(nodes, [pair for pair, way in zip(pairs, ways, strict=True) if way])
        turned = [pair for pair, way in zip(pairs, ways, strict=True) if way < 0]
        if graph := with_reversed(forward, turned):
            yield graph


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_the_classes_are_the_dags_with_the_same_independences(size):
    classes = defaultdict(list)
    for graph in labelled_dags("ABCDE"[:size]):
        classes[tuple(independences(graph))].append(graph)
    assert sum(map(len, classes.values())) == LABELLED_DAGS[size - 1]
    assert len(classes) == EQUIVALENCE_CLASSES[size - 1]
    for members in classes.values():
        common = set.intersection(*[set(member.edges) for member in members])
        for member in members:
            found = sorted(graph.edges for graph in equivalence_class(member))
            assert found == sorted(graph.edges for graph in members)
            assert equivalent(member, members[0])
            assert compelled_edges(member).keys() == common
    firsts = [members[0] for members in classes.values()]
    assert not any(equivalent(*pair) for pair in combinations(firsts, 2))


@pytest.mark.parametrize(
    ("edges", "edge", "reason"),
    [
        ("AC BC CD", "CD", Reason("new v-structure", ("A",))),
        ("AC BC CD AD", "AD", Reason("cycle", ("C",))),
        ("AC BC DA DB DC", "DC", Reason("either", ("A", "B"))),
    ],
)
def test_a_forced_arrow_has_its_reason(edges, edge, reason):
    assert compelled_edges(DAG("ABCD", edges.split()))[tuple(edge)] == reason


def test_graphs_on_different_nodes_are_not_equivalent():
    assert not equivalent(DAG("AB", ["AB"]), DAG("ABC", ["AB"]))
