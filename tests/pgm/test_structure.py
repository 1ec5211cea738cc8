from itertools import combinations, permutations, product

import networkx as nx
import pytest
from oracles.structure import smallest_parents

from autograder.errors import InputError
from autograder.pgm import DAG, free_parameters, random_dag
from autograder.pgm.structure.ancestry import ancestors, barren_layers, generations, without
from autograder.pgm.structure.orderings import minimal_imap, oriented, topological_steps
from autograder.pgm.structure.parameters import table_sizes
from autograder.rng import Rng

ALARM = DAG("BEAJM", ["BA", "EA", "AJ", "AM"])
GRAPHS = [random_dag(Rng("structure", str(n)), 6, 5 + n % 4) for n in range(30)]


def test_the_alarm_network_grows_in_a_poor_order():
    binary = dict.fromkeys(ALARM.nodes, 2)
    orders = ["BEAJM", "MJABE", "MJEBA"]
    assert [free_parameters(minimal_imap(ALARM, o), binary) for o in orders] == [10, 13, 31]
    assert sum(table_sizes(ALARM, binary, free=False).values()) == 20


def test_the_minimal_imap_has_the_smallest_parent_sets():
    for number, graph in enumerate(GRAPHS):
        order, twin = Rng(str(number)).shuffled(graph.nodes), nx.DiGraph(graph.edges)
        expected = smallest_parents(order, lambda *sets, twin=twin: nx.is_d_separator(twin, *sets))
        assert list(minimal_imap(graph, order).edges) == expected


def test_orienting_four_nodes_in_every_way_gives_every_labelled_dag():
    pairs = list(combinations("ABCD", 2))
    skeletons = [
        DAG("ABCD", [pair for pair, kept in zip(pairs, mask, strict=True) if kept])
        for mask in product([False, True], repeat=6)
    ]
    assert len({oriented(s, o).edges for s in skeletons for o in permutations("ABCD")}) == 543


def test_topological_steps_follow_the_preference():
    for graph in GRAPHS:
        preference = graph.nodes[::-1]
        expected = nx.lexicographical_topological_sort(nx.DiGraph(graph.edges), preference.index)
        assert list(topological_steps(graph, preference)) == list(expected)
    assert topological_steps(ALARM, "MJAEB")["E"] == ("E", "B")


@pytest.mark.parametrize("function", [topological_steps, oriented, minimal_imap])
@pytest.mark.parametrize("order", ["BEAJ", "BEAJJ", "BEAJMX"])
def test_an_order_lists_every_node_once(function, order):
    with pytest.raises(InputError, match="once"):
        function(ALARM, order)


def test_generations_are_breadth_first_layers():
    for graph, node in product(GRAPHS, "ACF"):
        twin = nx.DiGraph(graph.edges)
        layers = [tuple(sorted(layer)) for layer in nx.bfs_layers(twin, node)]
        assert generations(graph.children, [node]) == layers[1:]
        assert set(ancestors(graph, node)) == nx.ancestors(twin, node)


def test_removing_barren_nodes_leaves_the_ancestral_set():
    assert barren_layers(ALARM, ["B"]) == [("J", "M"), ("A",), ("E",)]
    for graph in GRAPHS:
        twin, removed = nx.DiGraph(graph.edges), sum(barren_layers(graph, ["A", "B"]), ())
        left = twin.subgraph({"A", "B"} | nx.ancestors(twin, "A") | nx.ancestors(twin, "B"))
        pruned = without(graph, removed)
        assert (set(pruned.nodes), set(pruned.edges)) == (set(left), set(left.edges))
