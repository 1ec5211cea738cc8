from fractions import Fraction
from itertools import combinations, product

import pytest

from autograder.pgm import (
    DAG,
    BayesianNetwork,
    MarkovNetwork,
    Model,
    Potential,
    UndirectedGraph,
    Variable,
    read_model,
)
from autograder.pgm.drawing.fresh_tables import with_fresh_tables
from autograder.rng import Rng

WEATHER = Model.of(
    BayesianNetwork(
        [
            Variable("Season", "abc", [], [["1/3", "1/3", "1/3"]]),
            Variable(
                "Sky",
                "wxyz",
                ["Season"],
                [[0.6, 0.25, 0.149, 0.001], [0.1, 0.5, 0, 0.4], [0.3, 0.05, 0.45, 0.2]],
            ),
            Variable("Wet", "tf", ["Sky"], [[1, 0], [0, 1], [0.9999, 0.0001], [0.9999, 0.0001]]),
        ]
    )
)
MODELS = [WEATHER, *map(read_model, ["house_alarm", "fuel_gauge", "tick_disease"])]


def redrawn(model, count):
    rng = Rng("fresh")
    return [with_fresh_tables(rng, model) for _ in range(count)]


def numbers(model):
    return tuple(variable.rows for variable in model.bayesian.variables.values())


@pytest.mark.parametrize("model", MODELS)
def test_fresh_tables_tell_the_same_story(model):
    for fresh in redrawn(model, 100):
        assert (fresh.states, fresh.description) == (model.states, model.description)
        assert fresh.graph.edges == model.graph.edges
        for old, new in zip(numbers(model), numbers(fresh), strict=True):
            cells = list(product(range(len(old)), range(len(old[0]))))
            for r, c in cells:
                was, now = old[r][c], new[r][c]
                assert 100 % now.denominator == 0
                assert (was == 0, was == 1) == (now == 0, now == 1)
                assert abs(now - was) <= Fraction(21, 100)
                assert now <= 2 * was + Fraction(7, 100)
            for (r, c), (i, j) in product(cells, cells):
                if (r == i or c == j) and old[r][c] < old[i][j]:
                    assert new[r][c] <= new[i][j]
                    assert new[r][c] < new[i][j] or old[i][j] - old[r][c] < 0.01
            assert all(
                new[r] == new[i] for r, i in combinations(range(len(old)), 2) if old[r] == old[i]
            )


def test_a_story_of_three_nodes_has_many_thousands_of_versions():
    # Of 1,000 draws from 5,000 equally likely versions, about 906 would differ.
    assert len(set(map(numbers, redrawn(read_model("fuel_gauge"), 1000)))) > 950


def test_a_row_of_several_states_varies_in_every_entry():
    rows = [numbers(fresh)[1][2] for fresh in redrawn(WEATHER, 100)]
    assert all(len(set(column)) > 4 for column in zip(*rows, strict=True))


@pytest.mark.parametrize("count", [1, 2, 5, 11, 40, 130])
def test_any_number_of_states_will_do(count):
    states = {"A": ("no", "yes"), "B": tuple(map(str, range(count)))}
    bare = Model(DAG("BA", [("A", "B")]), states)
    for drawn in redrawn(bare, 2):
        for model in (drawn, *redrawn(drawn, 2)):
            first, second = model.bayesian.variables["B"].rows
            assert model.states == states
            assert first != second or count == 1
            assert all(p > 0 and (100 if count <= 50 else 1000) % p.denominator == 0 for p in first)


def test_a_markov_network_keeps_its_scopes_zeros_and_preferences():
    potentials = [Potential(pair, [30.5, 0, 0.1, 30.5]) for pair in ("AB", "BC", "CA")]
    versions = redrawn(Model.of(MarkovNetwork(dict.fromkeys("ABC", "01"), potentials)), 20)
    assert len({fresh.markov.partition_function() for fresh in versions}) > 10
    for fresh in versions:
        assert [p.scope for p in fresh.markov.potentials] == [p.scope for p in potentials]
        for a, b, c, d in (p.values for p in fresh.markov.potentials):
            assert 0 == b < c < a == d < 10


def test_an_undirected_graph_gets_potentials_on_its_maximal_cliques():
    graph = UndirectedGraph("ABCDE", [("A", "B"), ("A", "C"), ("B", "C"), ("C", "D")])
    (fresh,) = redrawn(Model(graph, {"D": ("x", "y", "z")}), 1)
    sizes = {"".join(p.scope): len(p.values) for p in fresh.markov.potentials}
    assert sizes == {"ABC": 8, "CD": 6, "E": 2}
