from itertools import combinations

import networkx as nx
import pytest
from oracles import network_graph
from oracles.independence import subsets

from autograder.answers import NodeSet
from autograder.errors import InputError
from autograder.pgm import DAG, paths_between, random_dag, random_graph, separated
from autograder.pgm.structure.separators import markov_blanket, minimal_blockers
from autograder.rng import Rng


def minimal_separators(graph, x, y):
    return minimal_blockers(paths_between(graph, [x], [y]))


def test_minimal_sets_of_different_sizes_are_all_right():
    graph = DAG("ABCXY", ["AX", "AB", "BX", "CB", "CY"])
    first, *others = minimal_separators(graph, "X", "Y")
    assert [first, *others] == [("C",), ("A", "B")]
    answer = NodeSet(first, graph.nodes, tuple(others))
    right = {
        text for text in ("C", "A, B", "B", "B, C", "A, B, C", "none") if is_right(answer, text)
    }
    assert right == {"C", "A, B"}


def is_right(answer, text):
    return answer.mark(answer.read(text)).credit == 1


@pytest.mark.parametrize("seed", range(10))
def test_minimal_separators_agree_with_networkx(seed):
    graph = random_dag(Rng(str(seed)), 6, 7)
    copy = network_graph(vars(graph))
    for x, y in combinations(graph.nodes, 2):
        sets = subsets(set(graph.nodes) - {x, y})
        expected = [z for z in sets if nx.is_minimal_d_separator(copy, x, y, z)]
        assert [set(z) for z in minimal_separators(graph, x, y)] == expected


@pytest.mark.parametrize("draw", [random_dag, random_graph])
def test_the_blanket_is_the_smallest_set_that_shields_a_node(draw):
    for seed in range(10):
        graph = draw(Rng(str(seed)), 6, 7)
        for node in graph.nodes:
            rest = set(graph.nodes) - {node}
            smallest = next(z for z in subsets(rest) if separated(graph, [node], rest - z, z))
            assert set(markov_blanket(graph, node)) == smallest


def test_an_unknown_node_has_no_blanket():
    with pytest.raises(InputError, match="'Z'"):
        markov_blanket(DAG("AB", ["AB"]), "Z")
