from itertools import combinations, pairwise, product

import networkx as nx
import pytest
from oracles import is_open

from autograder.errors import InputError
from autograder.pgm import (
    DAG,
    Statement,
    UndirectedGraph,
    open_path,
    random_dag,
    random_graph,
    separated,
)
from autograder.rng import Rng


def every_dag(nodes):
    pairs = list(combinations(nodes, 2))
    for ways in product((0, 1, -1), repeat=len(pairs)):
        try:
            yield DAG(nodes, [pair[::way] for pair, way in zip(pairs, ways, strict=True) if way])
        except InputError:
            continue


def as_networkx(graph):
    copy = (nx.DiGraph if graph.directed else nx.Graph)(graph.edges)
    copy.add_nodes_from(graph.nodes)
    return copy


def check(graph, copy, x, y, observed, explain=True):
    expected = nx.is_d_separator(copy, set(x), set(y), set(observed))
    path = open_path(graph, x, y, observed)
    assert separated(graph, x, y, observed) == expected == (path is None)
    if path:
        assert nx.is_simple_path(copy.to_undirected(as_view=True), list(path.nodes))
        assert path.nodes[0] in x
        assert path.nodes[-1] in y
        assert is_open(copy, path.nodes, observed)
    if explain:
        statement = Statement.about(graph, x, y, observed)
        assert statement.holds == expected
        for each in statement.paths:
            blocked = any(step.blocks for step in each.steps(observed))
            assert each.is_open(observed) == is_open(copy, each.nodes, observed) != blocked


@pytest.mark.parametrize(("nodes", "count"), [("A", 1), ("AB", 3), ("ABC", 25), ("ABCD", 543)])
def test_every_statement_on_every_small_dag(nodes, count):
    graphs = list(every_dag(nodes))
    assert len(graphs) == count
    for graph in graphs:
        copy = as_networkx(graph)
        for roles in product("xyz-", repeat=len(nodes)):
            x, y, z = (
                [n for n, r in zip(nodes, roles, strict=True) if r == role] for role in "xyz"
            )
            if x and y and x < y:
                check(graph, copy, x, y, z)


@pytest.mark.parametrize(("nodes", "edges"), [(6, 9), (9, 11), (24, 30)])
def test_random_dags(nodes, edges):
    rng = Rng("separation", str(nodes))
    for _ in range(400):
        graph = random_dag(rng, nodes, edges)
        x, other, y, *rest = rng.shuffled(graph.nodes)
        observed = rest[: rng.below(nodes // 2)]
        check(graph, as_networkx(graph), [x, other][: rng.integer(1, 2)], [y], observed, nodes < 10)


def test_undirected_separation_is_disconnection():
    rng = Rng("undirected")
    for _ in range(400):
        graph = random_graph(rng, 8, 10)
        x, y, *observed = rng.sample(graph.nodes, rng.integer(2, 5))
        cut = not nx.has_path(nx.restricted_view(as_networkx(graph), observed, []), x, y)
        assert separated(graph, [x], [y], observed) == cut
        assert Statement.about(graph, [x], [y], observed).holds == cut
        assert (y not in graph.component([x], without=observed)) == cut


def test_a_path_explains_each_node():
    graph = DAG("ABCDEF", ["AB", "BC", "DC", "DE", "CF"])
    (path,) = Statement.about(graph, ["A"], ["E"]).paths
    assert str(path) == "A -> B -> C <- D -> E"
    assert [(s.connection, s.blocks, s.observed_descendants) for s in path.steps(["D", "F"])] == [
        ("serial", False, ()),
        ("converging", False, ("F",)),
        ("diverging", True, ()),
    ]


def test_a_chain_of_thousands():
    names = [f"X{n}" for n in range(5000)]
    chain = DAG(names, pairwise(names))
    assert len(open_path(chain, ["X0"], ["X4999"]).nodes) == 5000
    assert separated(chain, ["X0"], ["X4999"], ["X77"])


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: DAG("ABC", ["AB", "BC", "CA"]), "cycle: A -> B -> C -> A"),
        (lambda: DAG(["Rain", "Wet"], [("Rian", "Wet")]), "Did you mean 'Rain'"),
        (lambda: UndirectedGraph("AB", ["AB", "BA"]), "Two edges"),
        (lambda: UndirectedGraph("AA"), "listed twice"),
        (lambda: separated(DAG("AB"), ["A"], ["B"], ["A"]), "'A' has two roles"),
        (lambda: separated(DAG("AB"), "A", "B"), "not a string"),
        (lambda: random_dag(Rng(""), 4, 9), "3 to 6 edges"),
    ],
)
def test_refusals_name_the_cause(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def test_random_graphs_are_connected_and_keep_what_is_planted():
    rng = Rng("planted")
    for _ in range(200):
        graph = random_dag(rng, 7, 9, max_parents=2, planted=[("A", "C"), ("B", "C")])
        assert nx.is_weakly_connected(as_networkx(graph))
        assert len(graph.edges) == 9
        assert graph.parents["C"] == ["A", "B"]
        assert max(map(len, graph.parents.values())) == 2
